"""What each part adds to the body's F1 on dev. Needs the train extra, to train a network without edges.

python benchmarks/parts.py CORPUS [--edgeless WEIGHTS]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from tables import print_table

from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import score
from newsloom.extraction.body.clusters import decode_body
from newsloom.models import Models, content, load_weights, network, save_weights
from newsloom.models.content import Head, read_content
from newsloom.page import Page
from newsloom.page.tags import TagRole
from newsloom.templates.density import densest_text


def text_of(page, lines):
    return "\n".join(page.graph.text(node) for node in page.graph.line_nodes[lines])


def clusters_alone(page):
    """A line is valid if it is mostly not links and boilerplate; longer lines are the surer."""
    features = page.features
    valid = (features.linked < features.length / 2) & (features.boilerplate < 0.1)
    probabilities = valid * np.clip(features.length / 60, 0.51 * (features.length > 3), 0.7)
    return text_of(page, decode_body(page, probabilities.astype(np.float32)).lines)


def network_alone(page, probabilities):
    nodes = page.graph.line_nodes
    return text_of(page, (probabilities[nodes] >= 0.5) & ~page.graph.has(TagRole.FACT)[nodes])


def without_edges(inputs):
    own = np.arange(len(inputs.tokens))[:, None]
    return replace(inputs, neighbours=own + 0 * inputs.neighbours, groups=own + 0 * inputs.groups)


def edgeless_weights(corpus, path):
    if not path.exists():
        from newsloom.training import content as training

        pages = training.make_examples(training.training_rows(corpus), seed=0)
        pages = [[replace(each, inputs=without_edges(each.inputs)) for each in variants] for variants in pages]
        save_weights(path, training.fit_content(pages, training.SCHEDULE, seed=0))
    return load_weights(path)


def edgeless_probabilities(page, weights):
    inputs, layout = content.content_inputs(page)
    logits = content.forward(network.NumpyBackend(), weights, without_edges(inputs), [layout])[1]
    return np.bincount(layout.nodes, network.sigmoid(logits[:, Head.BODY]), len(page.graph))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--edgeless", type=Path, default=Path("edgeless.npz"), help="trained and saved if missing")
    arguments = parser.parse_args()
    edgeless, results = edgeless_weights(arguments.corpus, arguments.edgeless), {}
    for row in read_sets(arguments.corpus, ["articles"], ["dev"]):
        page = Page.parse(row.html(), row.url)
        probabilities = read_content(Models().content, page).probabilities[Head.BODY]
        bodies = {
            "text density alone": densest_text(page.source),
            "clusters alone": clusters_alone(page),
            "the network without edges": network_alone(page, edgeless_probabilities(page, edgeless)),
            "the network": network_alone(page, probabilities),
            "the network with clusters": text_of(page, decode_body(page, probabilities).lines),
        }
        for name, body in bodies.items():
            results.setdefault(name, []).append((row.labels, {"body": body}))
    scores = {name: score(pages)["body"] for name, pages in results.items()}
    print_table(
        "Body on dev", ["", "F1", "precision", "recall"], [[n, s.f1, s.precision, s.recall] for n, s in scores.items()]
    )


if __name__ == "__main__":
    main()

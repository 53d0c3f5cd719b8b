"""Cross-validates the choosers by site and, with --write, fits the shipped ones.

python benchmarks/choosers.py CORPUS --halves FOLDER [--write]

The pages are the articles that the content network is trained on. FOLDER has the networks that newsloom.training.halves
wrote, and each page is read by the one that has not seen its site.
"""

import argparse
import json
import zlib
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from tables import print_table

from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import summarise
from newsloom.extraction.fields.select import choose
from newsloom.extraction.selection import FIELDS
from newsloom.models.choosers import WEIGHTS_FILE
from newsloom.training.choosers import examples_of, fit, is_exact
from newsloom.training.content import site_key
from newsloom.training.halves import Halves
from newsloom.training.image_chooser import fit_images, image_example_of
from newsloom.training.model_labels import with_model_labels

FOLDS = 5
SURE_CONFIDENCE = 0.9


def read_examples(corpus, halves):
    """The examples of each chooser, by its name."""
    own_rows = read_sets(corpus, ["articles"], ["train"])
    own_labels = {row.id: row.labels for row in own_rows}
    examples = {name: [] for name in [*FIELDS, "images"]}
    for row in with_model_labels(corpus, own_rows):
        network = halves.stranger_to(row)
        for example in examples_of(row, network, own_labels.get(row.id, ())):
            examples[example.field].append(example)
        if "images" in row.labels:
            examples["images"].append(image_example_of(row, network))
    return examples


def fold_of(example):
    return zlib.crc32(site_key(example.row).encode()) % FOLDS


def outcome(chooser, example):
    """The example, the tally of what the chooser takes, and its confidence."""
    choice = choose(example.field, example.options, chooser)
    if choice is None:
        return example, example.tallies[-1], 0
    option, probability = choice
    return example, example.tallies[example.options.index(option)], chooser.confidence_in(option.features, probability)


def cross_validated(examples, fitter):
    """Each example with a chooser that was fitted without its site."""
    for fold in range(FOLDS):
        chooser = fitter([example for example in examples if fold_of(example) != fold])
        yield from ((chooser, example) for example in examples if fold_of(example) == fold)


def field_figures(examples):
    outcomes = [outcome(chooser, example) for chooser, example in cross_validated(examples, fit)]
    real = [(example, tally, confidence) for example, tally, confidence in outcomes if not example.is_undated]
    own = [(tally, confidence) for example, tally, confidence in real if not example.is_model_labelled]
    sure = [is_exact(tally) for tally, confidence in own if confidence >= SURE_CONFIDENCE]
    invented = [tally.given for example, tally, _ in outcomes if example.is_undated]
    return [
        summarise([tally for _, tally, _ in real]).f1,
        summarise([tally for example, tally, _ in real if example.row.language == "zh"]).f1,
        summarise([tally for tally, _ in own]).f1,
        len(sure) / sum(tally.given > 0 for tally, _ in own),
        fmean(sure or [1]),
        fmean(invented) if invented else None,
    ]


def image_figures(examples):
    """Only the images that the pages show count, and not a declared one that stands in for them."""
    tallies = [(example, example.tally_by(chooser)) for chooser, example in cross_validated(examples, fit_images)]
    chinese = [tally for example, tally in tallies if example.row.language == "zh"]
    return [summarise([tally for _, tally in tallies]).f1, summarise(chinese).f1, None, None, None, None]


HEADINGS = ["", "all", "Chinese", "corpus's labels", "sure", "right when sure", "invented"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--halves", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="fit on all pages, and replace the shipped weights")
    arguments = parser.parse_args()
    examples = read_examples(arguments.corpus, Halves.load(arguments.halves))
    lines = [[field, *field_figures(examples[field])] for field in FIELDS]
    lines.append(["images", *image_figures(examples["images"])])
    print_table("F1, cross-validated by site", HEADINGS, lines)
    if arguments.write:
        weights = {field: asdict(fit(examples[field])) for field in FIELDS}
        weights["images"] = asdict(fit_images(examples["images"]))
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()

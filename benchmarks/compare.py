"""Accuracy and speed beside the peers, in one run. Prints Markdown tables.

pip install -r benchmarks/peers.txt
python benchmarks/compare.py CORPUS [--split dev|test] [--only TOOL ...] [--chart FILE]
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import peers
from tables import print_table

import newsloom
from newsloom.evaluation import evaluate, fields_of
from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import METRICS, score, summarise
from newsloom.models import Models


def newsloom_article(html, row):
    return fields_of(newsloom.extract(html, row.url))


def newsloom_links(html, row):
    return fields_of(newsloom.find_links(html, row.url))


def margins(pairs, metrics):
    """Half the width of each F1's 95% interval, from drawing the pages anew 1,000 times."""
    random = Random(0)
    for metric in map(METRICS.get, metrics):
        tallies = [metric.compare(labels, found) for labels, found in pairs if metric.label in labels]
        f1s = [summarise(random.choices(tallies, k=len(tallies))).f1 for _ in range(1000)] if tallies else [0]
        low, high = np.percentile(f1s, [2.5, 97.5])
        yield f"±{(high - low) / 2:.3f}" if tallies else None


def compare(title, tools, rows, metrics):
    """Gives the lines of the table for all pages."""
    results, tables = {name: peers.run(tool, rows) for name, tool in tools.items()}, []
    for subset, places in (
        ("all", range(len(rows))),
        ("English", [n for n, r in enumerate(rows) if r.language == "en"]),
        ("Chinese", [n for n, r in enumerate(rows) if r.language == "zh"]),
        ("other languages", [n for n, r in enumerate(rows) if r.language not in ("en", "zh")]),
    ):
        if not places:
            continue
        lines = []
        for name, (found, milliseconds) in results.items():
            scores, times = score([(rows[n].labels, found[n]) for n in places]), milliseconds[list(places)]
            f1s = [scores[metric].f1 if metric in scores else None for metric in metrics]
            lines.append([name, *f1s, f"{times.mean():.1f}", f"{np.percentile(times, 99):.0f}"])
        own_pairs = [(rows[n].labels, results["newsloom"][0][n]) for n in places]
        margin = ["newsloom's margin", *margins(own_pairs, metrics), None, None]
        print_table(f"{title}, {subset} ({len(places)} pages)", ["F1", *metrics, "mean ms", "99% ms"], [*lines, margin])
        tables.append(lines)
    return tables[0]


def draw(lines, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, body, *_, milliseconds, _ in lines:
        axes.scatter(rate := 1000 / float(milliseconds), body, s=60, color="#b4441e" if name == "newsloom" else "#555")
        axes.annotate(name, (rate, body), xytext=(0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlim=(3, 1000), ylim=(0.75, 1), xlabel="pages a processor-second", ylabel="F1 of the body")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--only", nargs="*", help="the peers to run; all that are installed by default")
    parser.add_argument("--chart", type=Path, help="draw accuracy against speed in this file")
    arguments = parser.parse_args()

    def rows(name):
        return read_sets(arguments.corpus, [name], [arguments.split])

    def chosen(tools):
        return {name: tool for name, tool in tools.items() if arguments.only is None or name in arguments.only}

    fields = ["body", "title", "published", "authors", "source", "images"]
    lines = compare("Stories", {"newsloom": newsloom_article, **chosen(peers.FOR_ARTICLES)}, rows("articles"), fields)
    if arguments.chart:
        draw(lines, arguments.chart)
    tools = {"newsloom": newsloom_links, **chosen(peers.FOR_LISTS)}
    compare("Lists", tools, rows("listings"), ["article_links", "section_links"])
    scores = evaluate(rows("noise"), Models())
    print_table(
        "Texts", ["recall", "news kept", "noise dropped"], [["newsloom", scores["news"].recall, scores["noise"].recall]]
    )


if __name__ == "__main__":
    main()

"""Learns a template from the first 50 stories of each site, and measures it on the rest beside the network.

python benchmarks/templates.py CORPUS [--splits dev test] [--groups NAME ...] [--verbose]
"""

import argparse
import difflib
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tables import print_table

import newsloom
from newsloom.evaluation import fields_of
from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import score

TRAINING_PAGES = 50
METRICS = ["body", "title", "published", "authors", "source"]


def groups_of(corpus, splits):
    indexes = (corpus / "sites" / split / "index.jsonl" for split in splits)
    group_of = {
        row["id"]: row["group"] for index in indexes for row in map(json.loads, index.read_bytes().splitlines())
    }
    groups = defaultdict(list)
    for row in read_sets(corpus, ["sites"], splits):
        if row.kind == "article":
            groups[group_of[row.id]].append(row)
    return {name: rows for name, rows in groups.items() if len(rows) > TRAINING_PAGES}


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def line(name, results):
    """Each result has the labels, and an article and its seconds without and with the template."""
    scores = [score([(labels, fields_of(ways[way][0])) for labels, *ways in results]) for way in (0, 1)]
    figures = [" → ".join(f"{each[m].f1:.3f}" for each in scores) if m in scores[0] else None for m in METRICS]
    fitted = fmean("body" in a.evidence and a.evidence["body"].supplier == "template" for _, _, (a, _) in results)
    times = " → ".join(f"{fmean(result[way][1] for result in results) * 1000:.1f}" for way in (1, 2))
    return [name, len(results), f"{fitted:.0%}", *figures, times]


def show_errors(results):
    for labels, _, (article, _) in results:
        scores = score([(labels, fields_of(article))])
        for name in ("title", "published"):
            if name in scores and scores[name].f1 < 1:
                print(f"  {name}: {labels[name]!r}, not {getattr(article, name)!r}")
        if scores["body"].f1 < 0.97:
            print(f"  {article.url}: body {scores['body'].f1:.2f}", article.evidence.get("body"))
            wanted, given = (
                [" ".join(line.split()) for line in text.split("\n")] for text in (labels["body"], article.body)
            )
            changes = [each for each in difflib.ndiff(wanted, given) if each[0] in "+-" and each[2:]]
            print(*(f"      {each[:110]}" for each in changes[:4]), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--splits", nargs="+", default=["dev", "test"])
    parser.add_argument("--groups", nargs="+")
    parser.add_argument("--verbose", action="store_true", help="show each template and its errors")
    arguments = parser.parse_args()
    lines, everything, learning = [], [], []
    for name, rows in groups_of(arguments.corpus, arguments.splits).items():
        if arguments.groups and name not in arguments.groups:
            continue
        try:
            template, seconds = timed(newsloom.learn_template, [(row.html(), row.url) for row in rows[:TRAINING_PAGES]])
            learning.append(seconds)
        except newsloom.TemplateError as error:
            template = print(f"{name}: {error}")
        results = [
            (row.labels, *(timed(newsloom.extract, row.html(), row.url, template=each) for each in (None, template)))
            for row in rows[TRAINING_PAGES:]
        ]
        if arguments.verbose and template:
            print(name, [{**each.to_dict(), "frame": "…"} for each in template.layouts])
            show_errors(results)
        lines.append(line(name, results))
        everything += results
    shortest = sorted(everything, key=lambda result: len(result[0]["body"]))[: len(everything) // 10]
    lines += [line("all", everything), line("the shortest tenth", shortest)]
    print_table("F1, network → template", ["site", "pages", "fit", *METRICS, "ms"], lines)
    print(f"\nLearning took {fmean(learning):.1f} processor seconds a site.")


if __name__ == "__main__":
    main()

"""Cross-validates the fields' choosers by site and, with --write, fits the shipped ones.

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
from newsloom.training.model_labels import with_model_labels

FOLDS = 5
SURE_CONFIDENCE = 0.9


def read_examples(corpus, halves):
    rows = with_model_labels(corpus, read_sets(corpus, ["articles"], ["train"]))
    return [example for row in rows for example in examples_of(row, halves.stranger_to(row))]


def fold_of(example):
    return zlib.crc32(site_key(example.row).encode()) % FOLDS


def outcome(chooser, example):
    """The example, the tally of what the chooser takes, and its confidence."""
    choice = choose(example.field, example.options, chooser)
    if choice is None:
        return example, example.tallies[-1], 0
    option, probability = choice
    return example, example.tallies[example.options.index(option)], chooser.confidence_in(option.features, probability)


def cross_validated(examples):
    outcomes = []
    for fold in range(FOLDS):
        chooser = fit([example for example in examples if fold_of(example) != fold])
        outcomes += [outcome(chooser, each) for each in examples if fold_of(each) == fold]
    return outcomes


def figures(outcomes):
    real = [(example, tally, confidence) for example, tally, confidence in outcomes if not example.is_undated]
    sure = [is_exact(tally) for _, tally, confidence in real if confidence >= SURE_CONFIDENCE]
    invented = [tally.given for example, tally, _ in outcomes if example.is_undated]
    return [
        summarise([tally for _, tally, _ in real]).f1,
        summarise([tally for example, tally, _ in real if example.row.language == "zh"]).f1,
        len(sure) / sum(tally.given > 0 for _, tally, _ in real),
        fmean(sure or [1]),
        fmean(invented) if invented else None,
    ]


HEADINGS = ["", "all", "Chinese", "sure", "right when sure", "invented"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--halves", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="fit on all pages, and replace the shipped weights")
    arguments = parser.parse_args()
    examples = read_examples(arguments.corpus, Halves.load(arguments.halves))
    by_field = {field: [example for example in examples if example.field == field] for field in FIELDS}
    lines = [[field, *figures(cross_validated(each))] for field, each in by_field.items()]
    print_table("F1, cross-validated by site", HEADINGS, lines)
    if arguments.write:
        weights = {field: asdict(fit(each)) for field, each in by_field.items()}
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()

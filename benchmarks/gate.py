"""Fails if the shipped models are less accurate on the dev split than the floors in `dev_figures.json`.

python benchmarks/gate.py CORPUS [--update [--allow-lower]]

The links and noise models are fitted on dev too, so for them this catches faults in the code, and is no measure.
"""

import argparse
import json
import sys
from pathlib import Path

from clean import DEV_LABELS, cleanness_by_language, judge
from tables import print_table

from newsloom.evaluation import evaluate
from newsloom.evaluation.corpus import read_sets
from newsloom.models import Models

FIGURES = Path(__file__).with_name("dev_figures.json")
TOLERANCE = 0.003
"""Arithmetic differs between processors by enough to turn a page or two."""


def measure(corpus):
    return f1_by_set(corpus) | clean_and_whole(corpus)


def clean_and_whole(corpus):
    shares = cleanness_by_language(judge(corpus, corpus / DEV_LABELS))["all"]
    return {"articles clean and whole": round(shares.both, 4), "articles whole": round(shares.whole, 4)}


def f1_by_set(corpus):
    """F1 by set and metric. A metric at zero is one that the set does not really label."""
    return {
        f"{name} {metric}": round(score.f1, 4)
        for name in ("articles", "listings", "paging", "noise")
        for metric, score in evaluate(read_sets(corpus, [name], ["dev"]), Models()).items()
        if score.f1
    }


def updated(floors, found, allow_lower):
    if allow_lower:
        return found
    return {name: max(floors.get(name, 0), found.get(name, 0)) for name in floors | found}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--update", action="store_true", help="raise the floors to the present figures")
    parser.add_argument("--allow-lower", action="store_true", help="with --update: lower them too")
    arguments = parser.parse_args()
    if arguments.allow_lower and not arguments.update:
        parser.error("--allow-lower needs --update")
    found = measure(arguments.corpus)
    floors = json.loads(FIGURES.read_text())
    print_table("Accuracy on dev", ["", "floor", "now"], [[name, f1, found.get(name)] for name, f1 in floors.items()])
    if arguments.update:
        floors = updated(floors, found, arguments.allow_lower)
        FIGURES.write_text(json.dumps(floors, indent=2) + "\n")
    dropped = [name for name, floor in floors.items() if found.get(name, 0) < floor - TOLERANCE]
    if dropped:
        sys.exit(f"accuracy has dropped: {', '.join(dropped)}; --update --allow-lower accepts that")


if __name__ == "__main__":
    main()

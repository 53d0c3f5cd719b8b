"""Fails if the shipped models have become less accurate on the dev split than `dev_figures.json` records.

python benchmarks/gate.py CORPUS [--update]

The links and noise models are fitted on dev too, so for them this catches faults in the code, and is no measure.
"""

import argparse
import json
import sys
from pathlib import Path

from tables import print_table

from newsloom.evaluation import evaluate
from newsloom.evaluation.corpus import read_sets
from newsloom.models import Models

FIGURES = Path(__file__).with_name("dev_figures.json")
TOLERANCE = 0.003
"""Arithmetic differs between processors by enough to turn a page or two."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--update", action="store_true", help="record the present figures")
    arguments = parser.parse_args()
    found = {
        f"{name} {metric}": round(score.f1, 4)
        for name in ("articles", "listings", "paging", "noise")
        for metric, score in evaluate(read_sets(arguments.corpus, [name], ["dev"]), Models()).items()
    }
    if arguments.update:
        FIGURES.write_text(json.dumps({name: f1 for name, f1 in found.items() if f1}, indent=2) + "\n")
    recorded = json.loads(FIGURES.read_text())
    print_table("F1 on dev", ["", "recorded", "now"], [[name, f1, found.get(name)] for name, f1 in recorded.items()])
    if dropped := [name for name, f1 in recorded.items() if found.get(name, 0) < f1 - TOLERANCE]:
        sys.exit(f"accuracy has dropped: {', '.join(dropped)}")


if __name__ == "__main__":
    main()

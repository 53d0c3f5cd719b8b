"""The links network, by cross-validation over the sites of train and dev. Needs the train extra.

python benchmarks/cross_validate.py CORPUS [--folds N]
"""

import argparse
import tempfile
import zlib
from pathlib import Path

from tables import print_table

from newsloom.evaluation import predict
from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import score
from newsloom.models import Models, save_weights
from newsloom.training import links


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folds", type=int, default=3)
    arguments = parser.parse_args()

    def fold_of(site):
        return zlib.crc32(site.encode()) % arguments.folds

    examples = links.make_examples(links.training_rows(arguments.corpus))
    rows = read_sets(arguments.corpus, ["listings", "paging"], ["train", "dev"])
    pages = []
    for fold in range(arguments.folds):
        with tempfile.TemporaryDirectory() as folder:
            rest = [variants for variants in examples if fold_of(variants[0].site) != fold]
            save_weights(Path(folder, "links.npz"), links.fit_links(rest, links.SCHEDULE, seed=0))
            held_out = (
                row for row in rows if fold_of(row.site or row.id) == fold and row.kind not in {"other", "forum"}
            )
            pages += [(row.labels, predict(row, Models.found_in(Path(folder)))) for row in held_out]
    lines = [[name, each.f1, each.precision, each.recall, each.pages] for name, each in score(pages).items()]
    print_table(f"{arguments.folds} folds", ["", "F1", "precision", "recall", "pages"], lines)


if __name__ == "__main__":
    main()

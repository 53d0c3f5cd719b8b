"""Trains two content networks, each on half of the sites, so that every page has one that has never seen it.

python -m newsloom.training.halves CORPUS --out FOLDER

A network is all but always right on the pages that it was trained on. The line-role network and the choosers correct
its mistakes, so they must learn from pages that are new to it.
"""

from __future__ import annotations

import argparse
import logging
import zlib
from dataclasses import dataclass
from pathlib import Path

from newsloom.evaluation.corpus import Row
from newsloom.models import load_weights, save_weights
from newsloom.models.network import Weights
from newsloom.training import content

_FILES = ("first-half.npz", "second-half.npz")


@dataclass(frozen=True)
class Halves:
    networks: tuple[Weights, ...]

    @classmethod
    def load(cls, folder: Path) -> Halves:
        return cls(tuple(load_weights(folder / name) for name in _FILES))

    def save(self, folder: Path) -> None:
        for name, weights in zip(_FILES, self.networks, strict=True):
            save_weights(folder / name, weights)

    def stranger_to(self, row: Row) -> Weights:
        """The network that was not trained on the row's site."""
        return self.networks[1 - half_of(content.site_key(row))]


def half_of(site: str) -> int:
    return zlib.crc32(site.encode()) % 2


def train(corpus: Path, seed: int = 0) -> Halves:
    pages = content.make_examples(content.training_rows(corpus), seed)
    halves = [[variants for variants in pages if half_of(variants[0].site) == half] for half in (0, 1)]
    return Halves(tuple(content.fit_content(half, content.SCHEDULE, seed) for half in halves))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    train(arguments.corpus).save(arguments.out)


if __name__ == "__main__":
    main()

"""Fine-tunes a shipped model on a user's labels, and compares it with the shipped one on labels that it did not see."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from newsloom.errors import InputError
from newsloom.evaluation import evaluate
from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import Score
from newsloom.models import Models, save_weights
from newsloom.models.familiar import familiar_with
from newsloom.models.network import Weights
from newsloom.page import Page
from newsloom.training import content, links, own_noise
from newsloom.urls import site_of

log = logging.getLogger(__name__)

MIN_TEST_PAGES = 30
"""With fewer, one page moves a figure by more than most gains."""
# The fewest that leave a page for dev and one for test.
_MIN_PAGES = 5
# The fewest of which a tenth, for dev or for test, is a whole site.
_MIN_SITES = 10
# The places, in each ten, that go to dev and to test. They come early, so that five pages fill all three parts.
_DEV_PLACE = 2
_TEST_PLACE = 4
_LABELS = {
    "content": {"body", "title", "published", "authors", "source", "images"},
    "links": {"article_links"},
    "noise": {"class"},
}
_METRICS = _LABELS | {"links": {"article_links", "section_links"}, "noise": {"news", "noise"}}


@dataclass(frozen=True)
class Split:
    train: list[Row]
    dev: list[Row]
    test: list[Row]
    by_site: bool


@dataclass(frozen=True)
class Tuned:
    weights: Weights
    split: Split
    old: dict[str, Score]
    new: dict[str, Score]


def usable_rows(model: str, rows: Sequence[Row]) -> list[Row]:
    """The rows that have labels for the model. Too few are refused."""
    usable = [row for row in rows if _LABELS[model] & row.labels.keys()]
    if model == "links":
        usable = [row for row in usable if row.url]
    if len(usable) < _MIN_PAGES:
        wanted = ", ".join(sorted(_LABELS[model]))
        raise InputError(
            "the {model} model needs {min_pages} or more pages labelled with {wanted}; there are {count}",
            model=model,
            min_pages=_MIN_PAGES,
            wanted=wanted,
            count=len(usable),
        )
    return usable


def tune(model: str, rows: Sequence[Row], seed: int) -> Tuned:
    """Fine-tunes the shipped model on rows from `usable_rows`, and scores both on the test part."""
    split = split_rows(rows, seed)
    unit = "site" if split.by_site else f"page, as there are under {_MIN_SITES} sites"
    sizes = len(split.train), len(split.dev), len(split.test)
    log.info("split by %s: %d pages to train on, %d to stop by, %d to test", unit, *sizes)
    trainer = {"content": content, "links": links, "noise": own_noise}[model]
    weights = trainer.tune(split.train, split.dev, seed)
    # What a few sites teach is no lesson for others, and the shipped model goes on reading those.
    if not split.by_site and model != "noise":
        weights = {**weights, **familiar_with((_site_of(row), Page.parse(row.html(), row.url)) for row in rows)}

    def scores(models: Models) -> dict[str, Score]:
        return {name: score for name, score in evaluate(split.test, models).items() if name in _METRICS[model]}

    with tempfile.TemporaryDirectory() as folder:
        save_weights(Path(folder, f"{model}.npz"), weights)
        return Tuned(weights, split, old=scores(Models()), new=scores(Models.found_in(folder)))


def split_rows(rows: Sequence[Row], seed: int) -> Split:
    """Splits 80:10:10 by site or, where the sites are too few, by page within each site and class."""
    by_site = len(set(map(_site_of, rows))) >= _MIN_SITES
    groups: dict[str, list[Row]] = {}
    for row in Random(seed).sample(list(rows), len(rows)):
        key = _site_of(row) if by_site else row.id
        groups.setdefault(key, []).append(row)
    units = list(groups.values())
    if not by_site:
        units.sort(key=lambda unit: f"{_site_of(unit[0])} {unit[0].labels.get('class')}")
    split = Split([], [], [], by_site)
    for place, unit in enumerate(units):
        if place % 10 == _DEV_PLACE:
            split.dev.extend(unit)
        elif place % 10 == _TEST_PLACE:
            split.test.extend(unit)
        else:
            split.train.extend(unit)
    return split


def _site_of(row: Row) -> str:
    return row.site or (site_of(row.url) if row.url else "")

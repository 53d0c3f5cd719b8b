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

ENOUGH_TO_TELL = 30
"""Pages. With fewer, one page moves a figure by more than most gains."""
_MIN_PAGES, _MIN_SITES = 5, 10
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


def tune(model: str, rows: Sequence[Row], seed: int) -> Tuned:
    usable = [row for row in rows if _LABELS[model] & row.labels.keys() and (row.url or model != "links")]
    if len(usable) < _MIN_PAGES:
        wanted = ", ".join(sorted(_LABELS[model]))
        raise InputError(
            "the {model} model needs {min_pages} or more pages labelled with {wanted}; there are {count}",
            model=model,
            min_pages=_MIN_PAGES,
            wanted=wanted,
            count=len(usable),
        )
    split = split_rows(usable, seed)
    unit = "site" if split.by_site else f"page, as there are under {_MIN_SITES} sites"
    log.info(
        "split by %s: %d pages to train on, %d to stop by, %d to test",
        unit,
        *map(len, (split.train, split.dev, split.test)),
    )
    weights = {"content": content, "links": links, "noise": own_noise}[model].tune(split.train, split.dev, seed)
    # What a few sites teach is no lesson for others, and the shipped model goes on reading those.
    if not split.by_site and model != "noise":
        weights = {**weights, **familiar_with((_site_of(row), Page.parse(row.html(), row.url)) for row in usable)}
    with tempfile.TemporaryDirectory() as folder:
        save_weights(Path(folder, f"{model}.npz"), weights)
        old, new = (evaluate(split.test, models) for models in (Models(), Models.found_in(folder)))
    return Tuned(
        weights, split, *({name: each[name] for name in each if name in _METRICS[model]} for each in (old, new))
    )


def split_rows(rows: Sequence[Row], seed: int) -> Split:
    """80, 10 and 10 in a hundred: of the sites or, where those are too few, of each site's pages in each class."""
    by_site = len(set(map(_site_of, rows))) >= _MIN_SITES
    groups: dict[object, list[Row]] = {}
    for row in Random(seed).sample(list(rows), len(rows)):
        groups.setdefault(_site_of(row) if by_site else row.id, []).append(row)
    units = list(groups.values())
    units.sort(key=lambda unit: "" if by_site else f"{_site_of(unit[0])} {unit[0].labels.get('class')}")
    parts: list[list[Row]] = [[], [], []]
    for place, unit in enumerate(units):
        parts[{2: 1, 4: 2}.get(place % 10, 0)] += unit
    return Split(parts[0], parts[1], parts[2], by_site)


def _site_of(row: Row) -> str:
    return row.site or (site_of(row.url) if row.url else "")

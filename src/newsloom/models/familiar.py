"""Which pages a network that was tuned on a few sites is used for: those of these sites."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from newsloom.models.network import Weights
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.tags import NAMES, TagRole
from newsloom.page.tokens import MARKUP_SLOTS
from newsloom.urls import site_of

# A site's marks are the class words on most of its pages. A page is the site's if it has nearly all of them, and if
# they are too many to meet by accident.
_MIN_SHARE_OF_PAGES = 0.7
_MIN_SHARE_FOUND = 0.9
_MIN_MARKS = 8


def familiar_with(pages: Iterable[tuple[str, Page]]) -> Weights:
    """Each site's name, and the words of its markup, by which a page with no URL is known."""
    by_site: dict[str, list[Ints]] = {}
    for site, page in pages:
        by_site.setdefault(site, []).append(_marks(page))
    usual = []
    for marks in by_site.values():
        tokens, counts = np.unique(np.concatenate(marks), return_counts=True)
        usual.append(tokens[counts >= _MIN_SHARE_OF_PAGES * len(marks)])
    owners = np.repeat(np.arange(len(usual)), list(map(len, usual)))
    return {"sites": np.array(list(by_site)), "site_marks": np.concatenate(usual), "mark_sites": owners}


def is_familiar(weights: Weights, page: Page) -> bool:
    """A model that names no sites is for all."""
    if "sites" not in weights:
        return True
    if page.source.url and site_of(page.source.url) in weights["sites"]:
        return True
    owners = weights["mark_sites"]
    found = np.bincount(owners, np.isin(weights["site_marks"], _marks(page)))
    total = np.bincount(owners)
    is_match = (found >= _MIN_SHARE_FOUND * total) & (total >= _MIN_MARKS)
    return bool(is_match.any())


def _marks(page: Page) -> Ints:
    tokens = np.unique(page.features.tokens[~page.graph.has(TagRole.FACT), :MARKUP_SLOTS])
    return np.asarray(tokens[tokens > len(NAMES)])

"""How many requests go to lists that may only repeat other lists.

Tags, authors and months name the articles that the sections have named already. So each family of lists gets a
sample, and it earns further requests with every article that it alone has named.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto

from newsloom.crawl.options import CrawlSummary

# A family that brings one article in ten pages is still followed to its end.
_PAGES_EARNED_BY_AN_ARTICLE = 10
# If a third of a family's lists had articles of their own, eight in a row would have none 4 times in 100.
_MIN_SAMPLE = 8
# On a large site a larger sample costs little beside its articles.
_ARTICLES_FOR_A_FURTHER_SAMPLE = 100
# Facets make endless families, which all together get no more than this many would.
_MAX_SAMPLED_FAMILIES = 6


class Sample(Enum):
    PAGE = auto()
    """A list's first or next page."""
    PROBE = auto()
    """A page far ahead in a list. Probes are counted apart, or many first pages would leave none for them."""


class ListBudget:
    def __init__(self, summary: CrawlSummary, count_finds: Callable[[Sequence[str]], int]) -> None:
        """`count_finds` says how many of some keys have turned out to be articles, or may yet."""
        self._summary = summary
        self._count_finds = count_finds
        self._unjudged: list[tuple[str, Sequence[str]]] = []
        self._earned_pages: Counter[str] = Counter()
        self._samples: dict[Sample, Counter[str]] = {sample: Counter() for sample in Sample}

    def note_new_links(self, family: str, keys: Sequence[str]) -> None:
        """They are judged later, when they have been fetched."""
        if keys:
            self._unjudged.append((family, keys))

    def has_earned(self, family: str) -> bool:
        while self._unjudged:
            earner, keys = self._unjudged.pop()
            self._earned_pages[earner] += _PAGES_EARNED_BY_AN_ARTICLE * self._count_finds(keys)
        return self._earned_pages[family] > 0

    def spend_earned(self, family: str) -> None:
        self._earned_pages[family] -= 1

    def may_sample(self, family: str, sample: Sample) -> bool:
        size = _MIN_SAMPLE + self._summary.new // _ARTICLES_FOR_A_FURTHER_SAMPLE
        taken = self._samples[sample]
        return taken[family] < size and taken.total() < size * _MAX_SAMPLED_FAMILIES

    def spend_sample(self, family: str, sample: Sample) -> None:
        self._samples[sample][family] += 1

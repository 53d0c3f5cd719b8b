"""What a site's links turned out to be, as evidence about other links of their shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord
from newsloom.urls import url_pattern

_GIVE_UP_AFTER = 15
_RECHECK_EVERY = 25
_PROVEN_ARTICLES, _PROVEN_SHARE = 2, 0.8
_TRIALS_A_SHAPE, _TRIALS_A_RUN = 2, 12
_BARREN_LISTS_A_SHAPE, _BARREN_LISTS = 12, 60
_NEWS = {State.STORED, State.INCOMPLETE, State.OUT_OF_RANGE}


@dataclass
class _Shape:
    news: int = 0
    noise: int = 0
    refused: int = 0
    trials: int = 0
    held: list[UrlRecord] = field(default_factory=list)
    """Links that the network passed over, until their shape proves itself."""

    def count(self, entry: UrlRecord) -> None:
        """A duplicate is no noise: the site may have moved its stories to this shape."""
        if entry.checked_at:
            self.news += entry.state in _NEWS
            self.noise += entry.state is State.DROPPED
            self.trials += entry.named_by is NamedBy.GUESS


class UrlPatternStats:
    def __init__(self, recall: Callable[[Sequence[State]], Iterable[UrlRecord]]) -> None:
        """`recall` gives the site's latest links in these states. A run that meets no new link never asks."""
        self._recall = recall
        self._trials = 0
        self._barren: Counter[str | None] = Counter()

    @cached_property
    def _shapes(self) -> dict[str, _Shape]:
        shapes: dict[str, _Shape] = defaultdict(_Shape)
        for entry in self._recall([*_NEWS, State.DROPPED, State.FAILED]):
            shapes[url_pattern(entry.url)].count(entry)
        return shapes

    def learn(self, entry: UrlRecord) -> list[UrlRecord]:
        """Takes note of what a link was. Gives the held links that this has made worth fetching."""
        if entry.role is not UrlKind.ARTICLE or not entry.checked_at or entry.state is State.WAITING:
            return []
        shape = self._shapes[url_pattern(entry.url)]
        shape.count(entry)
        released, shape.held = (shape.held, []) if self._is_proven(shape) else ([], shape.held)
        return released

    def is_hopeless(self, url: str) -> bool:
        shape = self._shapes[url_pattern(url)]
        return shape.noise >= _GIVE_UP_AFTER and not shape.news

    def refuses(self, url: str) -> bool:
        """Whether to leave a story link unfetched. Now and then one goes through, so that a shape can recover."""
        if not self.is_hopeless(url):
            return False
        shape = self._shapes[url_pattern(url)]
        shape.refused += 1
        return shape.refused % _RECHECK_EVERY != 0

    def worth_trying(self, entry: UrlRecord) -> bool:
        """For a link that the network passed over: yes if its shape is proven, or to find out."""
        shape = self._shapes[url_pattern(entry.url)]
        if self._is_proven(shape):
            return True
        if shape.trials < _TRIALS_A_SHAPE and self._trials < _TRIALS_A_RUN and not shape.noise:
            shape.trials += 1
            self._trials += 1
            return True
        shape.held.append(entry)
        return False

    def learn_list(self, url: str, *, fruitful: bool) -> None:
        for counted in (url_pattern(url), None):
            self._barren[counted] = 0 if fruitful else self._barren[counted] + 1

    def is_barren(self, url: str) -> bool:
        """Calendars, tags and facets are endless lists that name nothing which other lists have not."""
        return self._barren[url_pattern(url)] >= _BARREN_LISTS_A_SHAPE or self._barren[None] >= _BARREN_LISTS

    @staticmethod
    def _is_proven(shape: _Shape) -> bool:
        return shape.news >= _PROVEN_ARTICLES and shape.news >= _PROVEN_SHARE * (shape.news + shape.noise)

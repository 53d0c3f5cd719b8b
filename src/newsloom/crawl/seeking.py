"""Looks far ahead in a list for the first page that is of use, without reading the pages between."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from newsloom.store.url_records import UrlRecord
from newsloom.urls.lists import PageUrls

# Five probes then reach a list's thousandth page.
_GROWTH = 4
# Ends the search on a list that makes up pages for ever.
_MAX_PAGES_AHEAD = 100_000


@dataclass(frozen=True)
class Probed:
    """What a page far ahead held. A page that is missing held nothing."""

    own: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    next_page: UrlRecord | None = None


@dataclass
class Seek:
    """An exponential search, and then a binary one. Pages are counted from the last that was read in order."""

    urls: PageUrls
    is_for_period: bool
    """Whether it looks for the user's period. Otherwise it looks for articles that no other list has named."""
    probed: Probed | None = None
    """The answer to the latest probe, until it is judged."""
    last_useless: Probed | None = None
    _low: int = 0
    _high: int | None = None
    _seen: set[str] = field(default_factory=set)

    def next_url(self) -> str | None:
        """The page to probe next. None when the search is over."""
        while self._has_gap():
            if url := self.urls.at(self._position):
                return url
            self._high = self._position
        return None

    def note_answer(self, keys: Sequence[str], new: Sequence[str], next_page: UrlRecord | None) -> None:
        """Many sites answer a number past the end with their last page, whose articles then count only once."""
        own = tuple(key for key in keys if key not in self._seen)
        self._seen.update(own)
        self.probed = Probed(own, tuple(new), next_page)

    def narrow(self, *, is_useless: bool) -> None:
        """Goes on behind the probed page if it was of no use, and else before it."""
        if is_useless:
            self._low = self._position
            self.last_useless = self.probed
        else:
            self._high = self._position
        self.probed = None

    @property
    def _position(self) -> int:
        if self._high is None:
            return max(1, self._low) * _GROWTH
        return (self._low + self._high) // 2

    def _has_gap(self) -> bool:
        if self._high is None:
            return self._low < _MAX_PAGES_AHEAD
        # The very next page is no probe, since its real link is at hand.
        return self._position > max(self._low, 1)

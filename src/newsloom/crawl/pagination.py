"""When to stop following a list's next pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from newsloom.crawl.frontier import Frontier
from newsloom.records.period import Period
from newsloom.store.url_records import State, UrlRecord

# One page may repeat the home page's articles. Two in a row are a calendar, or the pages behind a list's end.
_MAX_PAGES_WITHOUT_ARTICLES = 2


@dataclass(frozen=True)
class _Progress:
    """What the pages of one list have named so far."""

    seen: frozenset[str] = frozenset()
    """A sidebar names the same articles on every page, and those say nothing about the list."""
    own: tuple[str, ...] = ()
    """The keys of the latest page's own articles."""
    own_before: tuple[str, ...] = ()
    pages_without_articles: int = 0

    def after(self, keys: Sequence[str]) -> _Progress:
        own = tuple(key for key in keys if key not in self.seen)
        pages_without_articles = 0 if own else self.pages_without_articles + 1
        return _Progress(self.seen | set(own), own, self.own, pages_without_articles)


class Paginator:
    def __init__(self, frontier: Frontier, period: Period) -> None:
        self._frontier = frontier
        self._period = period
        self._progress: dict[str, _Progress] = {}

    def follow(self, page: UrlRecord, article_keys: Sequence[str], next_page: UrlRecord | None) -> None:
        """Queues the page after one that named these articles, unless it cannot have any that are new."""
        progress = self._progress.pop(page.key, _Progress()).after(article_keys)
        if next_page is None or progress.pages_without_articles >= _MAX_PAGES_WITHOUT_ARTICLES:
            return
        # If a page names nothing new since the last run, nothing has moved on to the pages behind it.
        earlier_page, *earlier_articles = self._frontier.earlier([next_page.key, *progress.own])
        was_read = earlier_page is not None and earlier_page.state is State.READ
        if was_read and earlier_articles and all(earlier_articles):
            return
        self._progress[next_page.key] = progress
        self._frontier.offer([next_page])

    def past_period(self, page: UrlRecord) -> UrlRecord | None:
        """The page as it is to be recorded, if the articles of the one before have left the period behind."""
        progress = self._progress.get(page.key, _Progress())
        days = self._days(progress.own)
        if not is_past(self._period, days, self._days(progress.own_before)):
            return None
        # With a day, a later run that reaches further back takes the page up again.
        day = max(days) if self._period.is_before(max(days)) else None
        return replace(page, state=State.OUT_OF_RANGE, reason=None, day=day, checked_at=None)

    def _days(self, keys: Sequence[str]) -> list[date]:
        records = map(self._frontier.get, keys)
        return [record.day for record in records if record and record.day]


def is_past(period: Period, days: Sequence[date], days_before: Sequence[date]) -> bool:
    """Whether a page with these days, after one with those, has left the period behind.

    Most lists run from new to old. One that runs the other way shows it by its second page, or within its first.
    """
    if not days:
        return False
    runs_old_to_new = days[0] < days[-1]
    if days_before:
        runs_old_to_new = min(days) >= max(days_before) > min(days_before)
    return all(map(period.is_after if runs_old_to_new else period.is_before, days))

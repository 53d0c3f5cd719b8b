"""When to stop following a list's next pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from newsloom.crawl.frontier import Frontier
from newsloom.records.period import Period
from newsloom.store.url_records import State, UrlRecord

_BARREN_PAGES = 2


@dataclass(frozen=True)
class Trail:
    """What the pages of one list have named so far."""

    seen: frozenset[str] = frozenset()
    """A sidebar names the same stories on every page, and those say nothing about the list."""
    fresh: tuple[str, ...] = ()
    """The latest page's own stories."""
    fresh_before: tuple[str, ...] = ()
    barren_pages: int = 0

    def after(self, stories: Sequence[str]) -> Trail:
        fresh = tuple(key for key in stories if key not in self.seen)
        return Trail(self.seen | set(fresh), fresh, self.fresh, 0 if fresh else self.barren_pages + 1)


class Paginator:
    def __init__(self, frontier: Frontier, period: Period) -> None:
        self._frontier, self._period = frontier, period
        self._trails: dict[str, Trail] = {}

    def follow(self, page: UrlRecord, stories: Sequence[str], next_page: UrlRecord | None) -> None:
        """Queues the page after one that named these stories, unless it cannot have any that are new."""
        frontier, trail = self._frontier, self._trails.pop(page.key, Trail()).after(stories)
        if next_page is None or trail.barren_pages >= _BARREN_PAGES:
            return
        # If a page names nothing new since the last run, nothing has moved on to the pages behind it.
        earlier, *articles_before = frontier.earlier([next_page.key, *trail.fresh])
        if earlier and earlier.state is State.READ and trail.fresh and all(articles_before):
            return
        self._trails[next_page.key] = trail
        frontier.offer([next_page])

    def past(self, page: UrlRecord) -> UrlRecord | None:
        """The page as it is to be recorded, if the stories of the one before have left the period behind."""
        trail = self._trails.get(page.key, Trail())
        days = self._days(trail.fresh)
        if not is_past(self._period, days, self._days(trail.fresh_before)):
            return None
        # With a day, a later run that reaches further back takes the page up again.
        return replace(page, state=State.OUT_OF_RANGE, day=max(days) if self._period.is_before(max(days)) else None)

    def _days(self, keys: Sequence[str]) -> list[date]:
        return [day for key in keys if (day := self._frontier[key].day)]


def is_past(period: Period, days: Sequence[date], days_before: Sequence[date]) -> bool:
    """Whether a page with these days, after one with those, has left the period behind.

    Most lists run from new to old. One that runs the other way shows it by its second page, or within its first.
    """
    if not days:
        return False
    rising = min(days) >= max(days_before) > min(days_before) if days_before else days[0] < days[-1]
    return all(map(period.is_after if rising else period.is_before, days))

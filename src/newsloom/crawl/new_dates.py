"""Acts on the dates that a feed or a sitemap gives for articles that are stored already."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from newsloom import clock
from newsloom.crawl.feeds import Item
from newsloom.extraction.fields.stamp import Stamp
from newsloom.maintenance.feed_times import with_feed_time
from newsloom.store import Store
from newsloom.store.url_records import State, UrlRecord
from newsloom.urls import url_key

# A listing may be rebuilt some time after the change, and gives its days in its own time zone.
_LAG = timedelta(days=2)
# More changes than this between two readings are a move to a new system, and no corrections.
_MAX_RECENT_ITEMS = 5000
# Some systems stamp every entry with the time at which they built the listing. A handful may change by chance.
_MIN_CHANGES_OF_RESTAMPING = 6


class NewDates:
    """For one reading of a listing."""

    def __init__(self, store: Store, last_read_at: datetime | None) -> None:
        self._store = store
        self._first_day = ((last_read_at or clock.now()) - _LAG).date()
        self._recent: list[Item] = []
        self._count = 0

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        """Passes the items on, since a large sitemap is read only once."""
        for item in items:
            self._count += 1
            day = item.changed or item.published
            if day and day >= self._first_day and len(self._recent) < _MAX_RECENT_ITEMS:
                self._recent.append(item)
            yield item

    def changed_articles(self) -> list[UrlRecord]:
        """Makes the articles due that have changed since they were last fetched, and gives them."""
        now = clock.now()
        changed = [
            replace(record, due_at=now)
            for item, record in self._stored
            if record.checked_at and _is_between(item.last_change, record.checked_at, now)
        ]
        if len(changed) >= _MIN_CHANGES_OF_RESTAMPING and len(changed) > self._count / 2:
            return []
        self._store.pages.reschedule(changed)
        return changed

    def fill_in_missing(self) -> None:
        """For undated articles that a list named before their feed did."""
        for item, record in self._stored:
            found = self._store.article_at(record.key) if record.day is None else None
            if found and found.article.published is None and item.publication_time:
                self._store.replace_reading(record, with_feed_time(found.article, item.publication_time))

    @cached_property
    def _stored(self) -> list[tuple[Item, UrlRecord]]:
        """Asked for only after all items have passed `watch`."""
        items = {url_key(item.url): item for item in self._recent}
        records = self._store.pages.find(list(items)).values()
        return [(items[record.key], record) for record in records if record.state is State.STORED]


def _is_between(stamp: Stamp | None, start: datetime, end: datetime) -> bool:
    """A time in the future would make its article due at every reading."""
    if stamp is None:
        return False
    if stamp.clock is None or stamp.clock.tzinfo is None:
        return start.date() < stamp.day <= end.date()
    return start.replace(microsecond=0) <= datetime.combine(stamp.day, stamp.clock) <= end

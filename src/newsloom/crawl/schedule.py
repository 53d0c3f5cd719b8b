"""When each list, feed and sitemap is due again: the longer it has named nothing new, the more rarely."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from newsloom import clock
from newsloom.crawl.priority import is_main_list_page
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

MAX_WAIT = timedelta(weeks=1)
MAX_START_WAIT = timedelta(hours=8)
"""A site that wakes up is noticed within this, and a dormant one costs three requests a day."""
MAX_EARLINESS = 0.25
"""A list with at most this share of its wait left goes along with a run, which saves a run of its own."""

# Sitemaps are large, and sites rebuild them less often than their lists.
_MIN_WAITS = {
    UrlKind.LIST: timedelta(minutes=5),
    UrlKind.FEED: timedelta(minutes=5),
    UrlKind.SITEMAP: timedelta(minutes=15),
}
# Sites begin a new sitemap every month or more often, so one that is older belongs to the archive.
_ARCHIVE_AGE = timedelta(days=30)
# From a day's start in UTC to its end in the last time zone.
_DAY_LENGTH = timedelta(hours=36)
# With no dates to go by, a start page or feed is taken to be busy, and a section to have a story or two a day.
_ASSUMED_QUIET_OF_MAIN_LIST = timedelta(hours=2)
_ASSUMED_QUIET_OF_SECTION = timedelta(hours=12)
# Lists put their newest articles first, so these show how current one is.
_MAX_NOTED_URLS = 200
_YIELDS = (State.STORED, State.INCOMPLETE, State.WAITING)


def is_due(record: UrlRecord, now: datetime) -> bool:
    """A URL that has no time of its own is tried weekly, while some page links to it."""
    if record.due_at is None:
        return record.checked_at is None or now - record.checked_at >= MAX_WAIT
    if record.due_at > now + MAX_WAIT + clock.MAX_SKEW:
        return True
    if record.is_article or record.checked_at is None:
        return now >= record.due_at
    return now >= record.due_at - (record.due_at - record.checked_at) * MAX_EARLINESS


def with_next_reading(record: UrlRecord) -> UrlRecord:
    """Schedules a list, feed or sitemap that was read: after half the time since it last named a new article."""
    now = record.checked_at or clock.now()
    is_archive = record.kind is UrlKind.SITEMAP and record.day is not None and now.date() - record.day > _ARCHIVE_AGE
    if record.page_number > 1 or is_archive:
        return replace(record, due_at=None)
    max_wait = MAX_START_WAIT if record.named_by is NamedBy.USER else MAX_WAIT
    wait = (now - (record.quiet_since or now)) / 2
    return replace(record, due_at=now + min(max(wait, _MIN_WAITS[record.kind]), max_wait))


@dataclass(frozen=True)
class _Reading:
    named: Sequence[UrlRecord]
    new: Sequence[UrlRecord]


class RecrawlScheduler:
    """Sets each list's pace at the end of a run, when the dates of the articles that it named are known."""

    def __init__(self, current: Callable[[str], UrlRecord | None]) -> None:
        """`current` gives what the run has made of a key."""
        self._current = current
        self._readings: dict[str, _Reading] = {}

    def note(self, key: str, named: Sequence[UrlRecord], new: Sequence[UrlRecord]) -> None:
        self._readings[key] = _Reading(named[:_MAX_NOTED_URLS], new[:_MAX_NOTED_URLS])

    def rescheduled(self) -> Iterator[UrlRecord]:
        for key, reading in self._readings.items():
            record = self._current(key)
            if record is None or record.state is not State.READ or record.checked_at is None:
                continue
            is_minor_list = record.kind is UrlKind.LIST and not is_main_list_page(replace(record, due_at=None))
            if is_minor_list and record.quiet_since is None and not reading.new:
                yield replace(record, due_at=None)  # a tag or a calendar, with no article of its own
            else:
                quiet_since = self._quiet_since(record, reading, record.checked_at)
                yield with_next_reading(replace(record, quiet_since=quiet_since))

    def _quiet_since(self, record: UrlRecord, reading: _Reading, now: datetime) -> datetime:
        is_first_reading = record.quiet_since is None
        is_main_list = record.kind is UrlKind.FEED or record.named_by is NamedBy.USER
        undated_time = now
        if is_first_reading and not is_main_list:
            undated_time = now - _ASSUMED_QUIET_OF_SECTION

        times = []
        for named in reading.named if is_first_reading else reading.new:
            named = self._current(named.key) or named
            if named.day and (named.state in _YIELDS or not named.is_article):
                times.append(datetime.combine(named.day, time(), UTC) + _DAY_LENGTH)
            elif named.is_article and named.state in _YIELDS:
                times.append(undated_time)

        if record.quiet_since:
            times.append(record.quiet_since)
        elif is_main_list and not times:
            times.append(now - _ASSUMED_QUIET_OF_MAIN_LIST)
        else:
            times.append(now - 2 * MAX_WAIT)
        return min(now, max(times))

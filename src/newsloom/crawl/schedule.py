"""When each page is due again. A list is visited the more rarely the longer it has named nothing new."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

from newsloom import clock
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

WEEK = timedelta(weeks=1)
MAX_ATTEMPTS = 3
"""For a dead link, a dropped page, or a story whose missing page stays missing."""
LONGEST_FOR_START = timedelta(hours=8)
_SHORTEST = {
    UrlKind.LIST: timedelta(minutes=5),
    UrlKind.FEED: timedelta(minutes=5),
    UrlKind.SITEMAP: timedelta(minutes=15),
}
_EARLY = 0.25
"""A list that is this near its time goes along with a run, which saves a run of its own."""
_AFTER_LASTING_FAILURE = (timedelta(hours=1), timedelta(days=1))
_GIVE_UP = timedelta(days=30)
_FIRST_LOOK, _SECOND_LOOK = timedelta(hours=6), timedelta(hours=24)
_RECENT = timedelta(days=3)
_DAY_LASTS = timedelta(hours=36)
"""From a day's start in UTC to its end in the last zone."""
_YIELDS = {State.STORED, State.INCOMPLETE, State.WAITING}


def is_due(entry: UrlRecord, now: datetime) -> bool:
    """One that has no time of its own is tried weekly, while some page links to it."""
    if entry.checked_at is None:
        return True
    if entry.due_at is None:
        return now - entry.checked_at >= WEEK
    return now >= entry.due_at - (entry.due_at - entry.checked_at) * _EARLY * (entry.role is not UrlKind.ARTICLE)


def paced(entry: UrlRecord) -> UrlRecord:
    """The entry with its next time, after a visit that ended in its state."""
    now = entry.checked_at or clock.now()
    if entry.state is State.READ:
        is_archive = entry.role is UrlKind.SITEMAP and entry.day and now.date() - entry.day > _GIVE_UP
        if entry.page_number > 1 or is_archive:
            return replace(entry, due_at=None)
        longest = LONGEST_FOR_START if entry.named_by is NamedBy.USER else WEEK
        wait = (now - (entry.quiet_since or now)) / 2
        return replace(entry, due_at=now + min(max(wait, _SHORTEST[entry.role]), longest))
    entry = replace(entry, quiet_since=(since := entry.quiet_since or now), due_at=None)
    if entry.state is State.STORED:
        is_recent = entry.day is not None and now.date() - entry.day <= _RECENT
        wait = _FIRST_LOOK if now - since < _FIRST_LOOK else _SECOND_LOOK
        return replace(entry, due_at=now + wait) if is_recent and now - since < _SECOND_LOOK else entry
    if entry.state not in {State.FAILED, State.INCOMPLETE} or entry.attempts >= MAX_ATTEMPTS:
        return entry
    if entry.attempts:
        is_guess = entry.named_by is NamedBy.GUESS
        return entry if is_guess else replace(entry, due_at=now + _AFTER_LASTING_FAILURE[entry.attempts - 1])
    if entry.role is UrlKind.ARTICLE and now - since > _GIVE_UP:
        return entry
    return replace(entry, due_at=now + min(max(now - since, timedelta(minutes=1)), WEEK))


class RecrawlScheduler:
    """Sets each list's pace at the end of a run, when the dates of the stories that it named are known."""

    def __init__(self) -> None:
        self._lists: dict[str, tuple[Sequence[str], Sequence[str]]] = {}

    def note(self, key: str, named: Sequence[str], new: Sequence[str]) -> None:
        self._lists[key] = named[:200], new[:200]

    def settled(self, entry_at: Callable[[str], UrlRecord]) -> Iterator[UrlRecord]:
        for key, (named, new) in self._lists.items():
            entry = entry_at(key)
            if entry.state is not State.READ or (now := entry.checked_at) is None:
                continue
            is_first = entry.quiet_since is None
            if is_first and entry.depth > 1 and entry.role is UrlKind.LIST and not new:
                yield replace(entry, due_at=None)  # a tag or a calendar, with no story of its own
                continue
            is_main = entry.role is UrlKind.FEED or entry.named_by is NamedBy.USER
            undated = now if is_main or not is_first else now - timedelta(hours=12)
            stories = (each for each in map(entry_at, named if is_first else new) if _counts(each))
            times = [datetime.combine(each.day, time(), UTC) + _DAY_LASTS if each.day else undated for each in stories]
            before = entry.quiet_since or now - (timedelta(hours=2) if is_main and not times else 2 * WEEK)
            yield paced(replace(entry, quiet_since=min(now, max([before, *times]))))


def _counts(entry: UrlRecord) -> bool:
    return entry.state in _YIELDS if entry.role is UrlKind.ARTICLE else entry.day is not None

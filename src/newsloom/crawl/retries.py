"""When a URL that gave no article is tried again."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta

from newsloom import clock
from newsloom.store.url_records import NamedBy, State, UrlRecord

GIVE_UP_AFTER = timedelta(days=30)
# Thirty days in which the collector was switched off say nothing about the site.
_MIN_ATTEMPTS_TO_GIVE_UP = 10
_MIN_BACK_OFF = timedelta(minutes=1)
# An article that can be read for one day must be caught, also where a turn comes some hours late.
_MAX_BACK_OFF = timedelta(hours=12)
# A link may be published before its page, and a page that seemed to be no news may have been a wall.
_SECOND_LOOKS = (timedelta(hours=1), timedelta(days=1))
# Long enough for the URL's pattern to show whether it ever is news, which makes the URL due at once.
_PUT_OFF_FOR = timedelta(weeks=1)
# Whoever starts a run by hand so soon after a failure has probably mended its cause.
_FRESH_FAILURE = timedelta(hours=1)

_FAILING = (State.FAILED, State.GIVEN_UP, State.FORBIDDEN, State.INCOMPLETE)


def with_next_attempt(record: UrlRecord, before: UrlRecord, *, is_final: bool = False) -> UrlRecord:
    """Schedules a URL that a visit has left in the state of `record`. `before` is how the visit found it.

    `is_final` says that the answer spoke of the page itself, as a 404 does, so that only second looks are due.
    """
    now = record.checked_at or clock.now()
    attempts = before.attempts + 1 if before.state is record.state else 1
    record = replace(record, attempts=attempts, due_at=None, failing_since=None, quiet_since=before.quiet_since or now)
    if record.state is State.OUT_OF_RANGE:
        return record
    if record.state is State.SKIPPED:
        return replace(record, due_at=now + _PUT_OFF_FOR)
    # The usual URL of a feed is only tried whenever the start page is read.
    if record.named_by is NamedBy.GUESS and not record.is_article:
        return record
    if is_final or record.state not in _FAILING:
        return _with_second_look(record, now)
    return _with_back_off(record, before, now)


def is_fresh_failure(record: UrlRecord, now: datetime) -> bool:
    """Whether a run that a user started tries the URL again before its time."""
    if record.state is State.DROPPED or record.due_at is None:
        return False
    return record.failing_since is None or now - record.failing_since < _FRESH_FAILURE


def _with_second_look(record: UrlRecord, now: datetime) -> UrlRecord:
    is_unlikely_link = record.named_by is NamedBy.GUESS and record.state is not State.DUPLICATE
    if record.attempts > len(_SECOND_LOOKS) or is_unlikely_link:
        return record
    return replace(record, due_at=now + _SECOND_LOOKS[record.attempts - 1])


def _with_back_off(record: UrlRecord, before: UrlRecord, now: datetime) -> UrlRecord:
    failing_since = min(before.failing_since or now, now)
    record = replace(record, failing_since=failing_since)
    failing_for = now - failing_since
    has_been_tried = record.attempts >= _MIN_ATTEMPTS_TO_GIVE_UP or before.state is State.GIVEN_UP
    if failing_for >= GIVE_UP_AFTER and has_been_tried:
        return replace(record, state=State.GIVEN_UP) if record.state is State.FAILED else record
    return replace(record, due_at=now + min(max(failing_for, _MIN_BACK_OFF), _MAX_BACK_OFF))

"""The time of day, in one place, so that a simulation can run a month in seconds."""

from datetime import UTC, datetime, timedelta

MAX_SKEW = timedelta(minutes=10)
"""Machines that share a store may differ by this much. A time further ahead was written while a clock was wrong."""


def now() -> datetime:
    return datetime.now(UTC)


def is_pending(moment: datetime | None, max_wait: timedelta) -> bool:
    """Whether the moment is still to come. One beyond the longest wait was set by a wrong clock, and counts as past."""
    return moment is not None and timedelta(0) < moment - now() <= max_wait + MAX_SKEW


def assuming_utc(moment: datetime) -> datetime:
    """The same time, in UTC if it has no zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

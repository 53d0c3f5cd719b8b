"""The time of day, in one place, so that a simulation can run a week in seconds."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)

"""A point in time, exactly as far as a page gives it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum

MAX_UTC_OFFSET = timedelta(hours=14)
"""No zone is further from UTC."""


class Exactness(IntEnum):
    DAY = 0
    LOCAL_TIME = 1
    ZONED_TIME = 2


@dataclass(frozen=True, slots=True)
class Stamp:
    """A day, a local time, or a time with its zone."""

    day: date
    clock: time | None = None
    """Has a zone only where the text gave one."""
    is_update: bool = False
    ambiguous: bool = False
    """Whether day and month could be the other way round."""

    @property
    def exactness(self) -> Exactness:
        if self.clock is None:
            return Exactness.DAY
        return Exactness.ZONED_TIME if self.clock.tzinfo else Exactness.LOCAL_TIME

    @property
    def days(self) -> set[date]:
        """The day as written and, where the zone is known, in UTC."""
        if self.clock and self.clock.tzinfo:
            return {self.day, datetime.combine(self.day, self.clock).astimezone(UTC).date()}
        return {self.day}

    @property
    def is_midnight(self) -> bool:
        """Publishing systems write a day as its midnight, so such a clock says nothing."""
        return self.clock is not None and self.clock.replace(tzinfo=None) == time()

    def opens(self, day: date) -> bool:
        """Whether this is the day's midnight in a zone ahead of UTC, given in UTC, where it falls on the day before."""
        if self.clock is None or self.clock.minute or self.clock.second or self.clock.utcoffset() != timedelta():
            return False
        until_day = datetime.combine(day, time(), UTC) - datetime.combine(self.day, self.clock)
        return timedelta() < until_day <= MAX_UTC_OFFSET

    def isoformat(self) -> str:
        if self.clock is None:
            return self.day.isoformat()
        return datetime.combine(self.day, self.clock).isoformat()

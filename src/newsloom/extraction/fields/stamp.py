"""A point in time, exactly as far as a page gives it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import IntEnum

MAX_UTC_OFFSET = timedelta(hours=14)
"""No zone is further from UTC."""
_ZONE_STEP = timedelta(minutes=30)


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

    def zoned_across_midnight(self, utc: Stamp) -> Stamp | None:
        """A page may show this local time, and declare that minute in UTC on another day. That gives the zone."""
        if self.day == utc.day or self.clock is None or self.clock.tzinfo is not None:
            return None
        if utc.clock is None or utc.clock.utcoffset() != timedelta() or utc.is_midnight:
            return None
        clock = self.clock.replace(second=utc.clock.second)
        offset = datetime.combine(self.day, clock) - datetime.combine(utc.day, utc.clock.replace(tzinfo=None))
        if offset % _ZONE_STEP or abs(offset) > MAX_UTC_OFFSET:
            return None
        return replace(self, clock=clock.replace(tzinfo=timezone(offset)))

    def isoformat(self) -> str:
        if self.clock is None:
            return self.day.isoformat()
        return datetime.combine(self.day, self.clock).isoformat()

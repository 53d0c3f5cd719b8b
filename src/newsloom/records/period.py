"""A span of days, and days as people type them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from newsloom.errors import InputError


@dataclass(frozen=True)
class Period:
    """Both days are included; None leaves that side open."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InputError("the first day, {since}, is after the last, {until}", since=self.since, until=self.until)

    def excludes(self, day: date | None) -> bool:
        """An unknown day is in every period."""
        return self.is_before(day) or self.is_after(day)

    def is_before(self, day: date | None, margin_days: int = 0) -> bool:
        return bool(day and self.since and self.since - day > timedelta(margin_days))

    def is_after(self, day: date | None, margin_days: int = 0) -> bool:
        return bool(day and self.until and day - self.until > timedelta(margin_days))


def as_day(value: date | str | None) -> date | None:
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, date):
        return value
    try:
        year, month, day = value.strip().replace("/", "-").replace(".", "-").partition("T")[0].split("-")
        if len(year) == 4:
            return date(int(year), int(month), int(day))
    except (ValueError, AttributeError):
        pass
    raise InputError("{value!r} is not a date; write the year first, as in 2024-05-14", value=value)

"""A span of days, and days as people type them."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from newsloom.errors import InputError

_MAX_TYPED_CHARS = 100
_CLOCK = re.compile(r"(?:\s+(?:at )?|(?<=\d)t|(?<=[日号]))\D{0,2}\d\d?[:时点].*")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?\d{4,6}z?)?")
# Separators, the endings of ordinals, and the day of the week.
_NO_PART = re.compile(
    r"[-–/.,年月日号號]|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周).$"
)
_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y %B %d", "%Y %b %d")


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
    """Reads a day such as 2024-03-05, 20240305, 2024年3月5日 or 5 March 2024. A time of day is left aside."""
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, date):
        return value
    days = _readings(str(value)) if len(str(value)) <= _MAX_TYPED_CHARS else set()
    if len(days) > 1:
        raise InputError("{value!r} could be either of two days; write the year first, as in 2024-05-14", value=value)
    if not days:
        raise InputError("{value!r} is not a date; write one such as 2024-05-14", value=value)
    return days.pop()


def _readings(typed: str) -> set[date]:
    text = _CLOCK.sub("", unicodedata.normalize("NFKC", typed).strip().lower())
    if compact := _COMPACT.fullmatch(text):
        text = " ".join(compact.groups())
    text = _NO_PART.sub(" ", text).replace("sept ", "sep ")
    days = set()
    for form in _FORMS:
        with suppress(ValueError):
            days.add(datetime.strptime(" ".join(text.split()), form).date())
    return days

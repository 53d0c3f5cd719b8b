"""Finds a time of day in text, with its zone where the text gives one."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple

from newsloom.extraction.fields.stamp import MAX_UTC_OFFSET
from newsloom.text.languages import any_of, every_language, meanings

# Room for "11:42:07.123 p.m. (GMT+05:30)".
_MAX_CLOCK_CHARS = 40
# Room for a word such as 下午 before the hour.
_MAX_HALF_DAY_CHARS = 6
# 16:30, 16h30, 16时30分 and 16.30, perhaps with seconds.
_MINUTES = (
    r"(?: ?: ?|[h时時点시] ?|\.(?=\d\d(?![\d.])))(?P<minute>[0-5]\d)(?!\d)[分분]?(?::(?P<second>[0-5]\d)(?:\.\d+)?)?"
)
# A minus also joins a range such as 10:00-11:00, so it begins an offset only in these forms.
_OFFSET_FORMS = (
    r"(?:(?<=[TC])|(?<=[TC] ))[-+−]\d\d?(?::?\d\d)?",  # after GMT or UTC
    r"\+[01]\d:?[0-5]\d(?!\d)",
    r"(?<=:\d\d:\d\d)[-−][01]\d:[0-5]\d",  # after seconds
    r"(?<=\.\d\d\d)[-−][01]\d:[0-5]\d",  # after milliseconds
    r"[-−]0\d:[0-5]\d$",
    r"[-−][01]\d[0-5]\d(?!\d)",
    r"(?<=\d)[-+][01]\d$",
)
_OFFSET = re.compile(r"(?P<sign>[-+−])(?P<hours>\d\d?):?(?P<minutes>\d\d)?")
_DIGIT = re.compile(r"\d")


class FoundClock(NamedTuple):
    clock: time
    start: int


def find_clock(text: str, day: date, reach: int) -> FoundClock | None:
    """The first clock, if it begins within `reach` characters. `day` settles a zone's summer time."""
    text = text[: reach + _MAX_CLOCK_CHARS]
    digit = _DIGIT.search(text)
    if digit is None or digit.start() > reach + _MAX_HALF_DAY_CHARS:
        return None
    match = _pattern().search(text, max(digit.start() - _MAX_HALF_DAY_CHARS, 0))
    if match is None or match.start() > reach:
        return None
    hour = int(match["hour"])
    half_day = match["half_before"] or match["half_after"]
    if half_day and hour <= 12:
        hour %= 12
        if half_day.casefold() in every_language().afternoon:
            hour += 12
    if hour > 23:
        return None
    zone = _zone_of(match, day, hour)
    return FoundClock(time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone), match.start())


@cache
def _zones() -> dict[str, str]:
    return meanings(every_language().zones)


@cache
def _pattern() -> re.Pattern[str]:
    """One pattern serves all languages, since their words for the half of the day and for zones do not clash."""
    words = every_language()
    half_day = any_of([*words.morning, *words.afternoon])
    hour = rf"(?i:(?P<half_before>{half_day}) ?)?(?<![\d.])(?P<hour>[012]?\d)"
    # An hour without minutes needs a word such as "pm".
    minutes = rf"(?:{_MINUTES}|(?= ?(?i:{half_day})))(?i: ?(?P<half_after>{half_day})\.?)?(?: Uhr)?"
    offset = rf" ?\(?(?:GMT|UTC)? ?(?P<offset>{'|'.join(_OFFSET_FORMS)})"
    zone = rf"(?:(?P<utc>Z\b)|{offset}|,? ?\(?(?P<zone>{any_of(_zones())}))?"
    return re.compile(hour + minutes + zone)


def _zone_of(match: re.Match[str], day: date, hour: int) -> tzinfo | None:
    if match["utc"]:
        return UTC
    name = match["offset"] or _zones().get(match["zone"])
    if not name:
        return None
    written = _OFFSET.fullmatch(name)
    if written is None:
        from zoneinfo import ZoneInfo

        return timezone(ZoneInfo(name).utcoffset(datetime.combine(day, time(hour))) or timedelta())
    offset = timedelta(hours=int(written["hours"]), minutes=int(written["minutes"] or 0))
    if offset > MAX_UTC_OFFSET:
        return None
    return timezone(offset if written["sign"] == "+" else -offset)

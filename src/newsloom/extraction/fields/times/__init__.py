"""Reads dates and times from text, exactly as far as the text gives them.

A new form of date belongs in `dates`, a calendar in `calendars`, and a form of time of day in `clocks`. Words belong in
the language files, and `cues` reads them.
Patterns are compiled at their first use, since many pages give their time in ISO 8601 and need none of them.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache

from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.times.calendars import in_gregorian, with_ascii_digits
from newsloom.extraction.fields.times.clocks import find_clock
from newsloom.extraction.fields.times.cues import TimeCues
from newsloom.extraction.fields.times.dates import YEAR, DateReader, FoundDate
from newsloom.text.languages import Vocabulary, vocabulary

_ISO_TIME = re.compile(
    rf"(?P<local>{YEAR}-?\d\d-?\d\d[T ]\d\d:?\d\d(?::?\d\d)?)(?:(?<=:\d\d:\d\d)\.\d+)?"
    r"(?P<zone>Z|[-+](?:0\d|1[0-4]):?\d\d)?",
    re.ASCII,
)
_ISO_DAY = re.compile(rf"{YEAR}-\d\d-\d\d")
_DATELINE = re.compile(
    r"[^。，\d]{0,20}(?P<day>\d{4}年\d\d?月\d\d?日)[^。，\d]{0,4}?(?:[讯訊电電][ 】）)（(：:]|消息|[报報][道導导]】)"
)
_UNIX_TIME = re.compile(r"(?P<seconds>1\d{9})(?:\d{3})?")
# How far a clock may stand from its date, in characters. There is room for " at " or a weekday after it, and for a
# zone and a weekday too where the clock comes first.
_REACH_AFTER_DATE = 12
_REACH_BEFORE_DATE = 24
_REACH_AFTER_RELATIVE_DAY = 8
# How far before a date a word such as "updated" may stand, with a clock between them.
_CUE_REACH = 48
# "Yesterday" with more text than a label such as "Published" is a word in a sentence.
_MAX_LABEL_CHARS = 12


# These depend on the language alone, so all its regions share them.
_cues_for = cache(TimeCues)


class TimeReader:
    """Reads the times of one language and region."""

    def __init__(self, language: str | None, region: str | None) -> None:
        self._language = language
        self._home_zone = _home_zone(vocabulary(language))
        self._dates = DateReader(language, region)
        self.cues = _cues_for(vocabulary(language))

    def read(self, text: str, now: datetime | None = None) -> list[Stamp]:
        """Every time in the text. One that is relative or has no year is read only where `now` is known."""
        if not text.isascii():
            text = with_ascii_digits(unicodedata.normalize("NFKC", text))
        moment = _machine_time(text, self._home_zone)
        if moment is not None:
            return [Stamp(moment.date(), moment.timetz())]
        if _ISO_DAY.fullmatch(text):
            return _iso_day(text)
        converted = in_gregorian(text, self._language)
        stamps = self._absolute(converted)
        # The Hijri day differs by a day between countries, so a Gregorian date beside it goes first.
        if len(stamps) > 1 and converted != text and self._language == "ar":
            stamps = self._absolute(text) or stamps
        if stamps or now is None:
            return stamps
        return self._relative(text, now)

    def without_dates(self, text: str, mark: str) -> str:
        """The text with `mark` in the place of each date."""
        text = in_gregorian(with_ascii_digits(text), self._language)
        for found in reversed(self._dates.find(text)):
            text = text[: found.start] + mark + text[found.end :]
        return text

    def _absolute(self, text: str) -> list[Stamp]:
        dates = self._dates.find(text)
        stamps = []
        for index, found in enumerate(dates):
            previous_end = dates[index - 1].end if index else 0
            next_start = dates[index + 1].start if index + 1 < len(dates) else len(text)
            before = text[previous_end : found.start]
            after = found.clock_text or text[found.end : next_start]
            stamps.append(self._stamp_of(found, before, after, is_first=index == 0))
        return stamps

    def _stamp_of(self, found: FoundDate, before: str, after: str, *, is_first: bool) -> Stamp:
        clock = self._clock_in(after, found.day, _REACH_AFTER_DATE)
        # A clock before any later date belongs to the date before it.
        if clock is None and is_first:
            clock = self._clock_in(before[-_REACH_BEFORE_DATE:], found.day, _REACH_BEFORE_DATE)
        label = before[-_CUE_REACH:]
        if self._language == "ja":
            # Japanese puts the word for "updated" after the date.
            label = before + after[:_REACH_AFTER_DATE]
        return Stamp(found.day, clock, self.cues.says_updated(label), found.ambiguous)

    def _clock_in(self, text: str, day: date, reach: int) -> time | None:
        """The clock within `reach` of the text's start, unless a label before it begins another time."""
        found = find_clock(text, day, reach)
        if found is None or (found.start > 1 and self.cues.labels.find(text[: found.start])):
            return None
        return found.clock

    def _relative(self, text: str, now: datetime) -> list[Stamp]:
        is_update = self.cues.says_updated(text)
        age = self.cues.age(text)
        if age is not None:
            moment = now - age.length
            if age.is_in_days:
                return [Stamp(moment.date(), None, is_update)]
            return [Stamp(moment.date(), moment.timetz().replace(second=0, microsecond=0), is_update)]

        named_day = self.cues.named_day(text)
        if named_day is not None:
            days_back, word = named_day
            day = now.date() - timedelta(days=days_back)
            clock = self._clock_in(text[word.end :], day, _REACH_AFTER_RELATIVE_DAY)
            if clock is None and len(text) >= len(word.term) + _MAX_LABEL_CHARS:
                return []
            return [Stamp(day, clock, is_update)]

        return [
            Stamp(found.day, self._clock_in(text[found.end :], found.day, _REACH_AFTER_RELATIVE_DAY), is_update)
            for found in self._dates.find_without_year(text, now.date())
        ]


@lru_cache(maxsize=256)
def time_reader(language: str | None, region: str | None = None) -> TimeReader:
    """The shared reader for a language and region."""
    return TimeReader(language, region)


def opening_dateline(text: str) -> str | None:
    """The day with which a Chinese report opens, as in 【2024年4月15日讯】."""
    dateline = _DATELINE.match(text) if "年" in text else None
    return dateline["day"] if dateline else None


def _iso_day(text: str) -> list[Stamp]:
    try:
        return [Stamp(date.fromisoformat(text))]
    except ValueError:
        return []


def _home_zone(words: Vocabulary) -> tzinfo:
    if not words.home_zone:
        return UTC
    return time.fromisoformat(f"00:00{words.home_zone[0]}").tzinfo or UTC


def _machine_time(text: str, home_zone: tzinfo) -> datetime | None:
    """The time, if the whole text is one in ISO 8601 or in seconds or milliseconds since 1970."""
    iso_time = _ISO_TIME.fullmatch(text)
    if iso_time:
        try:
            return datetime.fromisoformat(iso_time["local"] + (iso_time["zone"] or ""))
        except ValueError:
            return None
    unix_time = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(int(unix_time["seconds"]), home_zone) if unix_time else None

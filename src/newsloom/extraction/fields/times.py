"""Reads dates and times from text, exactly as far as the text gives them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError

from newsloom.extraction.fields.stamp import Stamp
from newsloom.text.languages import any_of, meanings, vocabulary

FIRST_YEAR, LAST_YEAR = 1900, 2099
_CUE_REACH = 24
_MONTH_FIRST_REGIONS = {"US", "PH"}
# Compiling so wide a range to ignore case would take a tenth of a command's start.
_WORD = r"(?-i:(?![\u3040-\u9fff])[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff]){2,14})"
_YEAR = r"(?:19|20)\d\d"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°)?"
_DATES = re.compile(
    rf"(?<!\d)(?P<y1>{_YEAR}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?:(?!\d)|(?=\d\d:))(?: ?[日号일])?"
    rf"|(?<![\d:])(?P<d2>\d\d?){_ORDINAL}[-./ ]{{0,2}}(?:de |of )?(?P<m2>{_WORD})"
    rf"[-.,/ ]{{1,3}}(?:del? )?(?P<y2>{_YEAR})"
    rf"|\b(?P<m3>{_WORD})[-./ ]{{1,2}}(?P<d3>\d\d?) ?{_ORDINAL}[-,./ ]{{1,3}}(?P<y3>{_YEAR})"
    rf"|(?<![\d:.])(?P<a>\d\d?) ?(?P<mark>[-/.]) ?(?P<b>\d\d?) ?(?P=mark) ?(?P<y4>{_YEAR}|\d\d(?![\d.]))"
    rf"|(?<!\d)(?P<y5>{_YEAR})[-., ]{{1,2}}(?P<m5>{_WORD})[-. ]{{1,2}}(?P<d5>\d\d?)(?![\d:])"
    rf"|^(?P<y6>{_YEAR})(?P<m6>[01]\d)(?P<d6>[0-3]\d)(?:$|T?(?P<compact>\d{{4}})(?:\d\d)?$)"
    rf"|(?<![\d年])(?P<era>令和|平成|民國|民国)? ?(?P<y7>\d{{1,3}}|元)年(?P<m7>\d\d?)月(?P<d7>\d\d?)日",
    re.IGNORECASE,
)
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_WITHOUT_YEAR = re.compile(
    rf"(?<![\d:])(?:(?P<m1>\d\d?)[-/月](?P<d1>\d\d?)(?:日|(?= \d\d?:))|(?P<d2>\d\d?)\.? (?P<m2>{_WORD}))"
    rf"|\b(?P<m3>{_WORD})\.? (?P<d3>\d\d?){_ORDINAL}(?![\d:])"
)
_ISO = re.compile(rf"{_YEAR}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+](?:0\d|1[0-4]):?\d\d)?", re.ASCII)
_EPOCH = re.compile(r"(1\d{9})(?:\d{3})?")
_OFFSET = re.compile(r"([-+−])(\d\d?):?(\d\d)?")


@cache
def _month_names(language: str) -> dict[str, int]:
    try:
        months = Locale.parse(language).months
    except (UnknownLocaleError, ValueError):
        return {}
    return {
        name.casefold().rstrip(".").split()[-1]: number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in months[context][width].items()
    }


class TimeReader:
    """Reads the times of one language and region."""

    def __init__(self, language: str | None, region: str | None) -> None:
        words = vocabulary(language)
        self._language = language or "en"
        self._day_first = region not in _MONTH_FIRST_REGIONS and (self._language != "en" or region is not None)
        self._year_first = language in {"zh", "ja", "ko", "hu"}
        self._months = {name: int(number) for name, number in meanings(words.months).items()}
        self._zones, self._units, self._days = meanings(words.zones), meanings(words.units), meanings(words.days)
        self._cues = re.compile(rf"(?P<update>{any_of(words.modified)})|{any_of(words.published)}", re.IGNORECASE)
        self._afternoon = re.compile(any_of(words.afternoon), re.IGNORECASE)
        half = any_of([*words.morning, *words.afternoon])
        self._clock = re.compile(
            rf"(?i:(?P<before>{half}) ?)?(?<![\d.])(?P<hour>[012]?\d)"
            rf"(?:(?: ?: ?|[h时時点시] ?|\.(?=\d\d(?![\d.])))(?P<minute>[0-5]\d)(?!\d)[分분]?"
            rf"(?::(?P<second>[0-5]\d)(?:\.\d+)?)?|(?= ?(?i:{half})))(?i: ?(?P<after>{half})\.?)?(?: Uhr)?"
            rf"(?:(?P<utc>Z\b)| ?\(?(?:GMT|UTC)? ?(?P<offset>(?:(?<=[TC])|(?<=[TC] ))[-+−]\d\d?(?::?\d\d)?"
            r"|\+[01]\d:?[0-5]\d(?!\d)|(?<=:\d\d:\d\d)[-−][01]\d:[0-5]\d|(?<=\.\d\d\d)[-−][01]\d:[0-5]\d"
            r"|[-−]0\d:[0-5]\d$|[-−][01]\d[0-5]\d(?!\d)|(?<=\d)[-+][01]\d$)"
            rf"|,? ?\(?(?P<zone>{any_of(self._zones)}))?"
        )
        self._ago = re.compile(any_of(words.ago), re.IGNORECASE)
        self._amount = re.compile(rf"(?<!\d)(\d{{1,3}}|\ban?\b) ?({any_of(self._units)})", re.IGNORECASE)
        self._named_day = re.compile(any_of(self._days), re.IGNORECASE)

    def read(self, text: str, now: datetime | None = None) -> list[Stamp]:
        """Every time in the text. One that is relative or has no year is read only where `now` is known."""
        text = unicodedata.normalize("NFKC", text)
        if (iso := _ISO.fullmatch(text)) and (stamp := _iso_stamp(iso[0])):
            return [stamp]
        if epoch := _EPOCH.fullmatch(text):
            moment = datetime.fromtimestamp(int(epoch[1]), UTC)
            return [Stamp(moment.date(), moment.timetz())]
        return list(self._absolute(text)) or (list(self._relative(text, now)) if now else [])

    def without_dates(self, text: str, mark: str) -> str:
        return _DATES.sub(lambda match: mark if self._day(match) else match[0], text)

    def _absolute(self, text: str) -> Iterator[Stamp]:
        found = [(match, day) for match in _DATES.finditer(text) if (day := self._day(match))]
        for place, (match, day) in enumerate(found):
            before = text[found[place - 1][0].end() if place else 0 : match.start()]
            after = text[match.end() : found[place + 1][0].start() if place + 1 < len(found) else None]
            if match["compact"]:
                after = f"{match['compact'][:2]}:{match['compact'][2:]}"
            clock = self._clock_in(after, day, reach=12)
            if clock is None and place == 0:
                clock = self._clock_in(before[-_CUE_REACH:], day, reach=_CUE_REACH)
            swappable = match["a"] and day.day <= 12 and day.day != day.month
            # Japanese puts the word for "updated" after the date.
            is_update = self.says_updated(before[-2 * _CUE_REACH :] if self._language != "ja" else before + after[:12])
            yield Stamp(day, clock, is_update, bool(swappable))

    def says_updated(self, before: str) -> bool:
        cues = list(self._cues.finditer(before))[-2:]
        # In 更新时间 and "updated date" the second word only completes the first.
        joined = len(cues) == 2 and cues[1].start() - cues[0].end() <= 1
        return bool(cues) and any(cue["update"] for cue in cues[0 if joined else -1 :])

    def _month(self, text: str) -> int:
        if text.isdecimal():
            return int(text)
        name = text.casefold()
        return self._months.get(name) or _month_names(self._language).get(name) or _month_names("en").get(name, 0)

    def _day(self, match: re.Match[str]) -> date | None:
        if match["a"]:
            first, second, year = int(match["a"]), int(match["b"]), int(match["y4"])
            if year < 100 and self._year_first:
                return _date(2000 + first, second, year)
            year += 0 if year > 99 else 2000 if year < 70 else 1900
            day_first = first > 12 or (second <= 12 and (self._day_first or match["mark"] == "."))
            return _date(year, second, first) if day_first else _date(year, first, second)
        form = next(number for number in "123567" if match[f"y{number}"])
        year = 1 if match[f"y{form}"] == "元" else int(match[f"y{form}"])
        if form == "7":
            year += _ERAS.get(match["era"], 2000 if year < 70 else _ERAS["民國"])
        return _date(year, self._month(match[f"m{form}"]), int(match[f"d{form}"]))

    def _clock_in(self, text: str, day: date, reach: int) -> time | None:
        match = self._clock.search(text[: reach + 40])
        if not match or match.start() > reach or self._cues.search(text[: match.start()]):
            return None
        hour = int(match["hour"])
        if (half := match["before"] or match["after"]) and hour <= 12:
            hour = hour % 12 + (12 if self._afternoon.fullmatch(half) else 0)
        if hour > 23:
            return None
        clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0))
        zone = "+00" if match["utc"] else match["offset"] or self._zones.get(match["zone"])
        return clock.replace(tzinfo=_zone(zone, datetime.combine(day, clock))) if zone else clock

    def _relative(self, text: str, now: datetime) -> Iterator[Stamp]:
        is_update = self.says_updated(text)
        if (amount := self._amount.search(text)) and self._ago.search(text):
            unit = self._units.get(amount[2].lower(), "days")
            moment = now - timedelta(**{unit: int(amount[1]) if amount[1].isdecimal() else 1})
            clock = None if unit in {"days", "weeks"} else moment.timetz().replace(second=0, microsecond=0)
            yield Stamp(moment.date(), clock, is_update)
        elif named := self._named_day.search(text):
            day = now.date() - timedelta(days=int(self._days.get(named[0].lower(), 0)))
            if (clock := self._clock_in(text[named.end() :], day, reach=8)) or len(text) < len(named[0]) + 12:
                yield Stamp(day, clock, is_update)
        else:
            for match in _WITHOUT_YEAR.finditer(text):
                form = next(number for number in "123" if match[f"m{number}"])
                month, number = self._month(match[f"m{form}"]), int(match[f"d{form}"])
                # Sites leave the year out of recent stories: this is the latest such day that has come.
                days = (_date(year, month, number) for year in (now.year + 1, now.year, now.year - 1))
                if past := next((each for each in days if each and each <= now.date() + timedelta(days=1)), None):
                    yield Stamp(past, self._clock_in(text[match.end() :], past, reach=8), is_update)


@lru_cache(maxsize=256)
def time_reader(language: str | None, region: str | None = None) -> TimeReader:
    return TimeReader(language, region)


def _iso_stamp(text: str) -> Stamp | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Stamp(moment.date(), moment.timetz().replace(microsecond=0))


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if FIRST_YEAR <= year <= LAST_YEAR else None
    except ValueError:
        return None


def _zone(name: str, moment: datetime) -> tzinfo | None:
    if offset := _OFFSET.fullmatch(name):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(shift if offset[1] == "+" else -shift) if shift <= timedelta(hours=14) else None
    return timezone(ZoneInfo(name).utcoffset(moment) or timedelta())

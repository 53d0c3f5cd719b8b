"""Finds calendar dates in text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from newsloom.text.languages import Vocabulary, every_language, meanings, own_terms, vocabulary

YEAR = r"(?:19|20)\d\d"
_MIN_YEAR = 1900
_MAX_YEAR = 2099
# A year of two digits is taken to be after 1970, where Unix time begins.
_CENTURY_PIVOT = 70
_MONTH_FIRST_REGIONS = {"US", "PH"}
_NUMBERED_MONTH_LANGUAGES = {"zh", "ja", "ko"}
# A shorter name, such as "out" or "ago", is an ordinary word elsewhere.
_MIN_FOREIGN_MONTH_CHARS = 4
_YEAR_FIRST_LANGUAGES = {"zh", "ja", "ko", "hu"}

# A word with its accents and vowel signs. Compiling so wide a range to ignore case would be slow.
_WORD = r"(?-i:[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff]){1,14})"
# Four months of the Levant have two words, the second with the article, as in تشرين الثاني.
_MONTH_WORDS = rf"{_WORD}(?: ال[^\W\d_]{{3,4}})?"
# The longest such word, and a separator.
_MAX_CHARS_BEFORE_DIGIT = 17
_ORDINAL = r"(?:st|nd|rd|th|er|º|°)?"

# A number that does not go on from another, as the minutes of a clock or a decimal fraction do.
_NEW_NUMBER = r"(?<!\d)(?<!\d[:.])"
# After a month's name, two digits are a year only at the text's end or before a clock.
_SHORT_YEAR = r"['’]?\d\d(?=$|,? (?:\S{1,2} )?\d\d?[:h]\d\d)"

# Each form is a pattern with the groups `year`, `month` and `day`. Where two match at one place, the earlier wins.
_FORMS = {
    # 2024-05-14, 2024年5月14日
    "year_first": (
        rf"(?<!\d)(?P<year>{YEAR}) ?[-/.•·年년] ?(?P<month>\d\d?) ?[-/.•·月월] ?(?P<day>\d\d?)"
        r"(?:(?!\d)|(?=\d\d:))(?: ?[日号일])?"
    ),
    # 14 5月, 2024 and 14 tháng 5 năm 2024. These and the next are Western themes' forms, with a numbered month.
    "day_number": (
        rf"{_NEW_NUMBER}(?P<day>\d\d?) (?:th[aá]?n?g ?|(?=\d\d? ?[月월]))(?P<month>\d\d?)"
        rf"(?: ?[月월])?(?:,| năm)? ?(?P<year>{YEAR})"
    ),
    # 5月 14, 2024
    "number_day": rf"(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)[日일]?[, ]{{1,2}}(?P<year>{YEAR})(?![\d年])",
    # 05-14 2024 16:30. Without the clock, it could be a score or a range of days.
    "year_apart": rf"{_NEW_NUMBER}(?P<month>\d\d)[-/](?P<day>\d\d) (?P<year>{YEAR})(?= \d\d?:\d\d)",
    # 14th May 2024, 14 de mayo de 2024, 14-May-24. Arabic may give a month's two names, with a slash.
    "day_word": (
        rf"(?<!\d)(?<!\d:)(?P<day>\d\d?){_ORDINAL}(?:[-./ ]{{0,3}}|, )(?:de |of )?(?P<month>{_MONTH_WORDS})"
        rf"(?: ?/ ?{_MONTH_WORDS}(?= \d))?(?:[-.,/ ]{{1,3}}|(?='))(?:del? )?(?P<year>{YEAR}|{_SHORT_YEAR})"
    ),
    # May 14, 2024 and mayo 14 de 2024. Programs print May 14 16:30:00 UTC 2024.
    "word_day": (
        rf"\b(?P<month>{_WORD})[-./ ]{{1,2}}(?P<day>\d\d?) ?{_ORDINAL}"
        rf"(?P<clock>,? \d\d?:\d\d(?::\d\d)?(?: [A-Z]{{2,4}})?(?: ?[-+]\d{{2,4}})?)?"
        rf"[-,./ ]{{1,3}}(?:del? )?(?P<year>{YEAR})"
    ),
    # 14/05/2024, 05-14-24. The numbers may stand in another order.
    "numeric": (
        rf"{_NEW_NUMBER}(?P<day>\d\d?) ?(?P<mark>[-/.]|[|•·](?=.{{1,6}}{YEAR})) ?(?P<month>\d\d?) ?(?P=mark) ?"
        rf"(?P<year>{YEAR}|\d\d(?![\d.]))"
    ),
    # 2024. május 14.
    "year_word": rf"(?<!\d)(?P<year>{YEAR})[-., ]{{1,2}}(?P<month>{_WORD})[-. ]{{1,2}}(?P<day>\d\d?)(?![\d:])",
    # 20240514, 202405141630
    "compact": rf"^(?P<year>{YEAR})(?P<month>[01]\d)(?P<day>[0-3]\d)(?:$|(?P<clock>\d{{4}})(?:\d\d)?$)",
}
_FORMS_WITHOUT_YEAR = {
    # 5月14日, 05-14 16:30
    "numeric": r"(?<![\d:])(?P<month>\d\d?)[-/月](?P<day>\d\d?)(?:日|(?= \d\d?:))",
    # 14. Mai
    "day_word": rf"(?<![\d:])(?P<day>\d\d?)\.? (?P<month>{_WORD})",
    # May 14th
    "word_day": rf"\b(?P<month>{_WORD})\.? (?P<day>\d\d?){_ORDINAL}(?![\d:])",
}
_NUMERIC_DATE = rf"(?<![\d/-])(\d\d?)([/-])(\d\d?)\2(?:{YEAR}|\d\d)(?![\d/-])"
_DIGIT = re.compile(r"\d")


class FoundDate(NamedTuple):
    """A date, and where the text has it."""

    day: date
    start: int
    end: int
    ambiguous: bool = False
    """Whether day and month could be the other way round."""
    clock_text: str | None = None
    """The time of day, where the form has that too."""


class DateReader:
    """Finds the dates of one language and region."""

    def __init__(self, language: str | None, region: str | None) -> None:
        self._language = language or "en"
        is_american = region in _MONTH_FIRST_REGIONS or (self._language == "en" and region is None)
        self._is_day_first = not is_american
        self._months = _month_numbers(vocabulary(language))
        own_months = set(meanings(own_terms(self._language, "months")).values())
        self._has_all_months = len(own_months) == 12 or self._language in _NUMBERED_MONTH_LANGUAGES

    def find(self, text: str) -> list[FoundDate]:
        """The dates that have a year, in the text's order."""
        dates = []
        position = 0
        # The forms are slow, so they are tried only near a digit.
        while digit := _DIGIT.search(text, position):
            match = _pattern(with_year=True).search(text, max(position, digit.start() - _MAX_CHARS_BEFORE_DIGIT))
            if match is None:
                break
            found = self._date_of(match)
            if found is None:
                # In "5 comments 2024-05-14", a true date begins within the false one.
                position = match.start() + 1
            else:
                dates.append(found)
                position = found.end
        return dates

    def find_without_year(self, text: str, today: date) -> Iterator[FoundDate]:
        """Sites leave the year out of recent dates, so each is the latest such day that has come in any zone."""
        for match in _pattern(with_year=False).finditer(text):
            month = self._month(_group(match, "month"))
            for year in (today.year + 1, today.year, today.year - 1):
                day = _valid_date(year, month, int(_group(match, "day")))
                if day is not None and day <= today + timedelta(days=1):
                    yield FoundDate(day, match.start(), match.end())
                    break

    def _date_of(self, match: re.Match[str]) -> FoundDate | None:
        ambiguous = False
        if match.lastgroup == "numeric":
            day = self._numeric_date(match)
            # In the languages of Europe other than English, dots always come with the day first.
            is_order_known = match["numeric_mark"] == "." and self._language not in {"en", *_YEAR_FIRST_LANGUAGES}
            ambiguous = day is not None and day.day <= 12 and day.day != day.month and not is_order_known
        elif match.lastgroup == "year_apart" and self._language not in _YEAR_FIRST_LANGUAGES:
            return None
        else:
            month, day_of_month = self._month(_group(match, "month")), int(_group(match, "day"))
            day = _valid_date(_full_year(_group(match, "year")), month, day_of_month)
        if day is None:
            return None
        digits = match["compact_clock"]
        clock_text = f"{digits[:2]}:{digits[2:]}" if digits else match["word_day_clock"]
        return FoundDate(day, match.start(), match.end(), ambiguous, clock_text)

    def _numeric_date(self, match: re.Match[str]) -> date | None:
        first, second, last = match.group("numeric_day", "numeric_month", "numeric_year")
        if len(last) == 2 and self._language in _YEAR_FIRST_LANGUAGES:
            return _valid_date(2000 + int(first), month=int(second), day=int(last))
        return self._in_usual_order(int(first), int(second), _full_year(last), match["numeric_mark"])

    def _in_usual_order(self, first: int, second: int, year: int, mark: str) -> date | None:
        # Those who put the month first do not write dots.
        prefers_day_first = self._is_day_first or mark == "."
        if first > 12 or (second <= 12 and prefers_day_first):
            return _valid_date(year, month=second, day=first)
        return _valid_date(year, month=first, day=second)

    def _month(self, text: str) -> int:
        """The month's number, or 0. The language files come first, since Babel's data is slow to load."""
        if text.isdecimal():
            return int(text)
        name = text.casefold()
        number = self._months.get(name, 0)
        if not number and not self._has_all_months:
            number = _month_names(self._language).get(name, 0)
        # A site's theme, and so its dates, may be in another language than the article.
        if not number and len(name) >= _MIN_FOREIGN_MONTH_CHARS:
            number = _months_in_files().get(name, 0)
        return number


def is_day_first_in(text: str) -> bool | None:
    """Whether the text's dates have the day first, if some such as 25/03/2024 show that and none says otherwise."""
    orders = set()
    for first, _, second in re.findall(_NUMERIC_DATE, text):
        if 1 <= min(int(first), int(second)) <= 12 < max(int(first), int(second)) <= 31:
            orders.add(int(first) > 12)
    return orders.pop() if len(orders) == 1 else None


@cache
def _pattern(*, with_year: bool) -> re.Pattern[str]:
    """All forms as one pattern. Each is a group of its own name, which also prefixes the groups within it."""
    forms = _FORMS if with_year else _FORMS_WITHOUT_YEAR
    groups = {}
    for name, form in forms.items():
        prefixed = form.replace("(?P<", f"(?P<{name}_").replace("(?P=", f"(?P={name}_")
        groups[name] = f"(?P<{name}>{prefixed})"
    # The other forms begin with a number, and need not each be tried at every letter.
    month_first = groups.pop("word_day")
    pattern = rf"(?=\d)(?<!\d)(?:{'|'.join(groups.values())})|{month_first}"
    return re.compile(pattern, re.IGNORECASE if with_year else re.NOFLAG)


def _group(match: re.Match[str], name: str) -> str:
    """A group of the form that matched."""
    return match[f"{match.lastgroup}_{name}"]


def _full_year(written: str) -> int:
    year = int(written.lstrip("'’"))
    if year < _CENTURY_PIVOT:
        return year + 2000
    return year + 1900 if year < 100 else year


def _valid_date(year: int, month: int, day: int) -> date | None:
    if not _MIN_YEAR <= year <= _MAX_YEAR:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _month_numbers(words: Vocabulary) -> dict[str, int]:
    return {name: int(number) for name, number in meanings(words.months).items()}


@cache
def _months_in_files() -> dict[str, int]:
    return _month_numbers(every_language())


@cache
def _month_names(language: str) -> dict[str, int]:
    from babel import Locale, UnknownLocaleError

    try:
        months = Locale.parse(language).months
    except (UnknownLocaleError, ValueError):
        return {}
    # Some names come with a preposition, as in "de maig".
    return {
        name.casefold().rstrip(".").split()[-1]: number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in months[context][width].items()
    }

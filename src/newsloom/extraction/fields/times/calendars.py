"""Rewrites dates of other calendars, and other digits, in the form that the date reader knows."""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from functools import cache, partial

from newsloom.text.languages import any_of, meanings, vocabulary

_ROC_OFFSET = 1911
_BUDDHIST_OFFSET = 543
# A Thai year of two digits is in this century of the Buddhist era.
_BUDDHIST_CENTURY = 2500
_MIN_BUDDHIST_YEAR = 2400
# With no era named, 24年 is 2024, and 113年 is a year of the Republic of China.
_MIN_BARE_ROC_YEAR = 70

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
# The year, the month or the day of a date such as 二〇二四年五月十四日 or 五月 14, 2024. Alone, 七月 may be a pen name.
_HAN_NUMBER = re.compile(
    r"[一二][〇○零九][〇○零一二三四五六七八九]{2}(?=年)|(?<=月)[二三]?十?[一二三四五六七八九十](?=日)"
    r"|十?[一二三四五六七八九十](?=月(?:[ ,]*\d|[一二三四五六七八九十]{1,3}日))"
)
_AFTER_ERA = r"(?P<year>\d{1,3}|元) ?(?P<mark>[年/.-]) ?(?P<month>\d\d?) ?[月/.-] ?(?P<day>\d\d?)(?!\d|\.\d)(?: ?日)?"
_YEAR_FIRST = r"(?<!\d)(?P<year>1[34]\d\d|25\d\d) ?[-/.] ?(?P<month>\d\d?) ?[-/.] ?(?P<day>\d\d?)(?!\d)"
_DAY_FIRST = r"(?<!\d)(?P<day>\d\d?) ?[-/.] ?(?P<month>\d\d?) ?[-/.] ?(?P<year>1[34]\d\d|25\d\d)(?!\d)"
# For each language, the languages whose calendars it uses, its own first.
_MONTH_LANGUAGES = {"th": ("th",), "ar": ("ar",), "ur": ("ar",), "fa": ("fa", "ar")}
# Persian is often typed with Arabic letters, and Arabic with or without the hamza.
_SAME_LETTERS = str.maketrans("يىكأإآ\u200c", "ییکااا ")


def with_ascii_digits(text: str) -> str:
    """The text with 0 to 9 in the place of Arabic, Persian, Indic and Thai digits."""
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def in_gregorian(text: str, language: str | None) -> str:
    """The text with an ISO 8601 day in the place of each date in a calendar of the language."""
    if language in {"zh", "ja"}:
        return _era_form(language).sub(partial(_from_era, language), _HAN_NUMBER.sub(_from_han_number, text))
    if language not in _MONTH_LANGUAGES:
        return text
    for code in _MONTH_LANGUAGES[language]:
        text = _named_month_form(code).sub(partial(_converted, code), text)
    for form in (_YEAR_FIRST, _DAY_FIRST):
        text = re.sub(form, partial(_converted, _MONTH_LANGUAGES[language][0]), text)
    return text


def _from_han_number(match: re.Match[str]) -> str:
    """A year is written digit by digit, and a month or a day with 十 for its tens."""
    written = match[0].replace("○", "〇")
    if "十" in written:
        tens, _, ones = written.partition("十")
        written = (tens or "一") + (ones or "〇")
    return "".join(str(int(unicodedata.numeric(char))) for char in written)


@cache
def _eras(language: str) -> dict[str, str]:
    return meanings(vocabulary(language).eras)


@cache
def _era_form(language: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?P<era>{any_of(_eras(language))}) ?|(?<![\d年.])){_AFTER_ERA}")


def _from_era(language: str, match: re.Match[str]) -> str:
    year = 1 if match["year"] == "元" else int(match["year"])
    if match["era"]:
        year += int(_eras(language)[match["era"]])
    elif language == "zh" and year >= _MIN_BARE_ROC_YEAR and (match["mark"] == "年" or match["year"][0] == "1"):
        year += _ROC_OFFSET
    elif language == "zh" and match["mark"] == "年":
        year += 2000
    else:
        return match[0]
    return f" {year}-{match['month']}-{match['day']} "


@cache
def _months(code: str) -> dict[str, int]:
    names = meanings(vocabulary(code).calendar_months)
    return {name.translate(_SAME_LETTERS): int(number) for name, number in names.items()}


@cache
def _named_month_form(code: str) -> re.Pattern[str]:
    year = r"\d{4}|\d\d(?![:.]\d)" if code == "th" else r"1[34]\d\d"
    # Between month and year may stand a word such as ماه, or the era, as in พ.ศ.
    return re.compile(rf"(?<!\d)(?P<day>\d\d?) ?(?P<month>[^\d|]{{3,24}}?)[ ,،]*(?P<year>{year})(?!\d)")


def _month_number(code: str, written: str) -> int:
    if written.isdecimal():
        return int(written)
    written = written.translate(_SAME_LETTERS)
    names = [name for name in _months(code) if name in written]
    return _months(code)[max(names, key=len)] if names else 0


def _converted(code: str, match: re.Match[str]) -> str:
    month = _month_number(code, match["month"])
    if not month:
        return match[0]
    try:
        return f" {_gregorian_day(code, int(match['year']), month, int(match['day']))} "
    except (ValueError, OverflowError):
        return match[0]


def _gregorian_day(code: str, year: int, month: int, day: int) -> date:
    """Few pages need these libraries, so they are imported here."""
    if code == "ar":
        from hijridate import Hijri

        return date(*Hijri(year, month, day).to_gregorian().datetuple())
    if code == "fa":
        from persiantools.jdatetime import JalaliDate

        converted: date = JalaliDate(year, month, day).to_gregorian()  # type: ignore[no-untyped-call]
        return converted
    if year < 100:
        year += _BUDDHIST_CENTURY
    if year >= _MIN_BUDDHIST_YEAR:
        year -= _BUDDHIST_OFFSET
    return date(year, month, day)

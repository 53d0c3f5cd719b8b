"""Reads spans of time as people type them."""

from __future__ import annotations

import re
import unicodedata
from datetime import timedelta

from newsloom.errors import InputError
from newsloom.text.languages import meanings, vocabulary

_MAX_CHARS = 100
_MAX_SECONDS = 366 * 86400
_NUMBER = r"\d{1,9}(?:[.,]\d+)?|\.\d+"
# 3.600 may be 3600 or 3.6.
_AMBIGUOUS_NUMBER = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_PART = re.compile(rf"({_NUMBER})\s*([^\W\d]+)(?:[\s,]+(?:and )?)?")
# As a spreadsheet writes it. With one colon it could be hours or minutes.
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d)")
# In a page's text these letters are too short to be taken for units, so the language files leave them out.
_SHORT_UNITS = {"s": "seconds", "w": "weeks"}


def as_seconds(text: str, *, least: float = 0) -> float:
    """Reads a number of seconds, or a span such as 10m, 1h30m, 2 days or 1小时30分."""
    seconds = _seconds_in(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    if seconds is None or not least <= seconds <= _MAX_SECONDS:
        raise InputError(
            "{text!r} is not a span of time that can be used; write seconds, or one such as 10m, 2h or 1d", text=text
        )
    return seconds


def _seconds_in(text: str) -> float | None:
    if len(text) > _MAX_CHARS:
        return None
    if re.fullmatch(_NUMBER, text):
        text += "s"
    if clock := _CLOCK.fullmatch(text):
        text = clock.expand(r"\1h\2m\3s")
    if not text or _PART.sub("", text) or _AMBIGUOUS_NUMBER.search(text):
        return None
    units = meanings(vocabulary("zh").units) | _SHORT_UNITS
    seconds = 0.0
    for number, unit in _PART.findall(text):
        if unit not in units:
            return None
        seconds += float(number.replace(",", ".")) * timedelta(**{units[unit]: 1}).total_seconds()
    return seconds

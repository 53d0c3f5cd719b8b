"""What the readers of bylines share. In their texts, `|` marks where one element ends and another begins."""

import re
import unicodedata

from newsloom.extraction.fields.times import time_reader

HAN = "\u3400-\u9fff"
HAS_HAN = re.compile(f"[{HAN}]")
_CONTACT = re.compile(r"(?<![\w.+-])[\w.+-]*@[\w.-]+|https?:[^\s|]+|www\.[^\s|]+|\d\d?[:.]\d\d[^|]{0,9}")
_MAY_BE_CONTACT = re.compile(r"[\d@]|http|www")


def plain(text: str) -> str:
    """The text without case, spacing or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()


def tidy(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\xad", "").split())


def without_times_and_contacts(text: str, language: str | None) -> str:
    return _CONTACT.sub("|", time_reader(language).without_dates(text, "|")) if _MAY_BE_CONTACT.search(text) else text


def ignoring_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)

"""The handling of text that the readers of bylines share."""

import re
import unicodedata
from functools import lru_cache

from newsloom.extraction.fields.times import time_reader

DATE_MARK = "§"
"""Can stand in a byline where its date was."""
# A mail address or handle, or a URL.
_CONTACT = r"(?<![\w.+-])[\w.+-]*@[\w.-]+|https?:[^\s|]+|www\.[^\s|]+"
# A time of day with its half of the day, its zone, and a closing word such as "hs". A name may follow it.
_CLOCK = (
    r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?: ?[AaPp]\.? ?[Mm]\b\.?| Uhr)?(?: ?\(?[A-Z]{1,3}[TBCK]\b\)?)?"
    r"(?: ?[a-zα-ωа-я]{1,5}\.?(?= ?(?:$|[|,)])))?"
)
_CONTACT_OR_CLOCK = re.compile(f"{_CONTACT}|{_CLOCK}")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MAY_HAVE_CONTACT_OR_TIME = re.compile(r"[\d@]|http|www")


@lru_cache(maxsize=64)
def plain(text: str) -> str:
    """The text without case, spacing or punctuation, for comparing. A page's few values are compared often."""
    text = unicodedata.normalize("NFKC", text).replace(" ", "")
    if not text.isalnum():
        text = _NOT_ALPHANUMERIC.sub("", text)
    return text.casefold()


def has_han(text: str) -> bool:
    """Whether the text has a Chinese character. A pattern for so wide a range is slow to compile."""
    if text.isascii() or max(text) < "\u3400":
        return False
    return any("\u3400" <= char <= "\u9fff" for char in text)


def tidy(text: str) -> str:
    """The text with single spaces, and without zero-width spaces and soft hyphens."""
    return " ".join(text.replace("\u200b", "").replace("\xad", "").split())


def without_times_and_contacts(text: str, language: str | None, date_mark: str = "") -> str:
    """The text with `|` in the place of each date, time of day, URL and mail address. A date's also gets the mark."""
    if not _MAY_HAVE_CONTACT_OR_TIME.search(text):
        return text
    text = time_reader(language).without_dates(text, f"|{date_mark}|" if date_mark else "|")
    return _CONTACT_OR_CLOCK.sub("|", text) if _MAY_HAVE_CONTACT_OR_TIME.search(text) else text


def ignoring_case(pattern: str) -> re.Pattern[str]:
    """The compiled pattern, blind to case."""
    return re.compile(pattern, re.IGNORECASE)

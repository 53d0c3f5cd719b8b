"""Tells from their URLs whether two pages are in one series, as the pages of an article or of a list are."""

from __future__ import annotations

import re
from functools import lru_cache

from newsloom.urls.keys import loose_key

_PAGE_WORD = r"(?:(?:cur|current)?_?page(?:d|_?num|_?no|_?index)?|chapter|pagina|seite|oldal|pg|pn|p|cp)"
_NUMBER_IN_QUERY = re.compile(rf"[?&]{_PAGE_WORD}=(\d{{1,4}})(?=&|$)", re.IGNORECASE)
_NUMBER_IN_PATH = re.compile(
    rf"(?:[-_/,.]{_PAGE_WORD}[-_/]?|[-_/,]|(?<=index))(\d{{1,3}})" r"(?=(?:\.[a-z]{2,5})?(?:\?|$))", re.IGNORECASE
)
_SHORT_NUMBER = re.compile(r"\d(?<!\d\d)\d{0,2}(?:[./;]\D{0,20})?(?:[?&;]|$)")
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|jsp)(?=\?|$)")


def page_step(url: str, other: str) -> int | None:
    """How many pages further `other` is than `url` in one series; None if they are no such pair."""
    own = _page_numbers(url)
    # Reading a URL is slow, and most links have no page number.
    if len(own) == 1 and not _may_have_page_number(other):
        return None
    for stem, number in _page_numbers(other).items():
        if stem in own and number != own[stem]:
            return number - own[stem]
    return None


def has_page_number(url: str) -> bool:
    """Whether the URL can be read as that of a second or later page."""
    return max(_page_numbers(url).values()) > 1


def is_later_page(url: str, first: str) -> bool:
    """Whether `url` is the URL `first` with a page number added."""
    first_stem = next(iter(_page_numbers(first)))
    return _page_numbers(url).get(first_stem, 0) > 1


def _may_have_page_number(url: str) -> bool:
    return bool(_SHORT_NUMBER.search(url) or ("?" in url and _NUMBER_IN_QUERY.search(url)))


@lru_cache(maxsize=64)
def _page_numbers(url: str) -> dict[str, int]:
    """Each way to read a URL as a stem and a page number. The first is the whole URL, as page 1."""
    key = loose_key(url)
    numbers = {_stem(key): 1}
    for pattern in (_NUMBER_IN_QUERY, _NUMBER_IN_PATH):
        if found := pattern.search(key):
            numbers.setdefault(_stem(key[: found.start()] + key[found.end() :]), int(found[1]))
    return numbers


def _stem(key: str) -> str:
    return _EXTENSION.sub("", key.replace("&", "?")).removesuffix("/index")

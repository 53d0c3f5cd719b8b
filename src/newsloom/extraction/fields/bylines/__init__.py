"""Reads writers' names and the credited outlet from a byline."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from newsloom.extraction.fields.bylines.chinese import ChineseNames
from newsloom.extraction.fields.bylines.sources import Sources
from newsloom.extraction.fields.bylines.spaced import SpacedNames
from newsloom.extraction.fields.bylines.text import HAS_HAN, plain, tidy, without_times_and_contacts
from newsloom.text.languages import every_language, vocabulary

__all__ = ["MAX_BYLINE_CHARS", "plain", "read_names", "read_source"]

MAX_BYLINE_CHARS = 200
"""A longer text is a paragraph, where only its two ends can hold a credit."""

_spaced, _chinese, _sources = cache(SpacedNames), cache(ChineseNames), cache(Sources)


@cache
def _agencies() -> frozenset[str]:
    return frozenset(map(plain, every_language().agencies))


def read_names(text: str, language: str | None, outlets: Sequence[str] = (), *, cued: bool = False) -> list[str]:
    """The writers, less roles, helpers, agencies and the given outlets. With `cued`, the text is a byline."""
    words = vocabulary(language)
    found = _names_in(f"{text[:100]}。{text[-100:]}" if len(text) > MAX_BYLINE_CHARS else text, language, cued)
    names = {key: name for name in found if (key := plain(name)) and key not in _agencies()}
    for outlet in outlets if names else ():
        # A blog is often named after its one writer, so a site's name of several plain words may be a person's.
        if plain(outlet) in names and (len(found) > 1 or " " not in outlet or _spaced(words).outlet.search(outlet)):
            del names[plain(outlet)]
    return list(names.values())


@lru_cache(maxsize=2048)
def _names_in(text: str, language: str | None, cued: bool) -> tuple[str, ...]:
    """Remembered, since learning a template tries the same lines on each of a site's pages."""
    words, is_paragraph = vocabulary(language), len(text) > MAX_BYLINE_CHARS
    text = tidy(unicodedata.normalize("NFKC", text))
    if words.surnames and HAS_HAN.search(text):
        return tuple(_chinese(words).read(text, cued=cued))
    return () if is_paragraph else tuple(_spaced(words).read(without_times_and_contacts(text, language)))


def read_source(text: str, language: str | None, *, cued: bool = False) -> str | None:
    """With `cued`, the text is known to name an outlet."""
    text = tidy(text if len(text) <= MAX_BYLINE_CHARS else f"{text[:60]}|{text[-60:]}")
    return _sources(vocabulary(language)).read(text, cued=cued)

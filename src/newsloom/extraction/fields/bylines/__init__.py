"""Reads authors' names and the credited outlet from a byline. In its text, `|` marks where an element ends."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from newsloom.extraction.fields.bylines.chinese import ChineseNameReader
from newsloom.extraction.fields.bylines.sources import SourceReader
from newsloom.extraction.fields.bylines.spaced import SpacedNameReader
from newsloom.extraction.fields.bylines.text import HAS_HAN, plain, tidy, without_times_and_contacts
from newsloom.text.languages import every_language, vocabulary

__all__ = ["MAX_BYLINE_CHARS", "plain", "read_names", "read_source"]

MAX_BYLINE_CHARS = 200
"""A longer text is a paragraph, where only its two ends can hold a credit."""
# How much of each end is read. A list of authors is longer than an outlet's name.
_NAMES_END_CHARS = 100
_SOURCE_END_CHARS = 60

# One reader for each vocabulary, since each compiles its patterns.
_spaced_reader = cache(SpacedNameReader)
_chinese_reader = cache(ChineseNameReader)
_source_reader = cache(SourceReader)


def read_names(text: str, language: str | None, site_names: Sequence[str] = (), *, cued: bool = False) -> list[str]:
    """The authors, less roles, helpers, agencies and the site itself. With `cued`, the text is known to be a byline."""
    if len(text) > MAX_BYLINE_CHARS:
        text = f"{text[:_NAMES_END_CHARS]}。{text[-_NAMES_END_CHARS:]}"
    found = _names_in(text, language, cued)
    if not found:
        return []
    names = {plain(name): name for name in found}
    for site_name in site_names:
        if plain(site_name) in names and (len(found) > 1 or not _may_be_person(site_name, language)):
            del names[plain(site_name)]
    return [name for key, name in names.items() if key and key not in _agencies()]


@lru_cache(maxsize=2048)
def read_source(text: str, language: str | None, *, cued: bool = False) -> str | None:
    """The outlet that the text credits. With `cued`, the text is known to name one."""
    if len(text) > MAX_BYLINE_CHARS:
        text = f"{text[:_SOURCE_END_CHARS]}|{text[-_SOURCE_END_CHARS:]}"
    return _source_reader(vocabulary(language)).read(tidy(text), cued=cued)


@lru_cache(maxsize=2048)
def _names_in(text: str, language: str | None, cued: bool) -> tuple[str, ...]:
    """Remembered, since a site's pages share their bylines, and learning a template tries the same lines on each."""
    words = vocabulary(language)
    is_paragraph = len(text) > MAX_BYLINE_CHARS
    text = tidy(unicodedata.normalize("NFKC", text))
    if words.surnames and HAS_HAN.search(text):
        return tuple(_chinese_reader(words).read(text, cued=cued))
    if is_paragraph:
        return ()
    return tuple(_spaced_reader(words).read(without_times_and_contacts(text, language)))


def _may_be_person(site_name: str, language: str | None) -> bool:
    """A blog is often named after its one author, so a site's name of several plain words may be a person's."""
    return " " in site_name and not _spaced_reader(vocabulary(language)).is_outlet(site_name)


@cache
def _agencies() -> frozenset[str]:
    return frozenset(map(plain, every_language().agencies))

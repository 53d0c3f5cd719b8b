"""Finds the terms of a word list in short texts.

A pattern from `any_of` finds the same. But each takes a millisecond to compile, for each language, and tries every term
at every character. Looking up a text's few words is quicker, and has nothing to compile.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from newsloom.text.languages import is_whole_word

_WORD = re.compile(r"[^\W\d_]+")


class Phrase(NamedTuple):
    """A term in lower case, and where a text has it."""

    term: str
    start: int
    end: int


class Phrases:
    """A word list. Its terms are found in any case and, in scripts that have spaces, as whole words."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[str]] = {}
        self._by_first_char: dict[str, list[str]] = {}
        for term in sorted(map(_lowered, terms), key=len, reverse=True):
            if is_whole_word(term):
                self._by_first_word.setdefault(_WORD.findall(term)[0], []).append(term)
            else:
                self._by_first_char.setdefault(term[0], []).append(term)
        self._first_words = frozenset(self._by_first_word)
        self._first_chars = frozenset(self._by_first_char)

    def find(self, text: str) -> list[Phrase]:
        """The terms in the text's order. Of two that overlap, the earlier is taken, and then the longer."""
        lowered, words = _words_in(text)
        found = []
        for word in self._first_words & words:
            found += _whole_words_in(lowered, self._by_first_word[word])
        if self._first_chars:
            for char in self._first_chars.intersection(lowered):
                found += _anywhere_in(lowered, self._by_first_char[char])
        return _without_overlaps(found) if len(found) > 1 else found


def _lowered(text: str) -> str:
    """The Turkish İ is the one letter that would become two characters, and shift all places after it."""
    return text.replace("İ", "i").lower()


@lru_cache(maxsize=16)
def _words_in(text: str) -> tuple[str, set[str]]:
    """Remembered, since one text is searched for several lists in a row."""
    lowered = _lowered(text)
    return lowered, set(_WORD.findall(lowered))


def _anywhere_in(text: str, terms: list[str]) -> list[Phrase]:
    found = []
    for term in terms:
        start = text.find(term)
        while start >= 0:
            found.append(Phrase(term, start, start + len(term)))
            start = text.find(term, start + 1)
    return found


def _whole_words_in(text: str, terms: list[str]) -> list[Phrase]:
    return [
        phrase
        for phrase in _anywhere_in(text, terms)
        if not text[phrase.start - 1 : phrase.start].isalpha() and not text[phrase.end : phrase.end + 1].isalpha()
    ]


def _without_overlaps(found: list[Phrase]) -> list[Phrase]:
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: (phrase.start, -phrase.end)):
        if not kept or phrase.start >= kept[-1].end:
            kept.append(phrase)
    return kept

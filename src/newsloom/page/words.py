"""Splits many strings into hashed words at once, with no Python work for a word or a character."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from newsloom.page.arrays import Ints, Mask, ints, prefix_sums, where

Hashes = NDArray[np.uint32]

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, kana and Han, as a character class. These scripts have no spaces, so each character is a word."""


class Char(IntEnum):
    LOWER = 0
    UPPER = 1
    DIGIT = 2
    UNSPACED = 3
    STOP = 4
    COMMA = 5
    COLON = 6
    DASH = 7
    QUOTE = 8
    BRACKET = 9
    BOILERPLATE = 10
    OTHER = 11
    SPACE = 12


_MARKS = {
    Char.STOP: ".!?。！？।؟",
    Char.COMMA: ",;，；、،",
    Char.COLON: ":：",
    Char.DASH: "-/–—／_",
    Char.QUOTE: "\"“”„«‘’'「」《》",
    Char.BRACKET: "()[]（）【】〔〕",
    Char.BOILERPLATE: "|»›>©®·•｜→▶►■□▲★@#…",
}
_LETTERS, _DIGITS, _SINGLE = 1, 2, 3
_RUN = np.array([_LETTERS, _LETTERS, _DIGITS, _SINGLE] + [0] * (len(Char) - 4), np.uint8)


def mix_hash(values: NDArray[np.integer]) -> Hashes:
    """Spreads integers evenly over 32 bits, the same on every machine."""
    mixed = values.astype(np.uint32) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    mixed *= np.uint32(0x85EBCA6B)
    mixed ^= mixed >> 13
    return mixed


@cache
def _alphabet() -> tuple[NDArray[np.uint8], Hashes]:
    """The kind and the hash of each character. Hashes ignore case, and all digits hash alike."""
    codes = np.arange(0x10000, dtype=np.uint32)
    chars = codes.view("U1")
    kinds = np.full(len(codes), Char.OTHER, np.uint8)
    kinds[np.strings.isalpha(chars)] = Char.LOWER
    kinds[0x300:0x370] = kinds[0x900:0xE00] = Char.LOWER  # accents and Indic vowel signs are parts of words
    kinds[upper := where(np.strings.isupper(chars))] = Char.UPPER
    for first, last in zip(UNSPACED[::3], UNSPACED[2::3], strict=True):
        kinds[ord(first) : ord(last) + 1] = Char.UNSPACED
    kinds[digits := np.strings.isdecimal(chars)] = Char.DIGIT
    kinds[np.strings.isspace(chars)] = Char.SPACE
    for kind, marks in _MARKS.items():
        kinds[[ord(mark) for mark in marks]] = kind
    folded = codes.copy()
    folded[upper] = [ord(chr(code).lower()[0]) for code in upper.tolist()]
    folded[digits] = ord("0")
    return kinds, np.where(kinds <= Char.UNSPACED, mix_hash(folded) | 1, 0).astype(np.uint32)


@dataclass(frozen=True)
class Words:
    codes: Hashes
    """Every character of the strings, which are joined by a space."""
    kinds: NDArray[np.uint8]
    lengths: Ints
    """Each string's length, with its joining space."""
    starts: Ints
    """Where each word begins among the characters."""
    hashes: Hashes
    offsets: Ints
    """String `i` has the words from `offsets[i]` up to `offsets[i + 1]`."""

    @cached_property
    def counts(self) -> Ints:
        """How many words each string has."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owners(self) -> Ints:
        """The string that each word is in."""
        return np.arange(len(self.lengths)).repeat(self.counts)

    @cached_property
    def pairs(self) -> Hashes:
        """A hash of each word together with the one after it."""
        joined = self.hashes * np.uint32(0x01000193)
        joined[:-1] += self.hashes[1:]
        return mix_hash(joined)

    def count_chars(self) -> Ints:
        """A row for each `Char`, a column for each string."""
        strings = len(self.lengths)
        cells = np.repeat(np.arange(0, strings * len(Char), len(Char)), self.lengths) + self.kinds
        return np.bincount(cells, minlength=strings * len(Char)).reshape(strings, len(Char)).T

    def years(self) -> Ints:
        """The words that are four digits, the first a 1 or a 2."""
        found = where(self.hashes == _four_digits())
        return found[self.codes[self.starts[found]] - ord("1") < 2]

    def first(self, width: int) -> tuple[Hashes, Mask]:
        """A row for each string with its first words, and which of the cells are filled."""
        places = self.offsets[:-1, None] + np.arange(width)
        return self.at(places), places < self.offsets[1:, None]

    def at(self, places: Ints) -> Hashes:
        """The hashes at these places; one out of range gives some word, for the caller to mask."""
        return self.hashes.take(places, mode="clip") if len(self.hashes) else np.zeros(places.shape, np.uint32)


def split_words(strings: Sequence[str], *, camel_case: bool = False) -> Words:
    kind_of, hash_of = _alphabet()
    joined = " ".join([*strings, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    places = codes.astype(np.intp)
    kinds, values = kind_of.take(places, mode="clip"), hash_of.take(places, mode="clip")
    runs = _RUN.take(kinds)
    begins = runs != 0
    begins[1:] &= (runs[1:] != runs[:-1]) | (runs[1:] == _SINGLE)
    if camel_case:
        begins[1:] |= (kinds[1:] == Char.UPPER.value) & (kinds[:-1] == Char.LOWER.value)
    starts = where(begins)
    # A word's hash sums its pairs of neighbouring characters, which needs no position within the word.
    before = np.empty_like(values)
    before[1:] = values[:-1] >> 7 | 1
    before[starts] = before[:1] = 1
    hashes = mix_hash(np.add.reduceat(values * before, starts, dtype=np.uint32))
    lengths = ints(map(len, strings)) + 1
    return Words(codes, kinds, lengths, starts, hashes, starts.searchsorted(prefix_sums(lengths)))


@cache
def _four_digits() -> int:
    return int(split_words(["2000"]).hashes[0])

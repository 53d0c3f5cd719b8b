"""Splits strings into hashed words, and counts their kinds of character."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cython
import numpy as np

from newsloom.page.alphabet import Char, folded, kind_of
from newsloom.page.arrays import Hashes, Ints, int_zeros

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    HashView = cython.typedef(cython.uint[::1])
else:
    from newsloom.page.arrays import ByteView, HashView, IntView

_LOWER = cython.declare(cython.int, Char.LOWER.value)
_UPPER = cython.declare(cython.int, Char.UPPER.value)
_DIGIT = cython.declare(cython.int, Char.DIGIT.value)
_UNSPACED = cython.declare(cython.int, Char.UNSPACED.value)
_SPACE = cython.declare(cython.int, Char.SPACE.value)
_KINDS = cython.declare(cython.int, len(Char))

_LOW_32_BITS = cython.declare(cython.uint, 0xFFFFFFFF)
# Odd multipliers from the golden ratio, MurmurHash3 and FNV. The shipped weights depend on them.
_GOLDEN = 0x9E3779B1
_MURMUR = 0x85EBCA6B
_FNV = 0x01000193

# Each character is looked up when it is first met: doing all of Unicode would delay every start.
# An entry never changes once it is written, and a hash of 0 marks one that is not written yet.
_CHAR_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
_CHAR_HASHES = np.zeros(sys.maxunicode + 1, np.uint32)


@dataclass(frozen=True)
class Words:
    """The words of several strings. A word is a run of letters, a run of digits, or one unspaced character."""

    hashes: Hashes
    initials: Hashes
    """The code point that each word begins with."""
    initial_kinds: Ints
    kinds_before: Ints
    """The kind of the character before each word."""
    offsets: Ints
    """String `i` has the words from `offsets[i]` up to `offsets[i + 1]`."""
    char_counts: Ints
    """A row for each string, a column for each `Char`."""
    last_kinds: Ints
    """The kind of each string's last character."""

    @cached_property
    def pairs(self) -> Hashes:
        """A hash of each word together with the one after it."""
        sums = self.hashes * _FNV
        sums[:-1] += self.hashes[1:]
        pairs: Hashes = _mix(sums)
        return pairs


def split(strings: list[str], camel_case: cython.bint) -> Words:
    """With `camel_case`, a capital after a small letter begins a new word."""
    max_words = sum(map(len, strings))
    sum_array = np.empty(max_words, np.uint32)
    initial_array = np.empty(max_words, np.uint32)
    initial_kind_array = np.empty(max_words, np.uint8)
    kind_before_array = np.empty(max_words, np.uint8)
    offset_array = int_zeros(len(strings) + 1)
    count_array = int_zeros(len(strings), _KINDS)
    last_kind_array = np.empty(len(strings), np.uint8)

    char_kinds: ByteView = _CHAR_KINDS.data
    char_hashes: HashView = _CHAR_HASHES.data
    sums: HashView = sum_array.data
    initials: HashView = initial_array.data
    initial_kinds: ByteView = initial_kind_array.data
    kinds_before: ByteView = kind_before_array.data
    offsets: IntView = offset_array.data
    counts: IntView = count_array.ravel().data
    last_kinds: ByteView = last_kind_array.data

    word: cython.Py_ssize_t = -1
    total: cython.uint = 0
    factor: cython.uint = 1
    for string in range(len(strings)):
        text: str = strings[string]
        row = string * _KINDS
        previous = _SPACE
        counted: cython.Py_ssize_t = 0
        for char in text:
            code: cython.Py_ssize_t = ord(char)
            value: cython.uint = char_hashes[code]
            if not value:
                char_kinds[code] = kind_of(char)
                value = _mix(ord(folded(char))) | 1
                char_hashes[code] = value
            kind: cython.int = char_kinds[code]

            # Most characters are small letters that continue a word. They are counted at the end, as the rest.
            if kind != _LOWER or previous > _UPPER:
                counts[row + kind] += 1
                counted += 1
                if kind > _UNSPACED:
                    previous = kind
                    continue
                if kind == _UPPER:
                    continues_word: cython.bint = previous == _UPPER or (previous == _LOWER and not camel_case)
                else:
                    continues_word = kind == _DIGIT and previous == _DIGIT
                if not continues_word:
                    word += 1
                    initials[word] = code
                    initial_kinds[word] = kind
                    kinds_before[word] = previous
                    total = 0
                    factor = 1
            # A word's hash sums the products of its neighbouring characters.
            total = (total + value * factor) & _LOW_32_BITS
            sums[word] = total
            factor = value >> 7 | 1
            previous = kind
        counts[row + _LOWER] += len(text) - counted
        last_kinds[string] = previous
        offsets[string + 1] = word + 1

    size = word + 1
    return Words(
        hashes=_mix(sum_array[:size].copy()),
        initials=initial_array[:size],
        initial_kinds=initial_kind_array[:size],
        kinds_before=kind_before_array[:size],
        offsets=offset_array,
        char_counts=count_array,
        last_kinds=last_kind_array,
    )


def _mix(value: Any) -> Any:
    """Spreads an integer, or in place an array of 32-bit ones, evenly over 32 bits, the same on every machine."""
    value *= _GOLDEN
    value &= _LOW_32_BITS
    value ^= value >> 15
    value *= _MURMUR
    value &= _LOW_32_BITS
    value ^= value >> 13
    return value

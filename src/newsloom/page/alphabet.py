"""What kind each character is, and the hash that words are built from. The shipped weights depend on both."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import Any

import numpy as np

from newsloom.page.arrays import Hashes, Ints

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, kana and Han, as a character class. These scripts have no spaces, so each character is a word."""


class Char(IntEnum):
    """The kinds up to `UNSPACED` make up words."""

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


_PUNCTUATION = {
    Char.STOP: ".!?。！？।؟",
    Char.COMMA: ",;，；、،",
    Char.COLON: ":：",
    Char.DASH: "-/–—／_",
    Char.QUOTE: "\"“”„«‘’'「」《》",
    Char.BRACKET: "()[]（）【】〔〕",
    Char.BOILERPLATE: "|»›>©®·•｜→▶►■□▲★@#…",
}
_KIND_OF_PUNCTUATION = {char: kind for kind, chars in _PUNCTUATION.items() for char in chars}
_UNSPACED_RANGES = re.findall("(.)-(.)", UNSPACED)


def kind_of(char: str) -> Char:
    """Beyond the basic plane are mostly emoji, which are no part of a word."""
    if char > "\uffff":
        return Char.OTHER
    if char in _KIND_OF_PUNCTUATION:
        return _KIND_OF_PUNCTUATION[char]
    if char.isspace():
        return Char.SPACE
    if char.isdecimal():
        return Char.DIGIT
    for first, last in _UNSPACED_RANGES:
        if first <= char <= last:
            return Char.UNSPACED
    if char.isupper():
        return Char.UPPER
    is_accent = "\u0300" <= char < "\u0370"
    is_indic = "\u0900" <= char < "\u0e00"  # its vowel signs are not letters to Unicode
    if char.isalpha() or is_accent or is_indic:
        return Char.LOWER
    return Char.OTHER


def hash_of(char: str) -> int:
    """A hash that ignores case, is alike for all digits, and is never 0."""
    if char.isdecimal():
        char = "0"
    elif char.isupper():
        char = char.lower()[0]
    return int(_mixed(ord(char))) | 1


def mix_hash(values: Ints) -> Hashes:
    """Spreads integers evenly over 32 bits, the same on every machine."""
    hashes: Hashes = _mixed(values.astype(np.uint32))
    return hashes


def _mixed(value: Any) -> Any:
    """Takes one integer or an array of `uint32`. The multipliers are the golden ratio's and one of MurmurHash3's."""
    value = value * 0x9E3779B1 & 0xFFFFFFFF
    value ^= value >> 15
    value = value * 0x85EBCA6B & 0xFFFFFFFF
    value ^= value >> 13
    return value

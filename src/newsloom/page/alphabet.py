"""What kind each character is, and which characters hash alike. The shipped weights depend on both."""

from __future__ import annotations

import re
from enum import IntEnum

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


def folded(char: str) -> str:
    """The character that stands for this one in hashes, which ignore case and take all digits alike."""
    if char.isdecimal():
        return "0"
    if char.isupper():
        return char.lower()[0]
    return char

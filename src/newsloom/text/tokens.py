"""Splits text into words for comparing texts. The networks and the search index have tokens of their own."""

import re

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, kana and Han, as a character class. These scripts have no spaces, so each character counts as a word."""

_WORD = re.compile(f"[{UNSPACED}]|[^\\W{UNSPACED}]+")


def words_of(text: str) -> list[str]:
    """The words in lower case, without punctuation."""
    return _WORD.findall(text.casefold())


def without_spaces(text: str) -> str:
    return "".join(text.split())

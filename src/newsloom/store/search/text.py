"""Text as search sees it: without case and accents, and with each Chinese character a word of its own."""

from __future__ import annotations

import re
import unicodedata
import zlib
from functools import lru_cache

import numpy as np

from newsloom.page.arrays import Ints

# The stored index is made of these tokens, so a change to this file must raise `indexing.INDEX_VERSION`.
SINGLE = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
"""The scripts in which each character is a token. Korean has spaces, but joins its particles to the word."""
LETTER = f"[^\\W_{SINGLE}]"
SIGNS = r"\+\+|#"
"""After a single letter these belong to the word, as in C++ and C#. After a longer word, # ends a Chinese hashtag."""
TOKEN = re.compile(f"[{SINGLE}]|[a-z](?:{SIGNS})|{LETTER}+")

_FOLDABLE = re.compile("[\u00c0-\u024f\u0370-\u04ff\u1e00-\u1fff\uff03\uff0b\uff10-\uff5a]")


def _base(char: str) -> str:
    if "\u0400" <= char <= "\u04ff":  # й is a letter of its own
        return char.lower().replace("ё", "е")
    return unicodedata.normalize("NFKD", char)[0].lower()[0].replace("ς", "σ")


def folded(text: str) -> str:
    """As long as the text itself, so that a match's place holds for both."""
    return text.lower() if text.isascii() else _FOLDABLE.sub(lambda found: _base(found[0]), text).lower()


def tokens_of(text: str) -> list[str]:
    """Folded."""
    return TOKEN.findall(folded(text))


def hashes_of(tokens: list[str]) -> Ints:
    return np.fromiter(map(zlib.crc32, map(str.encode, tokens)), np.int64, len(tokens))


@lru_cache(maxsize=1)
def hashed_tokens(body: str) -> tuple[list[str], Ints]:
    """Not to be changed: an article's fingerprints and its terms are made in a row, and share this work."""
    tokens = tokens_of(body)
    return tokens, hashes_of(tokens)

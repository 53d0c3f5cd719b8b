"""How alike two texts are, and fingerprints that find the likely pairs without comparing all."""

from __future__ import annotations

import re

import numpy as np

from newsloom.page.words import UNSPACED, mix_hash, split_words

BANDS, _ROWS = 10, 3
"""Texts that share 70% of their shingles meet in some band 98 times in 100. Stored fingerprints depend on these."""
_MIN_WORDS = 8
_READ_CHARS = 20_000
_TOKEN = re.compile(f"[{UNSPACED}]|[^\\W{UNSPACED}]+")


def bands_of(text: str) -> list[int]:
    """MinHash over runs of four words."""
    pairs = split_words([text[:_READ_CHARS]]).pairs
    if len(pairs) < _MIN_WORDS:
        return []
    shingles = pairs[:-3] * np.uint32(31) + pairs[2:-1]
    salts = mix_hash(np.arange(1, BANDS * _ROWS + 1))
    least = mix_hash(shingles ^ salts[:, None]).min(axis=1).astype(np.uint64).reshape(BANDS, _ROWS)
    return sorted(set(((least[:, 0] << 31 ^ least[:, 1] << 16 ^ least[:, 2]) >> 1).tolist()))


def similarity(one: str, other: str) -> float:
    """The share of their runs of four words that both texts have."""
    first, second = _shingles(one), _shingles(other)
    return len(first & second) / len(first | second) if first or second else float(one == other)


def containment(part: str, whole: str) -> float:
    """The share of the first text's runs of four words that the second has too."""
    own = _shingles(part)
    return len(own & _shingles(whole)) / len(own) if own else float(bool(part) and part in whole)


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = _TOKEN.findall(text[:_READ_CHARS].casefold())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))

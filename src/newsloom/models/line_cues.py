"""The hash tables of the line-role network: its cue words, such as "read more" and "photo", and its vocabulary.

Its weights hold the cue words that it was trained with, so editing a language file leaves its input alone.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from newsloom.page.arrays import Hashes
from newsloom.page.words import split_words

CUE_KINDS = (
    "captions",
    "teasers",
    "appeals",
    "networks",
    "adverts",
    "biographies",
    "notices",
    "addresses",
    "speech",
    "notes",
    "summaries",
    "attachments",
    "by",
    "helpers",
    "source",
    "months",
)
MAX_CUE_WORDS = 4
"""A longer cue is known by its first four words."""
PHRASE_MULTIPLIER = 0x01000193
"""A phrase's key is the key of the phrase that is one word shorter, times this, plus the last word's hash."""
CUE_OPENING = 1 << len(CUE_KINDS)
"""The opening words of a cue are in the table too, so that a search can stop at the first unknown phrase."""
_SLOTS_PER_KEY = 2
"""At least. A search for an absent key then reads two or three slots."""


def cue_table(terms: Mapping[str, Sequence[str]]) -> Hashes:
    """A hash table that gives each phrase a bit for each of `CUE_KINDS`."""
    kinds_by_key: dict[int, int] = {}
    for bit, kind in enumerate(CUE_KINDS):
        for term in terms[kind]:
            key = 0
            for word in split_words([term]).hashes[:MAX_CUE_WORDS].tolist():
                key = (key * PHRASE_MULTIPLIER + word) % 2**32
                kinds_by_key.setdefault(key, CUE_OPENING)
            if key:
                kinds_by_key[key] |= 1 << bit
    return hash_table(kinds_by_key)


def hash_table(values: Mapping[int, int]) -> Hashes:
    """Keys and values in turn, placed by linear probing. No value may be 0, which marks an empty slot."""
    slots = 1 << (_SLOTS_PER_KEY * len(values)).bit_length()
    table = np.zeros((slots, 2), np.uint32)
    for key, value in values.items():
        slot = key % slots
        while table[slot, 1]:
            slot = (slot + 1) % slots
        table[slot] = key, value
    return table.ravel()

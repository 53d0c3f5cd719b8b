"""The cue words that the features count, such as "by" and the names of months.

A network's weights hold the cue words that it was trained with, so editing a language file leaves its input alone.
"""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np
import orjson

from newsloom.page.arrays import Hashes
from newsloom.page.words import split_words
from newsloom.text.languages import CUES, every_language

CueWords = bytes
"""A JSON object with the terms of each of `CUE_KINDS`."""

CUE_KINDS = (*CUES, "surnames")
WORD_BUCKETS = 2**18
"""Sets of words are tables by hash. At this size, a few thousand cues give a false match for about one word in 100."""


@cache
def current_cue_words() -> CueWords:
    """The cue words of the language files as they are now."""
    known = every_language()
    # A month's name comes with its number, as in "may=5".
    terms = {kind: [term.partition("=")[0] for term in getattr(known, kind)] for kind in CUES}
    for kind in CUES:
        # Alone, the 文 that signs an article is also in any sentence. The 报 that ends an outlet's name is telling.
        if kind != "outlets":
            terms[kind] = [term for term in terms[kind] if len(term) > 1]
    terms["surnames"] = list("".join(known.surnames))
    return orjson.dumps(terms)


@lru_cache(maxsize=4)
def cue_table(cue_words: CueWords) -> Hashes:
    """A bit for each of `CUE_KINDS`, at the hash of a term's one word or of its first two words."""
    table = np.zeros(WORD_BUCKETS, np.uint32)
    terms = orjson.loads(cue_words)
    for bit, kind in enumerate(CUE_KINDS):
        words = split_words(terms[kind])
        if not len(words.hashes):
            continue
        first = words.offsets[:-1]
        is_one_word = np.diff(words.offsets) == 1
        keys = np.where(is_one_word, words.hashes.take(first, mode="clip"), words.pairs.take(first, mode="clip"))
        table[keys % WORD_BUCKETS] |= 1 << bit
    return table

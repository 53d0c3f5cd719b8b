"""The inflected forms of an English word.

They are worked out for each search. The index holds words as they are written, so it does not depend on the stemmer.
"""

from __future__ import annotations

import Stemmer

_ENDINGS = ("", "e", "y", "s", "es", "ies", "ed", "ied", "ing")
# Shorter words are mostly abbreviations, or words such as "us" and "as".
_MIN_CHARS = 3


def forms_of(word: str) -> tuple[str, ...]:
    """The word with each regular ending that keeps its stem: "votes" for "vote", but not "news" for "new"."""
    if len(word) < _MIN_CHARS or not (word.isascii() and word.isalpha()):
        return (word,)
    stem_of = Stemmer.Stemmer("english", 0).stemWord
    roots = {word.removesuffix(ending) for ending in _ENDINGS}
    roots |= {root[:-1] for root in roots if root.endswith(root[-1:] * 2)}
    candidates = {root + ending for root in roots for ending in _ENDINGS}
    # As in "stopped".
    candidates |= {root + root[-1:] + ending for root in roots for ending in ("ed", "ing")}
    stem = stem_of(word)
    return tuple(sorted(each for each in candidates if stem_of(each) == stem))

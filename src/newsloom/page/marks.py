"""Counts the telling words of a page: those that its metadata has too, and the cues of the language files."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsloom.page.arrays import Ints, where
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.page.tags import FACT, NUMBER
from newsloom.page.words import Char, Words, split_words
from newsloom.text.languages import CUES, every_language

_SET_BUCKETS = 2**18
_SET_MASK = _SET_BUCKETS - 1
_ECHOED: dict[str | None, int] = {
    Topic.TITLE.value: 1,
    Topic.AUTHOR.value: 2,
    Topic.SITE.value: 4,
    Topic.SUMMARY.value: 8,
}
ECHOES = 5
"""Words of a title, an author and the site's name; pairs of words of the summary and of a title."""
MARKS = ECHOES + len(CUES) + 3


@cache
def _cue_table() -> NDArray[np.uint16]:
    """A bit for each kind of cue, at the hash of its word or of its first two words. The last bit is for surnames."""
    table, known = np.zeros(_SET_BUCKETS, np.uint16), every_language()
    # Alone, the 文 that signs a story is also in any sentence.
    lists = [[term for term in getattr(known, cue) if len(term) > 1 or cue == "outlets"] for cue in CUES]
    for bit, terms in enumerate([*lists, list("".join(known.surnames))]):
        words = split_words(terms)
        first = words.offsets[:-1]
        keys = np.where(words.counts == 1, words.at(first), words.pairs.take(first, mode="clip"))
        table[keys & _SET_MASK] |= 1 << bit
    return table


def count_marks(graph: Graph, words: Words) -> tuple[Ints, int]:
    """For each atom, how many of its words the metadata echoes, are cues, are years, and begin a credit.

    Also gives the length of the shortest title.
    """
    elements = graph.outline.elements
    topics = np.zeros(len(words.lengths), np.uint8)
    facts = where(elements.tag == NUMBER[FACT])
    topics[elements.start[facts]] = [_ECHOED.get(elements.objects[fact].attr("id"), 0) for fact in facts.tolist()]
    singles, pairs = (words.hashes & _SET_MASK).astype(np.intp), (words.pairs & _SET_MASK).astype(np.intp)
    told = words.offsets[elements.start[facts[0]]] if len(facts) else len(singles)
    flags, echoes, cues = topics[words.owners[told:]], np.zeros(_SET_BUCKETS, np.uint8), _cue_table()
    np.bitwise_or.at(echoes, singles[told:], flags & 0b0111)
    np.bitwise_or.at(echoes, pairs[told:], flags & 0b1000 | (flags & 1) << 4)
    cued = cues.take(singles) | cues.take(pairs)
    # A credit is a cue, or an opening bracket, and then a name: "By Nell Ashcombe", 记者谭穗, （谭穗）.
    surname, capital = cued >> len(CUES) != 0, words.kinds.take(words.starts) == Char.UPPER.value
    credit = surname & (words.kinds.take(words.starts - 1) == Char.BRACKET.value)
    credit[:-2] |= (cued[:-2] & 1 != 0) & (surname[2:] | (capital[1:-1] & capital[2:]))
    bits = (echoes.take(singles) & 0b00111 | echoes.take(pairs) & 0b11000) | cued.astype(np.uint32) << ECHOES
    bits[words.years()] |= 1 << MARKS - 2
    bits[credit] |= 1 << MARKS - 1
    marked = where(bits != 0)
    which, bit = np.divmod(where(np.unpackbits(bits[marked].view(np.uint8), bitorder="little").view(bool)), 32)
    counts = np.bincount(bit * len(topics) + words.owners[marked[which]], minlength=MARKS * len(topics))
    return counts.reshape(MARKS, -1), max(1, min(words.counts[topics == 1].tolist(), default=1))

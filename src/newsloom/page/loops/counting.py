"""Counts what each atom holds: words, kinds of character, words that the metadata has too, and cues."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.page.arrays import Floats, Hashes, Ints, where
from newsloom.page.cues import CUE_KINDS, WORD_BUCKETS
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.page.tags import FACT, NUMBER, TagRole
from newsloom.page.words import Char, Words, split_words

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    HashView = cython.typedef(cython.uint[::1])
    DoubleView = cython.typedef(cython.double[::1])
    IntTable = cython.typedef(cython.Py_ssize_t[:, ::1])
    FloatTable = cython.typedef(cython.float[:, ::1])
else:
    from newsloom.page.arrays import ByteView, DoubleView, FloatTable, HashView, IntTable, IntView

_COUNTED_CHARS = list(Char)[Char.UPPER : Char.SPACE]
_CHAR_COUNTS = tuple(f"{kind.name.lower()}_chars" for kind in _COUNTED_CHARS)
_ECHO_COUNTS = ("title_words", "author_words", "site_words", "summary_pairs", "title_pairs")

TEXT_COUNTS = ("words", "length", "prose", "lines", "images", "linked", *_CHAR_COUNTS, *_ECHO_COUNTS)
"""The columns of `count_text`. An *echo* is a word, or a pair of words, that the metadata has too."""
CUE_COUNTS = (*CUE_KINDS, "years", "credit_openings")
"""The columns of `count_cues`."""

_WORDS = cython.declare(cython.int, TEXT_COUNTS.index("words"))
_LENGTH = cython.declare(cython.int, TEXT_COUNTS.index("length"))
_PROSE = cython.declare(cython.int, TEXT_COUNTS.index("prose"))
_LINES = cython.declare(cython.int, TEXT_COUNTS.index("lines"))
_IMAGES = cython.declare(cython.int, TEXT_COUNTS.index("images"))
_LINKED = cython.declare(cython.int, TEXT_COUNTS.index("linked"))
_FIRST_CHAR = cython.declare(cython.int, TEXT_COUNTS.index(_CHAR_COUNTS[0]))
_FIRST_ECHO = cython.declare(cython.int, TEXT_COUNTS.index(_ECHO_COUNTS[0]))

_ECHO_BIT = {name: 1 << place for place, name in enumerate(_ECHO_COUNTS)}
_ECHOES_OF_TOPIC: dict[str | None, int] = {
    Topic.TITLE.value: _ECHO_BIT["title_words"] | _ECHO_BIT["title_pairs"],
    Topic.AUTHOR.value: _ECHO_BIT["author_words"],
    Topic.SITE.value: _ECHO_BIT["site_words"],
    Topic.SUMMARY.value: _ECHO_BIT["summary_pairs"],
}
_PAIR_ECHOES = cython.declare(cython.uint, _ECHO_BIT["summary_pairs"] | _ECHO_BIT["title_pairs"])
_WORD_ECHOES = cython.declare(cython.uint, sum(_ECHO_BIT.values()) - _PAIR_ECHOES)
_TITLE_ECHO = cython.declare(cython.uint, _ECHO_BIT["title_words"])

_BY = cython.declare(cython.uint, 1 << CUE_COUNTS.index("by"))
_SURNAME = cython.declare(cython.uint, 1 << CUE_COUNTS.index("surnames"))
_YEAR = cython.declare(cython.uint, 1 << CUE_COUNTS.index("years"))
_CREDIT_OPENING = cython.declare(cython.uint, 1 << CUE_COUNTS.index("credit_openings"))
_FOUR_DIGITS = cython.declare(cython.uint, int(split_words(["2000"]).hashes[0]))

_BUCKET_MASK = cython.declare(cython.uint, WORD_BUCKETS - 1)
_LINK = cython.declare(cython.Py_ssize_t, TagRole.LINK.value)
_NEVER_PROSE = cython.declare(cython.Py_ssize_t, (TagRole.LINK | TagRole.FACT).value)
_UPPER = cython.declare(cython.int, Char.UPPER.value)
_UNSPACED = cython.declare(cython.int, Char.UNSPACED.value)
_BRACKET = cython.declare(cython.int, Char.BRACKET.value)

_MIN_PROSE_WORDS = cython.declare(cython.double, 9)
"""A line with fewer words outside links is more often a label or a menu item than a sentence."""
_WORDS_PER_UNSPACED_CHAR = cython.declare(cython.double, 0.6)
"""A Chinese word has one or two characters."""


def count_text(graph: Graph, words: Words) -> tuple[Floats, int]:
    """A row for each atom, with the columns of `TEXT_COUNTS`; and the words in the metadata's shortest title."""
    outline = graph.outline
    atom_line: IntView = outline.atom_line.data
    atom_roles: IntView = outline.elements.roles.take(outline.atom_element).data
    offsets: IntView = words.offsets.data
    char_counts: IntTable = words.char_counts.data
    table = np.zeros((len(atom_line), len(TEXT_COUNTS)), np.float32)
    counts: FloatTable = table.data

    line_prose: DoubleView = np.zeros(len(outline.line_bounds)).data
    for atom in range(len(atom_line)):
        word_count = offsets[atom + 1] - offsets[atom]
        length: cython.double = word_count - (1 - _WORDS_PER_UNSPACED_CHAR) * char_counts[atom, _UNSPACED]
        counts[atom, _WORDS] = word_count
        counts[atom, _LENGTH] = length
        if atom_roles[atom] & _LINK:
            counts[atom, _LINKED] = length
        if not atom_roles[atom] & _NEVER_PROSE:
            line_prose[atom_line[atom]] += length
    for atom in range(len(atom_line)):
        if line_prose[atom_line[atom]] >= _MIN_PROSE_WORDS and not atom_roles[atom] & _NEVER_PROSE:
            counts[atom, _PROSE] = counts[atom, _LENGTH]

    table[outline.line_bounds[:-1], _LINES] = 1
    table[outline.elements.start[graph.pictures], _IMAGES] = 1
    table[:, _FIRST_CHAR:_FIRST_ECHO] = words.char_counts[:, Char.UPPER : Char.SPACE]
    shortest_title = _count_echoes(graph, words, counts)
    return table, shortest_title


@cython.cfunc
def _count_echoes(graph: Graph, words: Words, counts: FloatTable) -> int:
    """Fills in the echo columns, and gives the words in the shortest title, or 1."""
    elements = graph.outline.elements
    offsets: IntView = words.offsets.data
    hashes: HashView = words.hashes.data
    pairs: HashView = words.pairs.data

    echoes: ByteView = np.zeros(WORD_BUCKETS, np.uint8).data
    title_lengths = []
    for fact in where(elements.tag == NUMBER[FACT]).tolist():
        bits: cython.uint = _ECHOES_OF_TOPIC.get(elements.objects[fact].attr("id"), 0)
        atom: cython.Py_ssize_t = elements.start.item(fact)
        for word in range(offsets[atom], offsets[atom + 1]):
            echoes[hashes[word] & _BUCKET_MASK] |= bits & _WORD_ECHOES
            echoes[pairs[word] & _BUCKET_MASK] |= bits & _PAIR_ECHOES
        if bits & _TITLE_ECHO:
            title_lengths.append(offsets[atom + 1] - offsets[atom])

    for atom in range(len(offsets) - 1):
        for word in range(offsets[atom], offsets[atom + 1]):
            bits = echoes[hashes[word] & _BUCKET_MASK] & _WORD_ECHOES
            bits |= echoes[pairs[word] & _BUCKET_MASK] & _PAIR_ECHOES
            if bits:
                _count_bits(counts, atom, _FIRST_ECHO, bits)
    return max(1, min(title_lengths, default=1))


def count_cues(words: Words, cue_table: Hashes) -> Floats:
    """A row for each atom, with the columns of `CUE_COUNTS`."""
    offsets: IntView = words.offsets.data
    hashes: HashView = words.hashes.data
    initials: HashView = words.initials.data
    initial_kinds: ByteView = words.initial_kinds.data
    kinds_before: ByteView = words.kinds_before.data
    pairs: HashView = words.pairs.data
    cues_by_hash: HashView = cue_table.data
    cues: HashView = np.empty(len(hashes), np.uint32).data
    for word in range(len(hashes)):
        cues[word] = cues_by_hash[hashes[word] & _BUCKET_MASK] | cues_by_hash[pairs[word] & _BUCKET_MASK]
    table = np.zeros((len(offsets) - 1, len(CUE_COUNTS)), np.float32)
    counts: FloatTable = table.data

    for atom in range(len(offsets) - 1):
        for word in range(offsets[atom], offsets[atom + 1]):
            bits: cython.uint = cues[word]
            if hashes[word] == _FOUR_DIGITS and ord("1") <= initials[word] <= ord("2"):
                bits |= _YEAR
            if not bits:
                continue
            # A credit is a cue, or an opening bracket, and then a name: "By Nell Ashcombe", 记者谭穗, （谭穗）.
            if bits & _SURNAME and kinds_before[word] == _BRACKET:
                bits |= _CREDIT_OPENING
            if bits & _BY and word + 2 < len(cues):
                two_capitals: cython.bint = initial_kinds[word + 1] == _UPPER and initial_kinds[word + 2] == _UPPER
                if two_capitals or cues[word + 2] & _SURNAME:
                    bits |= _CREDIT_OPENING
            _count_bits(counts, atom, 0, bits)
    return table


def nodes_with_cue(graph: Graph, words: Words, node_array: Ints, cue_table: Hashes, kind: str) -> list[int]:
    """Those of these nodes that have a cue of this kind."""
    nodes: IntView = node_array.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    offsets: IntView = words.offsets.data
    hashes: HashView = words.hashes.data
    pairs: HashView = words.pairs.data
    cues_by_hash: HashView = cue_table.data
    bit: cython.uint = 1 << CUE_KINDS.index(kind)
    found = []
    for place in range(len(nodes)):
        node = nodes[place]
        for word in range(offsets[start[node]], offsets[end[node]]):
            if (cues_by_hash[hashes[word] & _BUCKET_MASK] | cues_by_hash[pairs[word] & _BUCKET_MASK]) & bit:
                found.append(node)
                break
    return found


@cython.cfunc
@cython.inline
def _count_bits(counts: FloatTable, atom: cython.Py_ssize_t, column: cython.int, bits: cython.uint) -> None:
    """Adds 1 for each bit that is set. The lowest bit stands for `column`."""
    while bits:
        if bits & 1:
            counts[atom, column] += 1
        bits >>= 1
        column += 1

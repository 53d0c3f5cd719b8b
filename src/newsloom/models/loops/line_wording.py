"""Reads the wording of lines: their shape, their cue words and their tokens."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.models.line_cues import CUE_KINDS, MAX_CUE_WORDS, PHRASE_MULTIPLIER
from newsloom.models.line_inputs import Bags, TextInputs
from newsloom.page.arrays import Floats, Hashes, Ints, int_zeros, run_sums, where
from newsloom.page.graph import Graph
from newsloom.page.loops.columns import Columns
from newsloom.page.words import Char, Words

if cython.compiled:
    from cython.cimports.libc.math import log, sqrt

    ByteView = cython.typedef(cython.uchar[::1])
    FloatTable = cython.typedef(cython.float[:, ::1])
    FloatView = cython.typedef(cython.float[::1])
    HashView = cython.typedef(cython.uint[::1])
    IntTable = cython.typedef(cython.Py_ssize_t[:, ::1])
    IntView = cython.typedef(cython.Py_ssize_t[::1])
else:
    from math import log, sqrt

    from newsloom.page.arrays import ByteView, FloatTable, FloatView, HashView, IntTable, IntView

# A line shows its role at its ends, and reading all of each paragraph would double the time.
_OPENING_CHARS = cython.declare(cython.int, 120)
_CLOSING_CHARS = cython.declare(cython.int, 50)
_MAX_LABEL_CHARS = cython.declare(cython.int, 24)
"""A label, such as "Read more:", has its colon within this many characters."""

_LOW_32_BITS = cython.declare(cython.uint, 0xFFFFFFFF)
_PHRASE_MULTIPLIER = cython.declare(cython.uint, PHRASE_MULTIPLIER)
_MAX_CUE_WORDS = cython.declare(cython.int, MAX_CUE_WORDS)
_CUE_KINDS = cython.declare(cython.int, len(CUE_KINDS))
_CUE_NAMES = [f"{place}_cue_of_{kind}" for place in ("has", "opens_with", "closes_with") for kind in CUE_KINDS]
_CHAR_KINDS = cython.declare(cython.int, Char.SPACE.value)
_CHAR_NAMES = [f"{place}_{kind.name}" for place in ("has", "opens_with", "closes_with") for kind in list(Char)[:-1]]
_UPPER = cython.declare(cython.int, Char.UPPER.value)
_STOP = cython.declare(cython.int, Char.STOP.value)
_SPACE = cython.declare(cython.int, Char.SPACE.value)

# Added to a word's hash, a salt keeps it apart from the same word in another place.
_OPENING_SALT = cython.declare(cython.uint, 1)
_CLOSING_SALT = cython.declare(cython.uint, 2)
_END_TOKENS = 4


def line_texts(graph: Graph, node_array: Ints) -> list[str]:
    """The text of each of these lines, without its middle if it is long."""
    atom_text: list[str] = graph.outline.atom_text
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    nodes: IntView = node_array.data
    texts: list[str] = []
    for row in range(len(nodes)):
        first = start[nodes[row]]
        after = end[nodes[row]]
        text: str = atom_text[first]
        if after > first + 1:
            text = " ".join(atom_text[first:after]).strip()
        texts.append(shortened(text))
    return texts


def shortened(text: str) -> str:
    """The part of a text that the network reads."""
    if len(text) > _OPENING_CHARS + _CLOSING_CHARS:
        return text[:_OPENING_CHARS] + " " + text[len(text) - _CLOSING_CHARS :]
    return text


def text_inputs(texts: list[str], words: Words, cues: Hashes) -> TextInputs:
    """`words` are those of `texts`, and `cues` is a table from `cue_table`."""
    columns = Columns(len(texts))
    _add_shape(columns, texts, words)
    columns.extend(_CHAR_NAMES, _char_features(texts, words))
    columns.extend(_CUE_NAMES, _cue_features(words, cues))
    return TextInputs(columns.table(), _bags(words))


def _add_shape(columns: Columns, texts: list[str], words: Words) -> None:
    log_words: FloatView = columns.add("words")
    is_phrase: FloatView = columns.add("has_under_4_words")
    capitalised: FloatView = columns.add("capitalised_share")
    opens_with_name: FloatView = columns.add("opens_with_two_capitals")
    has_label: FloatView = columns.add("opens_with_label")
    asks: FloatView = columns.add("asks")
    exclaims: FloatView = columns.add("exclaims")
    trails_off: FloatView = columns.add("trails_off")
    has_copyright_sign: FloatView = columns.add("has_copyright_sign")
    has_at_sign: FloatView = columns.add("has_at_sign")

    offsets: IntView = words.offsets.data
    initial_kinds: ByteView = words.initial_kinds.data
    for row in range(len(texts)):
        text: str = texts[row]
        first = offsets[row]
        count = offsets[row + 1] - first
        log_words[row] = 0.4 * log(1 + count)
        is_phrase[row] = count < 4
        for word in range(first, first + count):
            if initial_kinds[word] == _UPPER:
                capitalised[row] += 1.0 / count
        opens_with_name[row] = count > 1 and initial_kinds[first] == _UPPER and initial_kinds[first + 1] == _UPPER
        has_label[row] = text.find(":", 0, _MAX_LABEL_CHARS) > 0 or text.find("：", 0, _MAX_LABEL_CHARS // 2) > 0
        asks[row] = text.endswith(("?", "？"))
        exclaims[row] = text.endswith(("!", "！"))
        trails_off[row] = text.endswith(("...", "…", "…]"))
        has_copyright_sign[row] = "©" in text
        has_at_sign[row] = "@" in text


def _char_features(texts: list[str], words: Words) -> Floats:
    """How much of each kind of character a line has, and the kinds of its first and its last."""
    offsets: IntView = words.offsets.data
    counts: IntTable = words.char_counts.data
    initial_kinds: ByteView = words.initial_kinds.data
    kinds_before: ByteView = words.kinds_before.data
    last_kinds: ByteView = words.last_kinds.data
    feature_array = np.zeros((len(texts), len(_CHAR_NAMES)), np.float32)
    features: FloatTable = feature_array.data
    for row in range(len(texts)):
        chars: cython.double = len(texts[row]) + 1
        for kind in range(_STOP):
            features[row, kind] = counts[row, kind] / chars
        for kind in range(_STOP, _CHAR_KINDS):
            features[row, kind] = min(counts[row, kind], 4) * 0.35
        if offsets[row] < offsets[row + 1]:
            opening = kinds_before[offsets[row]]
            if opening == _SPACE:
                opening = initial_kinds[offsets[row]]
            features[row, _CHAR_KINDS + opening] = 1
        if last_kinds[row] != _SPACE:
            features[row, 2 * _CHAR_KINDS + last_kinds[row]] = 1
    return feature_array


def _cue_features(words: Words, cue_array: Hashes) -> Floats:
    """How many cues of each kind a line has, and whether one is among its first two words, or its last two."""
    cues: HashView = cue_array.data
    hashes: HashView = words.hashes.data
    offsets: IntView = words.offsets.data
    feature_array = np.zeros((len(offsets) - 1, len(_CUE_NAMES)), np.float32)
    features: FloatTable = feature_array.data
    for row in range(len(offsets) - 1):
        first = offsets[row]
        after = offsets[row + 1]
        # A cue says less in a long paragraph than in a short line.
        weight: cython.double = min(1, 4 / sqrt(after - first + 1))
        for word in range(first, after):
            key: cython.uint = 0
            for last in range(word, min(after, word + _MAX_CUE_WORDS)):
                key = (key * _PHRASE_MULTIPLIER + hashes[last]) & _LOW_32_BITS
                kinds = _look_up(cues, key)
                if not kinds:
                    break
                for kind in range(_CUE_KINDS):
                    if not kinds >> kind & 1:
                        continue
                    features[row, kind] = min(features[row, kind] + weight, 3)
                    if word <= first + 1:
                        features[row, _CUE_KINDS + kind] = 1
                    if last >= after - 2:
                        features[row, 2 * _CUE_KINDS + kind] = 1
    return feature_array


def _bags(words: Words) -> Bags:
    """Each line's words and pairs of words, and once more its first and its last of both."""
    hashes: HashView = words.hashes.data
    pairs: HashView = words.pairs.data
    word_offsets: IntView = words.offsets.data
    rows = len(word_offsets) - 1
    token_array = np.empty(2 * len(hashes) + _END_TOKENS * rows, np.uint32)
    weight_array = np.ones(len(token_array), np.float32)
    offset_array = int_zeros(rows + 1)
    tokens: HashView = token_array.data
    weights: FloatView = weight_array.data
    offsets: IntView = offset_array.data
    filled: cython.Py_ssize_t = 0
    for row in range(rows):
        first = word_offsets[row]
        after = word_offsets[row + 1]
        for word in range(first, after):
            tokens[filled] = hashes[word]
            filled += 1
            if word + 1 < after:
                tokens[filled] = pairs[word]
                filled += 1
        weight: cython.double = 1.5 / sqrt(after - first + 4)
        for token in range(offsets[row], filled):
            weights[token] = weight
        if first < after:
            tokens[filled] = hashes[first] ^ _OPENING_SALT
            tokens[filled + 1] = hashes[after - 1] ^ _CLOSING_SALT
            filled += 2
        if first + 1 < after:
            tokens[filled] = pairs[first] ^ _OPENING_SALT
            tokens[filled + 1] = pairs[after - 2] ^ _CLOSING_SALT
            filled += 2
        offsets[row + 1] = filled
    return Bags(token_array[:filled], weight_array[:filled], offset_array)


def token_rows(token_array: Hashes, vocabulary: Hashes) -> Ints:
    """Each token's row by the vocabulary, which is a table from `hash_table`; 0 for an unknown token."""
    tokens: HashView = token_array.data
    table: HashView = vocabulary.data
    row_array = int_zeros(len(tokens))
    rows: IntView = row_array.data
    for place in range(len(tokens)):
        rows[place] = _look_up(table, tokens[place])
    return row_array


def embed_bags(bags: Bags, vocabulary: Hashes, embeddings: Floats) -> Floats:
    """For each line, the weighted sum of the embeddings of its known tokens."""
    rows = token_rows(bags.tokens, vocabulary)
    known = where(rows != 0)
    weighted = embeddings.take(rows.take(known), axis=0)
    weighted *= bags.weights.take(known)[:, None]
    return run_sums(weighted, known.searchsorted(bags.offsets))


@cython.cfunc
@cython.inline
def _look_up(table: HashView, key: cython.uint) -> cython.uint:
    mask: cython.Py_ssize_t = len(table) // 2 - 1
    slot: cython.Py_ssize_t = key & mask
    while table[2 * slot + 1] and table[2 * slot] != key:
        slot = (slot + 1) & mask
    value: cython.uint = table[2 * slot + 1]
    return value

"""What each node holds, from the running totals of what the atoms hold."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.page.arrays import Floats, Ints
from newsloom.page.graph import Graph
from newsloom.page.loops.columns import LOG_SCALE, log_counts
from newsloom.page.loops.counting import CUE_COUNTS, TEXT_COUNTS

if cython.compiled:
    from cython.cimports.libc.math import log

    IntView = cython.typedef(cython.Py_ssize_t[::1])
    FloatView = cython.typedef(cython.float[::1])
    FloatTable = cython.typedef(cython.float[:, ::1])
else:
    from math import log

    from newsloom.page.arrays import FloatTable, FloatView, IntView

_WORDS = cython.declare(cython.int, TEXT_COUNTS.index("words"))
_FIRST_PER_WORD = cython.declare(cython.int, TEXT_COUNTS.index("linked"))
"""The counts from this one on are also given for each word of the node."""
_MAX_PER_WORD = cython.declare(cython.double, 2)
"""A row of punctuation has hardly a word, and would dwarf every other feature."""

COUNT_FEATURES = (
    *[f"count_of_{name}" for name in TEXT_COUNTS],
    *[f"count_of_cue_{name}" for name in CUE_COUNTS],
    *[f"{name}_per_word" for name in TEXT_COUNTS[_FIRST_PER_WORD:]],
)
"""The columns of `count_features`."""

_LOG_SCALE = cython.declare(cython.double, LOG_SCALE)
_SMALL_LOGS = log_counts(np.arange(256, dtype=np.float32))
"""Nearly all counts are small whole numbers, whose logarithms are looked up."""


def running_totals(atom_counts: Floats) -> Floats:
    """Row `i` sums the atoms before atom `i`, and one more row sums them all."""
    width: cython.Py_ssize_t = atom_counts.shape[1]
    table = np.zeros((len(atom_counts) + 1, width), np.float32)
    counts: FloatView = atom_counts.ravel().data
    totals: FloatView = table.ravel().data
    for place in range(len(counts)):
        totals[place + width] = totals[place] + counts[place]
    return table


def in_nodes(graph: Graph, total_array: Floats, columns: list[int]) -> Floats:
    """A row for each of these columns of the totals, with each node's count."""
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    totals: FloatTable = total_array.data
    count_array = np.empty((len(columns), len(start)), np.float32)
    counts: FloatTable = count_array.data
    for row in range(len(columns)):
        column: cython.Py_ssize_t = columns[row]
        for node in range(len(start)):
            counts[row, node] = totals[end[node], column] - totals[start[node], column]
    return count_array


def per_word(counts: Floats, words: Floats) -> Floats:
    """The counts for each word of their node."""
    shares: Floats = np.minimum(counts / np.maximum(words, 1), _MAX_PER_WORD)
    return shares


def count_features(graph: Graph, node_array: Ints, text_array: Floats, cue_array: Floats) -> Floats:
    """A row for each of these nodes, from the running totals of `TEXT_COUNTS` and of `CUE_COUNTS`."""
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    nodes: IntView = node_array.data
    text_totals: FloatTable = text_array.data
    cue_totals: FloatTable = cue_array.data
    small_logs: FloatView = _SMALL_LOGS.data
    text_columns: cython.Py_ssize_t = len(TEXT_COUNTS)
    cue_columns: cython.Py_ssize_t = len(CUE_COUNTS)
    per_word_shift = text_columns + cue_columns - _FIRST_PER_WORD
    feature_array = np.zeros((len(nodes), len(COUNT_FEATURES)), np.float32)
    features: FloatTable = feature_array.data

    count: cython.double
    for row in range(len(nodes)):
        first = start[nodes[row]]
        after = end[nodes[row]]
        words: cython.double = max(text_totals[after, _WORDS] - text_totals[first, _WORDS], 1)
        for column in range(text_columns):
            count = text_totals[after, column] - text_totals[first, column]
            features[row, column] = _log_count(count, small_logs)
            if column >= _FIRST_PER_WORD:
                features[row, per_word_shift + column] = min(count / words, _MAX_PER_WORD)
        for column in range(cue_columns):
            count = cue_totals[after, column] - cue_totals[first, column]
            features[row, text_columns + column] = _log_count(count, small_logs)
    return feature_array


@cython.cfunc
@cython.inline
def _log_count(count: cython.double, small_logs: FloatView) -> cython.double:
    whole = cython.cast(cython.Py_ssize_t, count)
    if whole == count and whole < len(small_logs):
        looked_up: cython.double = small_logs[whole]
        return looked_up
    return log(1 + count) * _LOG_SCALE

"""Finds features in the vocabularies of the noise classifier. These are large, so each read of one is slow."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.page.arrays import Hashes, Ints, int_zeros, where

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    HashView = cython.typedef(cython.uint[::1])
    RowView = cython.typedef(cython.ushort[::1])
    TokenTable = cython.typedef(cython.int[:, ::1])
else:
    from newsloom.page.arrays import ByteView, HashView, IntView, RowView, TokenTable

_GUESSES = cython.declare(cython.int, 3)
"""Among 200,000 hashes, the first guess is off by about 200 places, the second by 12 and the third by 3."""
_MAX_ROWS = 2**16


def known_rows(vocabulary: Hashes, feature_array: Hashes) -> Ints:
    """The places in the sorted vocabulary of those features that it has.

    Hashes are spread evenly, so interpolation finds one in far fewer reads than bisection.
    """
    known: HashView = vocabulary.data
    features: HashView = feature_array.data
    row_array = int_zeros(len(features))
    rows: IntView = row_array.data
    last: cython.Py_ssize_t = len(known) - 1
    if last < 0:
        return row_array[:0]
    places_per_hash: cython.double = len(known) / 2.0**32
    count: cython.Py_ssize_t = 0
    for index in range(len(features)):
        feature = features[index]
        place: cython.Py_ssize_t = 0
        for _ in range(_GUESSES):
            distance: cython.double = cython.cast(cython.double, feature) - known[place]
            place = min(max(place + cython.cast(cython.Py_ssize_t, distance * places_per_hash), 0), last)
        while place < last and known[place] < feature:
            place += 1
        while place > 0 and known[place] > feature:
            place -= 1
        if known[place] == feature:
            rows[count] = place
            count += 1
    return row_array[:count]


def markup_rows(vocabulary: Ints, token_array: Ints) -> Ints:
    """The distinct rows of the nodes' tokens that were learned. The vocabulary has each token's row, or 0."""
    row_of: RowView = vocabulary.data
    tokens: TokenTable = token_array.data
    present_array = np.zeros(_MAX_ROWS, np.uint8)
    is_present: ByteView = present_array.data
    slots: cython.Py_ssize_t = token_array.shape[1]
    for node in range(len(token_array)):
        for slot in range(slots):
            is_present[row_of[tokens[node, slot]]] = True
    is_present[0] = False
    return where(present_array.view(bool))

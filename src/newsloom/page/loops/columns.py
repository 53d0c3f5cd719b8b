"""Named features, gathered into the table that a network reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from newsloom.page.arrays import Floats, Ints

if cython.compiled:
    FloatView = cython.typedef(cython.float[::1])
else:
    from newsloom.page.arrays import FloatView

LOG_SCALE = 0.4
"""Counts go in as logarithms. This brings those of a page, up to about 10, near the range of the other features."""

_COLUMNS_PER_CHUNK = cython.declare(cython.Py_ssize_t, 40)
"""Features that are added singly are cut from arrays with room for this many, since each allocation takes time."""


@cython.final
@cython.cclass
class Columns:
    """A row for each node or URL, and a column for each feature, in the order in which they were added.

    The weights know a feature by its place, so any change of that order needs a new `FEATURE_VERSION`.
    """

    _names: list[str]
    _size: cython.Py_ssize_t
    _rows: Ints | None
    _blocks: list[Floats]
    _open_blocks: list[Floats]
    """Runs of single features that loops may still be filling, a row for each feature."""
    _chunk: Floats
    _chunk_view: FloatView
    _run_start: cython.Py_ssize_t
    _used: cython.Py_ssize_t

    def __init__(self, size: int, rows: Ints | None = None) -> None:
        """With `rows`, the table has only those of the `size` rows."""
        self._names = []
        self._size = size
        self._rows = rows
        self._blocks = []
        self._open_blocks = []
        self._run_start = _COLUMNS_PER_CHUNK
        self._used = _COLUMNS_PER_CHUNK

    @property
    def names(self) -> list[str]:
        return self._names

    def add(self, name: str) -> FloatView:
        """Adds a feature that is zero everywhere, and gives the view through which a loop fills all `size` rows."""
        if self._used == _COLUMNS_PER_CHUNK:
            self._end_run()
            self._chunk = np.zeros((_COLUMNS_PER_CHUNK, self._size), np.float32)
            self._chunk_view = self._chunk.ravel().data
            self._run_start = 0
            self._used = 0
        start = self._used * self._size
        self._used += 1
        self._names.append(name)
        return self._chunk_view[start : start + self._size]

    def extend(self, names: Iterable[str], block: NDArray[Any]) -> None:
        """Adds finished features, with only the table's rows. The single ones added before must be filled by now."""
        self._close_blocks()
        self._names.extend(names)
        self._blocks.append(block)

    def table(self) -> Floats:
        """All the features side by side."""
        self._close_blocks()
        return np.concatenate(self._blocks, axis=1, dtype=np.float32)

    @cython.cfunc
    def _end_run(self) -> None:
        if self._run_start < self._used:
            self._open_blocks.append(self._chunk[self._run_start : self._used])
            self._run_start = self._used

    @cython.cfunc
    def _close_blocks(self) -> None:
        self._end_run()
        for block in self._open_blocks:
            if self._rows is None:
                self._blocks.append(block.T)
            else:
                self._blocks.append(block.take(self._rows, axis=1).T)
        self._open_blocks = []


def log_counts(counts: Floats) -> Floats:
    """Counts as features."""
    # `np.log1p` takes three times as long, and its precision near zero is of no use for counts.
    logs: Floats = np.log(counts + 1, dtype=np.float32)
    logs *= LOG_SCALE
    return logs

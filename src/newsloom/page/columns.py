"""Named features, gathered into the table that a network reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.page.arrays import Floats, FloatView, Ints

LOG_SCALE = 0.4
"""Counts go in as logarithms. This brings those of a page, up to about 10, near the range of the other features."""

_COLUMNS_PER_CHUNK = 16
"""Features that are added singly are cut from arrays with room for this many, since each allocation takes time."""


class Columns:
    """A row for each node or URL, and a column for each feature, in the order in which they were added.

    The weights know a feature by its place, so any change of that order needs a new `FEATURE_VERSION`.
    """

    def __init__(self, size: int, rows: Ints | None = None) -> None:
        """With `rows`, the table has only those of the `size` rows."""
        self.names: list[str] = []
        self._size = size
        self._rows = rows
        self._blocks: list[Floats] = []
        self._chunks: list[Floats] = []
        self._chunk_view: FloatView
        self._single_count = 0

    def add(self, name: str) -> FloatView:
        """Adds a feature that is zero everywhere, and gives the view through which a loop fills all `size` rows."""
        start = self._single_count % _COLUMNS_PER_CHUNK * self._size
        if not start:
            self._chunks.append(np.zeros(_COLUMNS_PER_CHUNK * self._size, np.float32))
            self._chunk_view = self._chunks[-1].data
        self._single_count += 1
        self.names.append(name)
        return self._chunk_view[start : start + self._size]

    def extend(self, names: Iterable[str], block: NDArray[Any]) -> None:
        """Adds finished features, with only the table's rows. The single ones added before must be filled by now."""
        self._close_block()
        self.names.extend(names)
        self._blocks.append(block)

    def table(self) -> Floats:
        """All the features side by side."""
        self._close_block()
        return np.concatenate(self._blocks, axis=1, dtype=np.float32)

    def _close_block(self) -> None:
        for chunk in self._chunks:
            used = min(self._single_count, _COLUMNS_PER_CHUNK)
            self._single_count -= used
            block = chunk.reshape(_COLUMNS_PER_CHUNK, self._size)[:used]
            if self._rows is not None:
                block = block.take(self._rows, axis=1)
            self._blocks.append(block.T)
        self._chunks = []


def log_counts(counts: Floats) -> Floats:
    """Counts as features."""
    # `np.log1p` takes three times as long, and its precision near zero is of no use for counts.
    logs: Floats = np.log(counts + 1, dtype=np.float32)
    logs *= LOG_SCALE
    return logs

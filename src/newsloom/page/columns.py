"""Named features, gathered into the table that a network reads."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from newsloom.page.arrays import Floats, FloatView

LOG_SCALE = 0.4
"""Counts go in as logarithms. This brings those of a page, up to about 10, near the range of the other features."""


class Columns:
    """A row for each node or URL, and a column for each feature, in the order in which they were added.

    The weights know a feature by its place, so any change of that order needs a new `FEATURE_VERSION`.
    """

    def __init__(self, size: int) -> None:
        self.names: list[str] = []
        self._size = size
        self._blocks: list[Floats] = []
        self._loose: list[Floats] = []

    def add(self, name: str) -> FloatView:
        """Adds a feature that is zero everywhere, and gives the view through which a loop fills it."""
        column = np.zeros(self._size, np.float32)
        self.names.append(name)
        self._loose.append(column)
        return column.data

    def extend(self, names: Iterable[str], block: Floats) -> None:
        """Adds several finished features. The single ones added before must be filled by now."""
        self._close_block()
        self.names.extend(names)
        self._blocks.append(block)

    def table(self) -> Floats:
        """All the features side by side."""
        self._close_block()
        return np.concatenate(self._blocks, axis=1, dtype=np.float32)

    def _close_block(self) -> None:
        if self._loose:
            self._blocks.append(np.array(self._loose).T)
            self._loose = []


def log_counts(counts: Floats) -> Floats:
    """Counts as features."""
    # `np.log1p` takes three times as long, and its precision near zero is of no use for counts.
    logs: Floats = np.log(counts + 1, dtype=np.float32)
    logs *= LOG_SCALE
    return logs

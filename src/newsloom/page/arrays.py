"""Array types, and the column operations that several parts of the page graph use."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint32]
Key = TypeVar("Key", bound=Hashable)

# What the loops' view types are to Python and to type checkers: memory views of contiguous arrays.
IntView: TypeAlias = "memoryview[Any]"  # intp
ByteView: TypeAlias = "memoryview[Any]"  # uint8
HashView: TypeAlias = "memoryview[Any]"  # uint32
FloatView: TypeAlias = "memoryview[Any]"  # float32
DoubleView: TypeAlias = "memoryview[Any]"  # float64
IntTable: TypeAlias = "memoryview[Any]"  # intp, in two dimensions
FloatTable: TypeAlias = "memoryview[Any]"  # float32, in two dimensions
TokenTable: TypeAlias = "memoryview[Any]"  # int32, in two dimensions


def int_zeros(*shape: int) -> Ints:
    """An array of zeros, of the type that indexes others."""
    return np.zeros(shape, np.intp)


def ints(values: Iterable[object]) -> Ints:
    """The values as an array of the type that indexes others."""
    return np.fromiter(values, np.intp)


def prefix_sums(values: NDArray[Any]) -> NDArray[Any]:
    """Prefix sums along the last axis, so that `total[end] - total[start]` sums any span."""
    kind = values.dtype if values.dtype.kind == "f" else np.intp
    total = np.zeros((*values.shape[:-1], values.shape[-1] + 1), kind)
    total[..., 1:] = values
    return np.add.accumulate(total, -1, out=total)


def run_sums(rows: Floats, bounds: Ints) -> Floats:
    """The sum of the rows from each bound up to the next. The last bound is the number of rows."""
    sums = np.zeros((len(bounds) - 1, rows.shape[1]), np.float32)
    filled = where(bounds[:-1] < bounds[1:])
    if len(filled):
        sums[filled] = np.add.reduceat(rows, bounds.take(filled))
    return sums


def distinct(values: Sequence[Key]) -> tuple[list[Key], Ints]:
    """The distinct values in their order, and for each value its place among them."""
    first: dict[Key, int] = {}
    firsts = ints(map(first.setdefault, values, count()))
    return list(first), (firsts == np.arange(len(firsts))).cumsum()[firsts] - 1


def sorted_set(values: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, in a fraction of its time."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def groups_of(keys: NDArray[Any]) -> Ints:
    """Numbers the distinct keys from 0."""
    order = keys.argsort()
    ordered = keys[order]
    groups = int_zeros(len(keys))
    groups[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return groups


def where(mask: Mask) -> Ints:
    """As `np.flatnonzero`, whose wrappers cost more than the work on arrays this small."""
    return mask.nonzero()[0]

"""The graph convolution that both networks are made of.

It is written against `Backend`, so that NumPy runs the very definition that PyTorch trains.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from newsloom.models.loops.gathering import Gathering, plan_gathering
from newsloom.page.arrays import Floats, Ints
from newsloom.page.cues import CueWords

Tensor = Any
"""A NumPy array when serving and a PyTorch tensor in training."""
Weights = Mapping[str, Tensor]
Shapes = dict[str, tuple[int, ...]]

WIDTH = 32
"""The numbers in a node's state. Wider networks gained 0.002 of body F1 at most."""

_MAX_PRODUCT_SIZE = 2**18 - 1
"""OpenBLAS shares a product of more multiplications among threads. At our sizes they only spin, at twice the cost."""
_MAX_EXPONENT = 80
"""`exp` overflows a little above this."""
_SUMMED_AT_ONCE = 256
"""Nodes. The rows of a node's tokens take 2 kB, and those of this many nodes still fit the processor's cache."""


@dataclass(frozen=True)
class Inputs:
    """The graph of one page, or of several side by side. Each array has a row for a node."""

    numbers: Floats
    tokens: Ints
    neighbours: Ints
    """A column for each type of edge that leads to one node."""
    groups: Ints
    """A column for each type of edge that leads to many. The first is the parent, which gathers its children."""

    @cached_property
    def gathering(self) -> Gathering:
        """What each layer reads for each node."""
        return plan_gathering(self.neighbours, self.groups)


def cue_words_of(weights: Weights) -> CueWords:
    """The cue words that the network was trained with."""
    return bytes(weights["cue_words"])


class Backend(Protocol):
    """The operations that NumPy and PyTorch spell differently."""

    def tensor(self, array: Floats) -> Tensor: ...
    def array(self, tensor: Tensor) -> Floats: ...
    def product(self, values: Tensor, matrix: Tensor) -> Tensor: ...
    def rows(self, table: Tensor, places: Ints) -> Tensor: ...
    def row_sums(self, table: Tensor, places: Ints) -> Tensor: ...
    def messages(self, state: Tensor, matrix: Tensor, gathering: Gathering) -> Tensor: ...
    def activate(self, values: Tensor) -> Tensor: ...


class NumpyBackend:
    """Serves a network. It has no state and changes no setting, so any number of threads may use it."""

    def tensor(self, array: Floats) -> Tensor:
        return array

    def array(self, tensor: Tensor) -> Floats:
        return np.asarray(tensor)

    def product(self, values: Tensor, matrix: Tensor) -> Tensor:
        result = np.empty((len(values), matrix.shape[1]), np.float32)
        _multiply(values, matrix, result)
        return result

    def rows(self, table: Tensor, places: Ints) -> Tensor:
        return table.take(places, axis=0)

    def row_sums(self, table: Tensor, places: Ints) -> Tensor:
        sums = np.empty((len(places), table.shape[1]), np.float32)
        for start in range(0, len(places), _SUMMED_AT_ONCE):
            block = slice(start, start + _SUMMED_AT_ONCE)
            np.add.reduce(table.take(places[block].T, axis=0), axis=0, out=sums[block])
        return sums

    def messages(self, state: Tensor, matrix: Tensor, gathering: Gathering) -> Tensor:
        """The table that `Gathering` describes."""
        size, edge_types = gathering.rows.shape
        means = len(gathering.starts)
        table = np.empty((means + size * edge_types, matrix.shape[1] // edge_types), np.float32)
        sent = table[means:]
        _multiply(state, matrix, sent.reshape(size, -1))
        sums = np.add.reduceat(sent.take(gathering.members, axis=0), gathering.starts)
        np.multiply(sums, gathering.shares, out=table[:means])
        return table

    def activate(self, values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)


def _multiply(values: Floats, matrix: Floats, result: Floats) -> None:
    """Multiplies in blocks of rows that are too small for BLAS to start its threads."""
    block = _MAX_PRODUCT_SIZE // matrix.size // 8 * 8  # its kernels take 8 rows at a time
    if len(values) <= block:
        np.dot(values, matrix, out=result)
        return
    width_in, width_out = matrix.shape
    whole = len(values) // block * block
    np.matmul(values[:whole].reshape(-1, block, width_in), matrix, out=result[:whole].reshape(-1, block, width_out))
    np.dot(values[whole:], matrix, out=result[whole:])


def linear(backend: Backend, weights: Weights, name: str, values: Tensor) -> Tensor:
    """A product with the named matrix, plus its bias."""
    mapped = backend.product(values, weights[name])
    mapped += weights[f"{name}.bias"]
    return mapped


def embed(backend: Backend, weights: Weights, inputs: Inputs) -> Tensor:
    """Each node's first state, from its numbers and its tokens."""
    numbers = linear(backend, weights, "numbers", backend.tensor(inputs.numbers))
    # The vocabulary gives each token that was learned its row. All others have row 0, which is zero.
    tokens = backend.row_sums(weights["tokens"], weights["vocabulary"].take(inputs.tokens))
    return backend.activate(numbers + tokens)


def convolve(
    backend: Backend, weights: Weights, name: str, state: Tensor, inputs: Inputs, only: Ints | None = None
) -> Tensor:
    """One residual layer: each node reads itself, each neighbour and the mean of each group, by their own weights.

    A last layer can save work by giving the state of `only` some nodes.
    """
    gathering = inputs.gathering
    rows = gathering.rows
    # Multiplying before gathering leaves fewer numbers to be copied.
    by_edge_type = weights[name].reshape(rows.shape[1], WIDTH, -1)
    table = backend.messages(state, by_edge_type.swapaxes(0, 1).reshape(WIDTH, -1), gathering)
    if only is not None:
        rows = rows.take(only, axis=0)
        state = backend.rows(state, only)
    hidden = backend.row_sums(table, rows)
    hidden += weights[f"{name}.bias"]
    return state + linear(backend, weights, f"{name}.out", backend.activate(hidden))


def decide(backend: Backend, weights: Weights, name: str, state: Tensor) -> Tensor:
    """A perceptron with one hidden layer."""
    hidden = backend.activate(linear(backend, weights, name, state))
    return linear(backend, weights, f"{name}.out", hidden)


def block_shapes(name: str, width_in: int, width_hidden: int, width_out: int) -> Shapes:
    """The weights that `decide` needs."""
    return {
        name: (width_in, width_hidden),
        f"{name}.bias": (width_hidden,),
        f"{name}.out": (width_hidden, width_out),
        f"{name}.out.bias": (width_out,),
    }


def trunk_shapes(sample: Inputs, hidden_units: Sequence[int]) -> Shapes:
    """The weights that `embed` and the layers of `convolve` need."""
    shapes: Shapes = {"numbers": (sample.numbers.shape[1], WIDTH), "numbers.bias": (WIDTH,)}
    edge_types = 1 + sample.neighbours.shape[1] + sample.groups.shape[1]
    for layer, units in enumerate(hidden_units):
        shapes |= block_shapes(f"layer{layer}", edge_types * WIDTH, units, WIDTH)
    return shapes


def layer_names(weights: Weights) -> list[str]:
    """The layers that these weights have for `convolve`, in their order."""
    names: list[str] = []
    while (name := f"layer{len(names)}") in weights:
        names.append(name)
    return names


def sigmoid(logits: Floats) -> Floats:
    """The probabilities of independent logits."""
    probabilities: Floats = 1 / (1 + np.exp(np.minimum(-logits, _MAX_EXPONENT)))
    return probabilities


def softmax(logits: Floats, axis: int = -1) -> Floats:
    """Probabilities that sum to 1 along the axis."""
    raised: Floats = np.exp(logits - logits.max(axis=axis, keepdims=True))
    raised /= raised.sum(axis=axis, keepdims=True)
    return raised

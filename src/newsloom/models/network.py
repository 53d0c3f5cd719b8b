"""The graph convolution that both networks are made of.

It is written against `Backend`, so that NumPy runs the very definition that PyTorch trains.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints

Tensor = Any
"""A NumPy array when serving and a PyTorch tensor in training."""
Weights = Mapping[str, Tensor]
Shapes = dict[str, tuple[int, ...]]

WIDTH = 32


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
    def cells(self) -> Ints:
        """For each type of group, where each pair of numbers of a state is added to."""
        return (self.groups.T[:, :, None] * (WIDTH // 2) + np.arange(WIDTH // 2)).reshape(len(self.groups.T), -1)

    @cached_property
    def read_rows(self) -> Ints:
        """What each node reads, as rows of one table: the states, and then the means of each type of group."""
        nodes = np.arange(len(self.groups))[:, None]
        means = np.concatenate([nodes, self.groups[:, 1:]], axis=1) + len(nodes) * np.arange(1, len(self.groups.T) + 1)
        return np.concatenate([nodes, self.neighbours, means], axis=1)

    @cached_property
    def shares(self) -> Floats:
        """For each type of group, each node's share of its group."""
        return np.array([1 / np.bincount(groups)[groups] for groups in self.groups.T], np.float32)[:, :, None]


def page_inputs(page: Page) -> Inputs:
    graph, features = page.graph, page.features
    line, lines = graph.outline.atom_line, graph.line_nodes
    line_before = lines.take(line[graph.start] - 1, mode="clip")
    line_after = lines.take(line[graph.end - 1] + 1, mode="clip")
    neighbours = np.array([graph.parent, graph.previous, graph.following, line_before, line_after]).T
    return Inputs(features.numbers, features.tokens, neighbours, np.array([graph.parent, features.peers]).T)


class Backend(Protocol):
    def tensor(self, array: Floats) -> Tensor: ...
    def array(self, tensor: Tensor) -> Floats: ...
    def rows(self, table: Tensor, places: Ints) -> Tensor: ...
    def row_sums(self, table: Tensor, places: Ints) -> Tensor: ...
    def group_sums(self, values: Tensor, inputs: Inputs, column: int) -> Tensor: ...
    def join(self, parts: Sequence[Tensor]) -> Tensor: ...
    def activate(self, values: Tensor) -> Tensor: ...


class NumpyBackend:
    def tensor(self, array: Floats) -> Tensor:
        return array

    def array(self, tensor: Tensor) -> Floats:
        return np.asarray(tensor)

    def rows(self, table: Tensor, places: Ints) -> Tensor:
        return table.take(places, axis=0)

    def row_sums(self, table: Tensor, places: Ints) -> Tensor:
        return table.take(places.T, axis=0).sum(axis=0)

    def group_sums(self, values: Tensor, inputs: Inputs, column: int) -> Tensor:
        sums = np.zeros(values.size, np.float32)
        # As complex numbers, two are added in the time of one.
        np.add.at(sums.view(np.complex64), inputs.cells[column], values.ravel().view(np.complex64))
        return sums.reshape(values.shape)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return np.concatenate(parts)

    def activate(self, values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)


_serving = threading.Lock()


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def serving() -> Iterator[NumpyBackend]:
    """On matrices this small, BLAS's extra threads only spin, which doubles the processor time."""
    with _serving:
        # The controller's own `limit` describes every library anew, which costs as much as a layer.
        counts = [(library, library.get_num_threads()) for library in _blas_libraries()]
        try:
            for library, _ in counts:
                library.set_num_threads(1)
            yield NumpyBackend()
        finally:
            for library, count in counts:
                library.set_num_threads(count)


def linear(weights: Weights, name: str, values: Tensor) -> Tensor:
    mapped = values @ weights[name]
    mapped += weights[f"{name}.bias"]
    return mapped


def embed(backend: Backend, weights: Weights, inputs: Inputs) -> Tensor:
    numbers = linear(weights, "numbers", backend.tensor(inputs.numbers))
    # The vocabulary gives each token that was learned its row. All others have row 0, which is zero.
    return backend.activate(numbers + backend.row_sums(weights["tokens"], weights["vocabulary"].take(inputs.tokens)))


def convolve(backend: Backend, weights: Weights, name: str, state: Tensor, inputs: Inputs) -> Tensor:
    """One residual layer: each node reads itself, each neighbour and the mean of each group, by their own weights."""
    means = [backend.group_sums(state * backend.tensor(each), inputs, n) for n, each in enumerate(inputs.shares)]
    read = backend.rows(backend.join([state, *means]), inputs.read_rows).reshape(len(state), -1)
    return state + decide(backend, weights, name, read)


def decide(backend: Backend, weights: Weights, name: str, state: Tensor) -> Tensor:
    return linear(weights, f"{name}.out", backend.activate(linear(weights, name, state)))


def block_shapes(name: str, width_in: int, width_hidden: int, width_out: int) -> Shapes:
    return {
        name: (width_in, width_hidden),
        f"{name}.bias": (width_hidden,),
        f"{name}.out": (width_hidden, width_out),
        f"{name}.out.bias": (width_out,),
    }


def trunk_shapes(sample: Inputs, layers: int) -> Shapes:
    shapes: Shapes = {"numbers": (sample.numbers.shape[1], WIDTH), "numbers.bias": (WIDTH,)}
    edge_types = 1 + sample.neighbours.shape[1] + sample.groups.shape[1]
    for layer in range(layers):
        shapes |= block_shapes(f"layer{layer}", edge_types * WIDTH, WIDTH, WIDTH)
    return shapes


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def softmax(logits: Floats, axis: int = -1) -> Floats:
    raised: Floats = np.exp(logits - logits.max(axis=axis, keepdims=True))
    raised /= raised.sum(axis=axis, keepdims=True)
    return raised

"""The links network: whether each link leads to an article, a section, the next page or something else."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.models import network
from newsloom.models.loops.gathering import neighbours_of
from newsloom.models.network import WIDTH, Backend, Inputs, Shapes, Tensor, Weights, softmax
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, int_zeros
from newsloom.page.cues import CueWords, current_cue_words
from newsloom.page.loops.url_features import describe_urls

_HIDDEN_UNITS = (16, 12, 16)
"""Of each layer. Layers of 32 did no better in cross-validation."""


class Target(IntEnum):
    OTHER = 0
    ARTICLE = 1
    SECTION = 2


NEXT = len(Target)
"""This head chooses among a page's links. Choosing the root says that there is no next page."""


def link_inputs(page: Page, url: str, cue_words: CueWords | None = None) -> Inputs:
    """The page graph, with the links' URLs, and edges among links to one URL and of one pattern.

    Serving passes the model's own cue words. Training takes those of the language files.
    """
    graph = page.graph
    features = page.features
    urls = describe_urls(page.anchors, url)
    url_row = int_zeros(len(graph))
    url_row[page.anchors.nodes] = page.anchors.targets + 1

    def by_node(by_url: NDArray[Any]) -> NDArray[Any]:
        """Nodes that are no link get zeros."""
        no_link = np.zeros((1, *by_url.shape[1:]), by_url.dtype)
        return np.concatenate([no_link, by_url]).take(url_row, axis=0)

    columns = features.columns(cue_words or current_cue_words())
    columns.extend(urls.columns.names, by_node(urls.columns.table()))
    groups = np.column_stack([graph.parent, features.peers, url_row, by_node(urls.patterns + 1)])
    return Inputs(
        numbers=columns.table(),
        tokens=np.hstack([features.tokens, by_node(urls.tokens)]),
        neighbours=neighbours_of(graph),
        groups=np.minimum(groups, len(graph) - 1),
    )


def shapes(sample: Inputs) -> Shapes:
    """The shape of each of the network's weights."""
    heads = network.block_shapes("heads", WIDTH, WIDTH, len(Target) + 1)
    return network.trunk_shapes(sample, _HIDDEN_UNITS) | heads


def forward(backend: Backend, weights: Weights, inputs: Inputs, only: Ints | None = None) -> Tensor:
    """The logits of each `Target` and of `NEXT`, for every node or for `only` these."""
    state = network.embed(backend, weights, inputs)
    *layers, last_layer = network.layer_names(weights)
    for layer in layers:
        state = network.convolve(backend, weights, layer, state, inputs)
    state = network.convolve(backend, weights, last_layer, state, inputs, only)
    return network.decide(backend, weights, "heads", state)


@dataclass(frozen=True)
class LinkReading:
    """A row for each of the page's distinct URLs."""

    targets: Floats
    next_page: Floats


def read_links(weights: Weights, page: Page, url: str) -> LinkReading:
    """Runs the network on the page, and pools the links that lead to one URL."""
    anchors = page.anchors
    inputs = link_inputs(page, url, network.cue_words_of(weights))
    links_and_root = np.append(anchors.nodes, 0)
    logits = np.ascontiguousarray(forward(network.NumpyBackend(), weights, inputs, only=links_and_root).T)
    link_targets = softmax(logits[:NEXT, :-1], axis=0)
    sums = np.column_stack([np.bincount(anchors.targets, probabilities) for probabilities in link_targets])
    targets = sums / sums.sum(axis=1, keepdims=True)
    next_page = np.bincount(anchors.targets, softmax(logits[NEXT])[:-1])
    return LinkReading(targets.astype(np.float32), next_page.astype(np.float32))

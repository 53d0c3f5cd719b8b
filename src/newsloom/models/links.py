"""The links network: whether each link leads to a story, a section, the next page or something else."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from newsloom.models import network
from newsloom.models.network import WIDTH, Backend, Inputs, Shapes, Tensor, Weights, softmax
from newsloom.page import Page
from newsloom.page.anchors import describe_urls
from newsloom.page.arrays import Floats

LAYERS = 3


class Target(IntEnum):
    OTHER = 0
    ARTICLE = 1
    SECTION = 2


NEXT = len(Target)
"""This head chooses among a page's links. Choosing the root says that there is no next page."""


def link_inputs(page: Page, url: str) -> Inputs:
    """The page graph, with the links' addresses, and edges among links to one address and of one shape."""
    shared, addresses = network.page_inputs(page), describe_urls(page.anchors, page.graph, url)
    groups = np.column_stack([shared.groups, addresses.same_target, addresses.same_shape])
    return Inputs(
        np.hstack([shared.numbers, addresses.numbers]),
        np.hstack([shared.tokens, addresses.tokens]),
        shared.neighbours,
        np.minimum(groups, len(groups) - 1),
    )


def shapes(sample: Inputs) -> Shapes:
    heads = network.block_shapes("heads", WIDTH, WIDTH, len(Target) + 1)
    return network.trunk_shapes(sample, LAYERS) | heads


def forward(backend: Backend, weights: Weights, inputs: Inputs) -> Tensor:
    state = network.embed(backend, weights, inputs)
    for layer in range(LAYERS):
        state = network.convolve(backend, weights, f"layer{layer}", state, inputs)
    return network.decide(backend, weights, "heads", state)


@dataclass(frozen=True)
class LinkReading:
    """A row for each of the page's distinct addresses."""

    targets: Floats
    next_page: Floats


def read_links(weights: Weights, page: Page, url: str) -> LinkReading:
    anchors = page.anchors
    with network.serving() as backend:
        logits = forward(backend, weights, link_inputs(page, url))
    sums = np.zeros((len(anchors.urls), len(Target)), np.float32)
    np.add.at(sums, anchors.targets, softmax(logits[anchors.nodes, :NEXT]))
    next_page = softmax(logits[np.append(anchors.nodes, 0), NEXT])[:-1]
    return LinkReading(
        sums / sums.sum(axis=1, keepdims=True), np.bincount(anchors.targets, next_page, len(sums)).astype(np.float32)
    )

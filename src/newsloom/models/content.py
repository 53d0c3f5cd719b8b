"""The content network: which nodes of a story's page are its headline, time, authors, source, text and pictures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise

import numpy as np

from newsloom.models import network
from newsloom.models.network import WIDTH, Backend, Inputs, Shapes, Tensor, Weights, sigmoid, softmax
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, groups_of, prefix_sums, signed_log, where
from newsloom.page.tags import TagRole

LAYERS = 4
_BEARINGS = 12
_MENU_LINES = 5


class Head(IntEnum):
    BODY = 0
    TITLE = 1
    PUBLISHED = 2
    AUTHOR = 3
    SOURCE = 4
    COAUTHOR = 5
    """Whether the node names an author at all, for the names that the best node lacks."""
    PICTURE = 6
    ARTICLE = 7
    """Averaged over the nodes: whether the page is a story."""


CHOICES = (Head.TITLE, Head.PUBLISHED, Head.AUTHOR, Head.SOURCE)
"""These heads choose among a page's nodes. The root stands for "none", at a logit of 0."""


@dataclass(frozen=True)
class NodePositions:
    """Which of one page's nodes the network reads, and where they are, in lines."""

    nodes: Ints
    first_line: Ints
    last_line: Ints
    line_rows: Ints
    line_length: Floats
    shown: Floats


def content_inputs(page: Page) -> tuple[Inputs, NodePositions]:
    """The page graph with each menu folded into one node. Menus are over a third of all nodes, and hold no field."""
    graph, features, line = page.graph, page.features, page.graph.outline.atom_line
    first, last = line[graph.start], line[graph.end - 1]
    unlinked = features.length - features.linked
    is_menu = (
        (last - first >= _MENU_LINES) & (features.linked >= 10) & (unlinked < np.minimum(0.15 * features.length, 30))
    )
    is_menu[0] = False
    read = np.ones(len(graph), bool)
    read[1:] = graph.start[1:] >= np.maximum.accumulate(graph.end * is_menu)[:-1]
    nodes, row = where(read), read.cumsum() - 1
    whole = network.page_inputs(page)
    groups = np.array([row[graph.parent[nodes]], groups_of(features.peers[nodes])]).T
    inputs = Inputs(whole.numbers.T.take(nodes, axis=1).T, whole.tokens[nodes], row[whole.neighbours[nodes]], groups)
    shown = ~graph.has(TagRole.FACT)
    length = (features.length * (shown & read))[graph.line_nodes]
    return inputs, NodePositions(
        nodes, first[nodes], last[nodes], row[graph.line_nodes], length, shown[nodes].astype(np.float32)
    )


def shapes(sample: Inputs) -> Shapes:
    return {
        **network.trunk_shapes(sample, LAYERS),
        **network.block_shapes("draft", WIDTH, WIDTH // 2, 2),
        **network.block_shapes("bearings", _BEARINGS, WIDTH, WIDTH),
        **network.block_shapes("heads", WIDTH, 2 * WIDTH, len(Head)),
    }


def forward(
    backend: Backend, weights: Weights, inputs: Inputs, layouts: Sequence[NodePositions]
) -> tuple[Tensor, Tensor]:
    """The draft of body and headline, and the logits of every head.

    Half way up, each node is told where it lies from the drafted body and headline. Edges alone cannot carry that
    across a page, and it is what tells a story's date from a sidebar's.
    """
    state = network.embed(backend, weights, inputs)
    for layer in range(LAYERS // 2):
        state = network.convolve(backend, weights, f"layer{layer}", state, inputs)
    draft = network.decide(backend, weights, "draft", state)
    drafts, starts = backend.array(draft), accumulate((len(layout.nodes) for layout in layouts), initial=0)
    pages = zip(pairwise(starts), layouts, strict=True)
    bearings = np.concatenate([_bearings(drafts[start:end], layout) for (start, end), layout in pages], axis=1)
    state = state + network.decide(backend, weights, "bearings", backend.tensor(bearings.T))
    for layer in range(LAYERS // 2, LAYERS):
        state = network.convolve(backend, weights, f"layer{layer}", state, inputs)
    return draft, network.decide(backend, weights, "heads", state)


def _bearings(draft: Floats, layout: NodePositions) -> Floats:
    first, last = layout.first_line, layout.last_line
    body = prefix_sums(sigmoid(draft[layout.line_rows, Head.BODY]) ** 2 * layout.line_length)
    total = body[-1] + 1
    title = softmax(draft[:, Head.TITLE] + 30 * layout.shown)
    top, bottom = body.searchsorted([min(10, 0.1 * total), body[-1] - min(10, 0.1 * total)]) - 1
    before, after, headline = body[first], body[-1] - body[last + 1], first[title.argmax()]
    rows = np.empty((_BEARINGS, len(first)), np.float32)
    rows[:5] = before, after, first - top, last - bottom, first - headline
    rows[5], rows[6] = total, top - headline
    rows[:7] = signed_log(rows[:7]) * 0.35
    rows[7:] = (
        before / total,
        after / total,
        1 - (before + after + 1) / total,
        (first <= headline) & (last >= headline),
        title,
    )
    return rows


@dataclass(frozen=True)
class Reading:
    probabilities: Floats
    """A row for each head, a column for each node."""
    story: float

    def best(self, head: Head, least: float = 0.02, most: int = 8) -> list[tuple[int, float]]:
        """The likeliest nodes with their chances, the root left out."""
        probabilities = self.probabilities[head]
        nodes = (where(probabilities[1:] >= least) + 1).tolist()
        return sorted(zip(nodes, probabilities[nodes].tolist(), strict=True), key=lambda pair: -pair[1])[:most]


def read_content(weights: Weights, page: Page) -> Reading:
    inputs, layout = content_inputs(page)
    with network.serving() as backend:
        logits = np.ascontiguousarray(forward(backend, weights, inputs, [layout])[1].T)
    read = sigmoid(logits)
    logits[list(CHOICES), 0] = 0
    read[list(CHOICES)] = softmax(logits[list(CHOICES)])
    probabilities = np.zeros((len(Head), len(page.graph)), np.float32)
    probabilities[:, layout.nodes] = read
    return Reading(probabilities, float(sigmoid(logits[Head.ARTICLE].mean())))

"""The content network: which nodes of an article's page are its headline, time, authors, source, text and images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from newsloom.models import network
from newsloom.models.loops.gathering import NodePositions as NodePositions
from newsloom.models.loops.gathering import bearings, fold_menus, folded_edges, node_positions
from newsloom.models.network import WIDTH, Backend, Inputs, Shapes, Tensor, Weights, sigmoid, softmax
from newsloom.page import Page
from newsloom.page.arrays import Floats, where
from newsloom.page.cues import CueWords, current_cue_words

_HIDDEN_UNITS = (16, 16, 12)
"""Of each layer. Four layers of 32 did no better on unseen sites, and two layers found fewer authors."""
_BEARINGS = 12
"""The columns of `bearings`."""
_SHOWN_LOGIT = 30
"""So large that the drafted headline is one that the page shows, and never a fact of its metadata."""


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
    """Averaged over the nodes: whether the page is an article."""


CHOICES = (Head.TITLE, Head.PUBLISHED, Head.AUTHOR, Head.SOURCE)
"""These heads choose among a page's nodes. The root stands for "none", at a logit of 0."""


def content_inputs(page: Page, cue_words: CueWords | None = None) -> tuple[Inputs, NodePositions]:
    """The page graph with each menu folded into one node. Menus are over a third of all nodes, and hold no field.

    Serving passes the model's own cue words. Training takes those of the language files.
    """
    graph = page.graph
    features = page.features
    nodes, row_of = fold_menus(graph, features.length, features.linked)
    neighbours, groups = folded_edges(graph, features.peers, nodes, row_of)
    numbers = features.columns(cue_words or current_cue_words(), nodes).table()
    inputs = Inputs(numbers, features.tokens.take(nodes, axis=0), neighbours, groups)
    return inputs, node_positions(graph, features.length, nodes, row_of)


def shapes(sample: Inputs) -> Shapes:
    """The shape of each of the network's weights."""
    return {
        **network.trunk_shapes(sample, _HIDDEN_UNITS),
        **network.block_shapes("draft", WIDTH, WIDTH // 2, 2),
        **network.block_shapes("bearings", _BEARINGS, WIDTH // 2, WIDTH),
        **network.block_shapes("heads", WIDTH, WIDTH * 3 // 2, len(Head)),
    }


def forward(
    backend: Backend, weights: Weights, inputs: Inputs, layouts: Sequence[NodePositions]
) -> tuple[Tensor, Tensor]:
    """The draft of body and headline, and the logits of every head.

    Half way up, each node is told where it lies from the drafted body and headline. Edges alone cannot carry that
    across a page, and it is what tells an article's date from a sidebar's.
    """
    layers = network.layer_names(weights)
    state = network.embed(backend, weights, inputs)
    for layer in layers[: len(layers) // 2]:
        state = network.convolve(backend, weights, layer, state, inputs)
    draft = network.decide(backend, weights, "draft", state)
    drafted_bearings = _bearings(backend.array(draft), layouts)
    state = state + network.decide(backend, weights, "bearings", backend.tensor(drafted_bearings))
    for layer in layers[len(layers) // 2 :]:
        state = network.convolve(backend, weights, layer, state, inputs)
    return draft, network.decide(backend, weights, "heads", state)


def _bearings(drafts: Floats, layouts: Sequence[NodePositions]) -> Floats:
    pages = []
    start = 0
    for layout in layouts:
        draft = drafts[start : start + len(layout.nodes)]
        start += len(layout.nodes)
        title = softmax(draft[:, Head.TITLE] + _SHOWN_LOGIT * layout.shown)
        pages.append(bearings(layout, draft[:, Head.BODY].copy(), title))
    return np.concatenate(pages)


@dataclass(frozen=True)
class Reading:
    probabilities: Floats
    """A row for each head, a column for each node."""
    story: float
    """The probability that the page is built like an article."""

    def best(self, head: Head, least: float = 0.02, most: int = 8) -> list[tuple[int, float]]:
        """The likeliest nodes with their probabilities, the root left out."""
        probabilities = self.probabilities[head]
        nodes = where(probabilities[1:] >= least) + 1
        candidates = zip(nodes.tolist(), probabilities[nodes].tolist(), strict=True)
        return sorted(candidates, key=lambda candidate: -candidate[1])[:most]


def read_content(weights: Weights, page: Page) -> Reading:
    """Runs the network on the page. Nodes inside a menu get a probability of 0."""
    inputs, layout = content_inputs(page, network.cue_words_of(weights))
    _, node_logits = forward(network.NumpyBackend(), weights, inputs, [layout])
    logits = np.ascontiguousarray(node_logits.T)
    read = sigmoid(logits)
    choices = slice(CHOICES[0], CHOICES[-1] + 1)
    logits[choices, 0] = 0
    read[choices] = softmax(logits[choices])
    probabilities = np.zeros((len(Head), len(page.graph)), np.float32)
    probabilities[:, layout.nodes] = read
    return Reading(probabilities, float(sigmoid(logits[Head.ARTICLE].mean())))

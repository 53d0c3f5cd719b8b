"""The line-role network: what each line in and around a selected body is to its article.

It is a small graph network over lines. A line's wording is read by itself first, and then with its markup, its place,
its neighbours, its heading, and the lines that are like it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from newsloom.models import network
from newsloom.models.content import Head, Reading
from newsloom.models.line_inputs import Candidates, LineInputs
from newsloom.models.loops import line_layout, line_peers
from newsloom.models.loops.line_markup import read_markup
from newsloom.models.loops.line_places import candidate_lines, find_landmarks
from newsloom.models.loops.line_wording import embed_bags, line_texts, text_inputs
from newsloom.models.network import WIDTH, Backend, Inputs, Shapes, Tensor, Weights, linear, softmax
from newsloom.page import Page
from newsloom.page.arrays import Floats, Hashes, Ints
from newsloom.page.loops.columns import Columns
from newsloom.page.words import split_words
from newsloom.records import LineRole

ROLES = tuple(LineRole)
"""The network's outputs, in their order."""
TOKEN_WIDTH = 12
WORDING_WIDTH = 24
_HIDDEN_UNITS = (24, 24)


class RoleReading(NamedTuple):
    lines: Ints
    """The lines with words in and around the body."""
    probabilities: Floats
    """A row for each of those lines, and a column for each of `ROLES`."""
    container: int
    """The node whose own lines have the most selected words."""
    article_box: int
    """The smallest node that holds the headline and the body's container."""


def role_mask(*roles: LineRole) -> Floats:
    """1 for each of these among `ROLES`, so that a product with probabilities sums theirs."""
    return np.array([role in roles for role in ROLES], np.float32)


def read_roles(weights: Weights, page: Page, selected: Ints, content: Reading | None) -> RoleReading:
    """Runs the network. `content` is the content network's output, where that has chosen the `selected` lines."""
    candidates = find_candidates(page, selected, content)
    probabilities: Floats = np.zeros((0, len(ROLES)), np.float32)
    if len(candidates.lines):
        probabilities = role_probabilities(weights, line_inputs(candidates, weights["cues"]))
    return RoleReading(
        candidates.lines, probabilities, candidates.landmarks.container, candidates.landmarks.article_box
    )


def role_probabilities(weights: Weights, inputs: LineInputs) -> Floats:
    """The probability of each role for each line."""
    backend = network.NumpyBackend()
    words = embed_bags(inputs.text.bags, weights["word_vocabulary"], weights["word_tokens"])
    markup = embed_bags(inputs.markup, weights["markup_vocabulary"], weights["markup_tokens"])
    wording = read_wording(backend, weights, inputs.text.numbers, words)
    return softmax(forward(backend, weights, graph_of(inputs), wording, markup))


def find_candidates(page: Page, selected: Ints, content: Reading | None) -> Candidates:
    """The lines that get a role."""
    graph = page.graph
    is_selected = np.zeros(len(graph.line_nodes), bool)
    is_selected[selected] = True
    probabilities = content.probabilities if content else np.zeros((len(Head), len(graph)), np.float32)
    landmarks = find_landmarks(page, is_selected, probabilities[Head.TITLE])
    lines = candidate_lines(page, is_selected, probabilities[Head.BODY], landmarks)
    return Candidates(page, lines, graph.line_nodes.take(lines), is_selected.take(lines), probabilities, landmarks)


def line_inputs(candidates: Candidates, cues: Hashes) -> LineInputs:
    """What the network reads of one or more lines. Any change here needs the network to be trained again."""
    texts = line_texts(candidates.page.graph, candidates.nodes)
    words = split_words(texts)
    columns = Columns(len(texts))
    line_layout.add_order(columns, candidates)
    line_layout.add_landmarks(columns, candidates)
    boxes = line_layout.add_boxes(columns, candidates)
    image_before = line_layout.add_images(columns, candidates)
    line_peers.add_echoes(columns, candidates, texts)
    line_peers.add_shared_words(columns, candidates, words)
    line_layout.add_first_stage(columns, candidates)
    markup = read_markup(columns, candidates)
    first_peers = line_peers.add_peers(columns, candidates, words, markup, boxes, image_before)
    neighbours, groups = line_peers.line_edges(candidates, first_peers)
    return LineInputs(text_inputs(texts, words, cues), columns.table(), markup.bags, neighbours, groups)


def shapes(sample: LineInputs) -> Shapes:
    """The shape of each of the network's weights, but for the tokens'."""
    return {
        "text_numbers": (sample.text.numbers.shape[1], WORDING_WIDTH),
        "text_numbers.bias": (WORDING_WIDTH,),
        "words": (TOKEN_WIDTH, WORDING_WIDTH),
        "wording": (WORDING_WIDTH, WIDTH),
        "markup": (TOKEN_WIDTH, WIDTH),
        **network.trunk_shapes(graph_of(sample), _HIDDEN_UNITS),
        **network.block_shapes("roles", WIDTH, 2 * WIDTH, len(ROLES)),
    }


def graph_of(inputs: LineInputs) -> Inputs:
    """The lines as a graph. Their tokens are in bags, and so not among these inputs."""
    return Inputs(inputs.numbers, inputs.neighbours[:, :0], inputs.neighbours, inputs.groups)


def read_wording(backend: Backend, weights: Weights, text_numbers: Floats, word_sums: Tensor) -> Tensor:
    """Each line's state by its text alone."""
    numbers = linear(backend, weights, "text_numbers", backend.tensor(text_numbers))
    return backend.activate(numbers + backend.product(word_sums, weights["words"]))


def forward(backend: Backend, weights: Weights, inputs: Inputs, wording: Tensor, markup_sums: Tensor) -> Tensor:
    """The logit of each role for each line."""
    state = linear(backend, weights, "numbers", backend.tensor(inputs.numbers))
    state = state + backend.product(wording, weights["wording"]) + backend.product(markup_sums, weights["markup"])
    state = backend.activate(state)
    for layer in network.layer_names(weights):
        state = network.convolve(backend, weights, layer, state, inputs)
    return network.decide(backend, weights, "roles", state)

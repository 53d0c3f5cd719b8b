"""The cluster decoder: from the network's probability for each line to the lines of one article.

Valid lines are clustered by DOM path, and the cluster with the most information is the body. Clusters on the same
path join it, as when adverts cut an article. Any other line needs a higher probability the further away it is.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from newsloom.extraction.body.tables import holds_data
from newsloom.extraction.loops.clustering import MIN_ENCLOSED_PROBABILITY, Clustering
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, where
from newsloom.page.tags import NAMES, TagRole

_IS_UNIT = np.array([name in {"pre", "table"} for name in NAMES])
_CODE_OR_CELL = (TagRole.CODE | TagRole.CELL).value
_NEVER_BODY = (TagRole.FACT | TagRole.CAPTION).value


class DecodedBody(NamedTuple):
    lines: Ints
    confidence: float
    """The probability that the body is right in all but details."""


def decode_body(page: Page, node_probabilities: Floats) -> DecodedBody:
    """Chooses the body's lines, given each node's probability of being body."""
    probabilities = node_probabilities.take(page.graph.line_nodes)
    average_within_units(page, probabilities)
    probabilities *= may_be_body(page)
    clustering = Clustering(page, probabilities)
    _drop_copies(page, clustering)
    # Being right in all but details becomes unlikely faster than the expected F1 falls.
    return DecodedBody(where(clustering.is_kept), clustering.expected_f1() ** 3)


def may_be_body(page: Page) -> Mask:
    """For each line, whether it has words or is code or a cell, and is neither metadata nor a caption."""
    nodes = page.graph.line_nodes
    roles = page.graph.roles[nodes]
    has_content = (page.features.length[nodes] > 0) | (roles & _CODE_OR_CELL != 0)
    valid: Mask = has_content & (roles & _NEVER_BODY == 0)
    return valid


def average_within_units(page: Page, probabilities: Floats) -> None:
    """The lines of a code block, or of a table of data, stand or fall together. Changes each line's value in place."""
    graph = page.graph
    elements, atom_line = graph.outline.elements, graph.outline.atom_line
    for number in where(_IS_UNIT.take(elements.tag)).tolist():
        start, end = elements.start.item(number), elements.end.item(number)
        if start == end:
            continue
        lines = slice(atom_line.item(start), atom_line.item(end - 1) + 1)
        if probabilities[lines].max() < MIN_ENCLOSED_PROBABILITY:
            continue
        element = elements.objects[number]
        if element.tag == "pre" or holds_data(element):
            weights = page.features.length.take(graph.line_nodes[lines]) + 1
            probabilities[lines] = probabilities[lines] @ weights / weights.sum()


def _drop_copies(page: Page, clustering: Clustering) -> None:
    """Pages repeat their text for print, for small screens and as pull quotes. The copy on the body's path stays."""
    graph = page.graph
    sentences = clustering.kept_sentences()
    # Hashes take all digits for one, so equal hashes only say which texts to compare.
    lines_by_hash: dict[int, list[int]] = {}
    for line, text_hash in zip(sentences, page.features.same_text[graph.line_nodes[sentences]].tolist(), strict=True):
        lines_by_hash.setdefault(text_hash, []).append(line)
    suspects = [line for lines in lines_by_hash.values() if len(lines) > 1 for line in lines]
    suspects.sort(key=lambda line: not clustering.is_on_path(line))

    first_container: dict[str, int] = {}
    copies = []
    for line in suspects:
        node = graph.line_nodes.item(line)
        container = graph.parent.item(node)
        # A line that recurs in the same container is a refrain, and no copy.
        if first_container.setdefault(graph.text(node), container) != container:
            copies.append(line)
    if not copies:
        return
    kept = clustering.is_kept
    kept[copies] = False
    # Short lines between two copies, such as subheadings, are part of the copy.
    for before, after in pairwise(sentences):
        if not kept[before] and not kept[after]:
            kept[before + 1 : after] = False

"""The cluster decoder: from the network's probability for each line to the lines of one article.

Valid lines are clustered by DOM path, and the cluster with the most information is the body. Clusters on the same
path join it, as when adverts cut an article. Any other line needs a higher probability the further away it is.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from newsloom.extraction.body.tables import holds_data
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, prefix_sums, where
from newsloom.page.tags import NUMBER, TagRole

# These were chosen on the dev split. A line needs this probability:
_MIN_PROBABILITY = 0.45
# ...this much when it is far from the body's cluster:
_MIN_DISTANT_PROBABILITY = 0.75
# ...and only this much when it is on the body's path, and lies between kept lines or in a likely cluster.
_MIN_ENCLOSED_PROBABILITY = 0.15
_MIN_SIBLING_CLUSTER_PROBABILITY = 0.2
_MAX_GAP_LINES = 12
# Shorter lines, such as subheadings, recur and stand alone for good reasons. These are sentences.
_MIN_SENTENCE_WORDS = 12

# Where the network is sure of nothing, the best cluster is still the best answer: lines need only this share of
# its best line's probability.
_SHARE_OF_BEST_LINE = 0.7
# If even the best line is this unlikely, the page has no body.
_MIN_BEST_LINE_PROBABILITY = 0.1
# A line in which every fourth word is a mark such as | or » has half the information.
_BOILERPLATE_PENALTY = 4

_CODE_OR_CELL = (TagRole.CODE | TagRole.CELL).value
_NEVER_BODY = (TagRole.FACT | TagRole.CAPTION).value


@dataclass(frozen=True, slots=True)
class DecodedBody:
    lines: Ints
    confidence: float
    """The probability that the body is right in all but details."""


def decode_body(page: Page, node_probabilities: Floats) -> DecodedBody:
    """Chooses the body's lines, given each node's probability of being body."""
    graph, features = page.graph, page.features
    nodes = graph.line_nodes
    words = features.length[nodes]
    probabilities = averaged_within_units(page, node_probabilities[nodes], words + 1) * may_be_body(page)
    expected_words = probabilities * words
    information = expected_words * (1 + features.relevance[nodes])
    information /= 1 + _BOILERPLATE_PENALTY * features.boilerplate[nodes]
    if not information.any():
        return DecodedBody(np.zeros(0, int), 0.0)

    cluster = graph.parent[nodes]
    in_best_cluster = cluster == np.bincount(cluster, information).argmax()
    best_line = int((information * in_best_cluster).argmax())
    if probabilities[best_line] < _MIN_BEST_LINE_PROBABILITY:
        return DecodedBody(np.zeros(0, int), 0.0)
    on_path = in_best_cluster | (features.peers[nodes] == features.peers[nodes[best_line]])
    kept = on_path & (probabilities >= min(_MIN_PROBABILITY, _SHARE_OF_BEST_LINE * probabilities[best_line]))

    is_likely = probabilities >= _MIN_PROBABILITY
    if (is_likely & ~kept).any():
        kept |= is_likely & _is_reachable(kept, is_likely)
        kept |= probabilities >= _MIN_DISTANT_PROBABILITY

    is_possible = probabilities >= _MIN_ENCLOSED_PROBABILITY
    is_code_or_cell = graph.roles[nodes] & _CODE_OR_CELL != 0
    is_sentence = words >= _MIN_SENTENCE_WORDS
    if (is_possible & ~kept).any():
        kept |= is_possible & _is_enclosed(kept) & (on_path | is_code_or_cell)
        # A sibling cluster stands or falls as a whole.
        cluster_means = np.bincount(cluster, expected_words * on_path) / (np.bincount(cluster, words * on_path) + 1)
        in_likely_sibling = on_path & ~in_best_cluster & (cluster_means[cluster] >= _MIN_SIBLING_CLUSTER_PROBABILITY)
        kept |= in_likely_sibling & is_possible & is_sentence

    _drop_copies(page, kept, where(kept & is_sentence & ~is_code_or_cell).tolist(), on_path)
    expected_f1 = 2 * expected_words[kept].sum() / (words[kept].sum() + expected_words.sum())
    # Being right in all but details becomes unlikely faster than the expected F1 falls.
    return DecodedBody(where(kept), float(expected_f1**3))


def may_be_body(page: Page) -> Mask:
    """For each line, whether it has words or is code or a cell, and is neither metadata nor a caption."""
    nodes = page.graph.line_nodes
    roles = page.graph.roles[nodes]
    has_content = (page.features.length[nodes] > 0) | (roles & _CODE_OR_CELL != 0)
    valid: Mask = has_content & (roles & _NEVER_BODY == 0)
    return valid


def averaged_within_units(page: Page, probabilities: Floats, weights: Floats) -> Floats:
    """The lines of a code block, or of a table of data, stand or fall together."""
    elements, atom_line = page.graph.outline.elements, page.graph.outline.atom_line
    averaged = probabilities.copy()
    for number in where((elements.tag == NUMBER["pre"]) | (elements.tag == NUMBER["table"])).tolist():
        start, end = elements.start.item(number), elements.end.item(number)
        if start == end:
            continue
        lines = slice(atom_line.item(start), atom_line.item(end - 1) + 1)
        if probabilities[lines].max() < _MIN_ENCLOSED_PROBABILITY:
            continue
        element = elements.objects[number]
        if element.tag == "pre" or holds_data(element):
            averaged[lines] = (probabilities[lines] * weights[lines]).sum() / weights[lines].sum()
    return averaged


def _is_enclosed(kept: Mask) -> Mask:
    """For each line, whether it lies between the first kept line and the last."""
    kept_so_far = kept.cumsum()
    return np.asarray((kept_so_far > 0) & (kept_so_far < kept_so_far[-1]))


def _is_reachable(kept: Mask, is_likely: Mask) -> Mask:
    """For each line, whether it can be reached from a kept one without crossing a long run of unlikely ones."""
    lines = where(kept | is_likely)
    follows_gap = lines[1:] - lines[:-1] > _MAX_GAP_LINES
    stretch = prefix_sums(follows_gap)
    reachable = np.zeros(len(kept), bool)
    reachable[lines] = np.bincount(stretch, kept[lines])[stretch] > 0
    return reachable


def _drop_copies(page: Page, kept: Mask, sentences: list[int], on_path: Mask) -> None:
    """Pages repeat their text for print, for small screens and as pull quotes. The copy on the body's path stays."""
    graph = page.graph
    # Hashes take all digits for one, so equal hashes only say which texts to compare.
    lines_by_hash: dict[int, list[int]] = {}
    for line, text_hash in zip(sentences, page.features.same_text[graph.line_nodes[sentences]].tolist(), strict=True):
        lines_by_hash.setdefault(text_hash, []).append(line)
    suspects = [line for lines in lines_by_hash.values() if len(lines) > 1 for line in lines]
    suspects.sort(key=lambda line: not on_path[line])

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
    kept[copies] = False
    # Short lines between two copies, such as subheadings, are part of the copy.
    for before, after in pairwise(sentences):
        if not kept[before] and not kept[after]:
            kept[before + 1 : after] = False

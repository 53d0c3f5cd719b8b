"""What the networks read of each node: numbers, and hashed tokens of its markup and text."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from newsloom.languages import CUES
from newsloom.page.arrays import Floats, Ints, groups_of, running_total, signed_log
from newsloom.page.graph import Graph
from newsloom.page.marks import ECHOES, MARKS, count_marks
from newsloom.page.pictures import declared_size
from newsloom.page.tags import Role
from newsloom.page.tokens import node_tokens, read_markup
from newsloom.page.words import Char, Words, scramble, split_words

FEATURE_VERSION = 1
"""Raised whenever features change, so that weights trained on others are refused."""

_CHAR_ROWS = 6
_MARK_ROWS = _CHAR_ROWS + Char.SPACE - Char.UPPER
_ROLE_BITS = 1 << np.arange(len(Role))[:, None]
_NO_PROSE = (Role.LINK | Role.FACT).value
_ENDINGS = np.array([[Char.STOP], [Char.COLON], [Char.QUOTE], [Char.BRACKET], [Char.FURNITURE]], np.uint8)
_PROSE_WORDS = 9
_WORDS_A_HAN_CHARACTER = 0.6


@dataclass(frozen=True)
class Features:
    numbers: Floats
    """A row for each node."""
    tokens: Ints
    """A row for each node: the markup's slots, then the text's."""
    peers: Ints
    """Nodes with the same DOM path and class share a number."""
    length: Floats
    """In words, with Han characters counted as a part of one."""
    linked: Floats
    """The length of the part that is in links."""
    relevance: Floats
    """The share of the node's words that are in the page's titles."""
    furniture: Floats
    """Characters such as | » © for each word."""
    cues: dict[str, Floats]
    """How many words of each kind of cue the node has."""
    digits: Floats
    same_text: Ints
    """Nodes with the same words share a number."""


def describe_nodes(graph: Graph) -> Features:
    outline = graph.outline
    words = split_words(outline.atom_text)
    marks, title_words = count_marks(graph, words)
    totals = running_total(_count_in_atoms(graph, words, marks))
    counts = np.maximum(totals.take(graph.end, axis=1) - totals.take(graph.start, axis=1), 0)
    node_words, length, prose, _, _, linked = counts[:_CHAR_ROWS]
    shares = np.minimum(counts[_CHAR_ROWS - 1 : _MARK_ROWS + ECHOES] / np.maximum(node_words, 1), 2)
    relevance = shares[-ECHOES]
    names, name_of = read_markup(graph)
    peers = _peers(graph, name_of[0])
    sums = running_total(words.hashes)
    same_text = groups_of(sums[words.offsets[graph.end]] - sums[words.offsets[graph.start]])
    rows = [
        np.log1p(counts) * 0.4,
        shares,
        _position(graph, np.minimum(counts[_MARK_ROWS] / title_words, 1) * relevance, totals[2]),
        _kin(graph, peers, prose, length),
        _line_shape(graph, words, length, same_text),
        _picture_sizes(graph),
        graph.roles & _ROLE_BITS != 0,
    ]
    return Features(
        numbers=np.concatenate(rows, dtype=np.float32).T,
        tokens=node_tokens(graph, words, names, name_of),
        peers=peers,
        length=length,
        linked=linked,
        relevance=relevance,
        furniture=shares[Char.FURNITURE],
        cues=dict(zip(CUES, counts[_MARK_ROWS + ECHOES :], strict=False)),
        digits=counts[_CHAR_ROWS - 1 + Char.DIGIT],
        same_text=same_text,
    )


def _count_in_atoms(graph: Graph, words: Words, marks: Ints) -> Floats:
    """A column for each atom. The rows: words, length, prose, lines, pictures, link words; `Char`s; marks."""
    outline, chars = graph.outline, words.count_chars()
    roles, line = outline.elements.roles[outline.atom_element], outline.atom_line
    rows = np.zeros((_MARK_ROWS + MARKS, len(line)), np.float32)
    rows[0] = words.counts
    rows[1] = length = words.counts - (1 - _WORDS_A_HAN_CHARACTER) * chars[Char.UNSPACED]
    unlinked = length * (roles & _NO_PROSE == 0)
    rows[2] = unlinked * (np.bincount(line, unlinked) >= _PROSE_WORDS)[line]
    rows[3, outline.line_bounds[:-1]] = 1
    rows[4, outline.elements.start[graph.pictures]] = 1
    rows[5] = length * (roles & Role.LINK.value != 0)
    rows[_CHAR_ROWS:_MARK_ROWS] = chars[Char.UPPER : Char.SPACE]
    rows[_MARK_ROWS:] = marks
    return rows


def _position(graph: Graph, title_match: Floats, prose_before: Floats) -> Floats:
    """Where the node is: in the page, in its prose, and from the text that looks most like the headline."""
    line = graph.outline.atom_line[graph.start]
    likeness = (title_match + 0.25 * graph.has(Role.H1) + 0.1 * graph.has(Role.HEADING)) * ~graph.has(Role.FACT)
    headline = likeness.argmax()
    before, total = prose_before[graph.start], prose_before[-1] + 1
    return np.array(
        [
            title_match,
            likeness >= likeness[headline] - 0.01,
            np.full(len(graph), likeness[headline]),
            line / len(graph.line_nodes),
            before / total,
            signed_log(line - line[headline]) * 0.4,
            signed_log(before - before[headline]) * 0.2,
            (graph.start <= graph.start[headline]) & (graph.end >= graph.end[headline]),
            np.full(len(graph), np.log1p(total) * 0.2),
            np.log1p(graph.depth) * 0.5,
        ],
        dtype=np.float32,
    )


def _kin(graph: Graph, peers: Ints, prose: Floats, length: Floats) -> Floats:
    """The node beside its parent, children, siblings and peers."""
    nodes, total = np.arange(len(graph)), prose[0] + 1
    is_line = np.zeros(len(graph), bool)
    is_line[graph.line_nodes] = True
    children = np.bincount(graph.parent[1:], minlength=len(graph))
    own_prose = np.bincount(graph.parent, prose * is_line, len(graph))
    peer_count = np.bincount(peers)[peers]
    return np.array(
        [
            is_line,
            graph.previous == nodes,
            graph.following == nodes,
            graph.is_loose_text,
            prose / total,
            prose / (prose[graph.parent] + 1),
            length / (length[graph.parent] + 1),
            own_prose / total,
            own_prose[graph.parent] / total,
            np.bincount(peers, prose)[peers] / total,
            *np.log1p([children, children[graph.parent], peer_count]) * 0.4,
            np.log1p(np.bincount(peers, length)[peers] / peer_count) * 0.4,
        ],
        dtype=np.float32,
    )


def _line_shape(graph: Graph, words: Words, length: Floats, same_text: Ints) -> Floats:
    """How the text ends, whether it is part of a longer line, and whether the page has it twice."""
    last_char = words.kinds[running_total(words.lengths)[graph.end] - 2]
    line_node = graph.line_nodes[graph.outline.atom_line[graph.start]]
    copies = np.bincount(same_text)[same_text] * (length > 0)
    return np.array(
        [
            *(last_char == _ENDINGS),
            line_node < np.arange(len(graph)),
            *np.log1p([length[line_node], copies]) * 0.4,
        ],
        dtype=np.float32,
    )


def _picture_sizes(graph: Graph) -> Floats:
    rows = np.zeros((3, len(graph)), np.float32)
    if len(pictures := graph.pictures):
        objects = graph.outline.elements.objects
        sizes = np.array([declared_size(objects[picture]) for picture in pictures.tolist()]).T
        rows[:2, graph.element_node[pictures]] = np.where(sizes > 0, np.log1p(sizes) - 5, 0) * 0.5
        rows[2, graph.element_node[pictures]] = 1
    return rows


def _peers(graph: Graph, class_of: Ints) -> Ints:
    elements = graph.outline.elements
    outermost = np.minimum(graph.member_bounds[:-1], len(graph.members) - 1)
    own = elements.path[graph.members[outermost]] + scramble(class_of[outermost])
    loose_text = -elements.path[graph.outline.atom_element[graph.start]] - 1
    return groups_of(np.where(graph.is_loose_text, loose_text, own))

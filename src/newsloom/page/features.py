"""What the networks read of each node: numbers, and hashed tokens of its markup and text."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from newsloom.page.arrays import Floats, Ints, groups_of, prefix_sums, signed_log
from newsloom.page.graph import Graph
from newsloom.page.images import declared_size
from newsloom.page.marks import ECHOES, MARKS, count_marks
from newsloom.page.tags import TagRole
from newsloom.page.tokens import node_tokens, read_markup
from newsloom.page.words import Char, Words, mix_hash, split_words
from newsloom.text.languages import CUES

FEATURE_VERSION = 1
"""Raised whenever features change, so that weights trained on others are refused."""

_CHAR_ROWS = 6
_MARK_ROWS = _CHAR_ROWS + Char.SPACE - Char.UPPER
_ROLE_BITS = 1 << np.arange(len(TagRole))[:, None]
_NO_PROSE = (TagRole.LINK | TagRole.FACT).value
_ENDINGS = np.array([[Char.STOP], [Char.COLON], [Char.QUOTE], [Char.BRACKET], [Char.BOILERPLATE]], np.uint8)
_PROSE_WORDS = 9
_WORDS_A_HAN_CHARACTER = 0.6


class Features:
    """A value, or a row, for each node. What only the networks read is made when they ask for it."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._words = graph, split_words(graph.outline.atom_text)
        marks, self._title_words = count_marks(graph, self._words)
        self._totals = totals = prefix_sums(_count_in_atoms(graph, self._words, marks))
        self._counts = counts = np.maximum(totals.take(graph.end, axis=1) - totals.take(graph.start, axis=1), 0)
        self._shares = np.minimum(counts[_CHAR_ROWS - 1 : _MARK_ROWS + ECHOES] / np.maximum(counts[0], 1), 2)
        self.length: Floats = counts[1]
        """In words, with Han characters counted as a part of one."""
        self.linked: Floats = counts[5]
        """The length of the part that is in links."""
        self.relevance: Floats = self._shares[-ECHOES]
        """The share of the node's words that are in the page's titles."""
        self.boilerplate: Floats = self._shares[Char.BOILERPLATE]
        """Characters such as | » © for each word."""
        self.cues: dict[str, Floats] = dict(zip(CUES, counts[_MARK_ROWS + ECHOES :], strict=False))
        """How many words of each kind of cue the node has."""
        self.digits: Floats = counts[_CHAR_ROWS - 1 + Char.DIGIT]

    @cached_property
    def _markup(self) -> tuple[list[str], Ints]:
        return read_markup(self._graph)

    @cached_property
    def peers(self) -> Ints:
        """Nodes with the same DOM path and class share a number."""
        return _peers(self._graph, self._markup[1][0])

    @cached_property
    def same_text(self) -> Ints:
        """Nodes with the same words share a number."""
        sums, offsets = prefix_sums(self._words.hashes), self._words.offsets
        return groups_of(sums[offsets[self._graph.end]] - sums[offsets[self._graph.start]])

    @cached_property
    def tokens(self) -> Ints:
        """The markup's slots, then the text's."""
        return node_tokens(self._graph, self._words, *self._markup)

    @cached_property
    def numbers(self) -> Floats:
        graph, counts = self._graph, self._counts
        title_match = np.minimum(counts[_MARK_ROWS] / self._title_words, 1) * self.relevance
        rows = [
            np.log1p(counts) * 0.4,
            self._shares,
            _position(graph, title_match, self._totals[2]),
            _kin(graph, self.peers, counts[2], self.length),
            _line_shape(graph, self._words, self.length, self.same_text),
            _image_sizes(graph),
            graph.roles & _ROLE_BITS != 0,
        ]
        return np.concatenate(rows, dtype=np.float32).T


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
    rows[5] = length * (roles & TagRole.LINK.value != 0)
    rows[_CHAR_ROWS:_MARK_ROWS] = chars[Char.UPPER : Char.SPACE]
    rows[_MARK_ROWS:] = marks
    return rows


def _position(graph: Graph, title_match: Floats, prose_before: Floats) -> Floats:
    """Where the node is: in the page, in its prose, and from the text that looks most like the headline."""
    line = graph.outline.atom_line[graph.start]
    likeness = (title_match + 0.25 * graph.has(TagRole.H1) + 0.1 * graph.has(TagRole.HEADING)) * ~graph.has(
        TagRole.FACT
    )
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
    last_char = words.kinds[prefix_sums(words.lengths)[graph.end] - 2]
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


def _image_sizes(graph: Graph) -> Floats:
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
    own = elements.path[graph.members[outermost]] + mix_hash(class_of[outermost])
    loose_text = -elements.path[graph.outline.atom_element[graph.start]] - 1
    return groups_of(np.where(graph.is_loose_text, loose_text, own))

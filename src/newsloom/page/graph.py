"""The page graph: its nodes and typed edges.

A node is a distinct span of atoms: a block, a line, a link, a picture, or a piece of a short line such as a byline.
Elements that cover the same atoms, as a chain of wrappers does, are one node. Nodes are in document order, the root
first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Ints, Mask, groups_of, ints, prefix_sums, where
from newsloom.page.outline import Outline, read_outline
from newsloom.page.tags import IS_IMAGE, NUMBER, TagRole

SHORT_LINE_CHARS = 160
"""Bylines and datelines are shorter than this. Pieces of longer lines would triple the graph for nothing."""


@dataclass(frozen=True)
class Graph:
    outline: Outline
    start: Ints
    end: Ints
    depth: Ints
    parent: Ints
    """Like the sibling edges, this leads to the node itself where there is no such neighbour."""
    previous: Ints
    following: Ints
    line_nodes: Ints
    """The node of each line."""
    members: Ints
    """The elements that are part of a node, ordered by their node and then from the outside in."""
    member_bounds: Ints
    element_node: Ints
    """Each element's node, or -1."""
    roles: Ints

    def __len__(self) -> int:
        return len(self.start)

    def has(self, role: TagRole) -> Mask:
        found: Mask = self.roles & role.value != 0
        return found

    @cached_property
    def is_loose_text(self) -> Mask:
        """Whether the node is a run of text with no element of its own."""
        found: Mask = self.member_bounds[1:] == self.member_bounds[:-1]
        return found

    def elements_of(self, node: int) -> list[Element]:
        members = self.members[self.member_bounds[node] : self.member_bounds[node + 1]]
        return [self.outline.elements.objects[member] for member in members.tolist()]

    def holder_of(self, node: int) -> Element:
        """The innermost element that has all of the node."""
        while self.is_loose_text[node]:
            node = self.parent.item(node)
        return self.elements_of(node)[-1]

    def node_of(self, element: Element) -> int:
        """The element's node; for a piece of a long line, that line's; for an empty element, the root's."""
        elements = self.outline.elements
        place = elements.index[element]
        if (node := self.element_node.item(place)) >= 0 or elements.start[place] == elements.end[place]:
            return max(int(node), 0)
        return int(self.line_nodes[self.outline.atom_line[elements.start[place]]])

    @cached_property
    def pictures(self) -> Ints:
        """The picture elements, less the one that closes the facts."""
        return where(IS_IMAGE[self.outline.elements.tag])[:-1]

    def text(self, node: int) -> str:
        outline, start, end = self.outline, self.start.item(node), self.end.item(node)
        if end == start + 1:
            return _collapsed(outline.atom_text[start])
        inner = outline.line_bounds[outline.atom_line.item(start) + 1 : outline.atom_line.item(end - 1) + 1].tolist()
        return _collapsed(" ".join([outline.raw_text(*span) for span in pairwise([start, *inner, end])]).strip())

    def pieces(self, node: int) -> list[str]:
        """The node's text, cut wherever an element begins or ends."""
        return [_collapsed(text) for text in self.outline.atom_text[self.start[node] : self.end[node]] if text]


def _collapsed(stripped: str) -> str:
    # Every kind of white space but the plain one is unprintable, and most text has none to collapse.
    return stripped if stripped.isprintable() and "  " not in stripped else " ".join(stripped.split())


def build_graph(root: Element, parts: Sequence[Element] | None = None) -> Graph:
    outline = read_outline(root, parts)
    elements, bounds, atom_line = outline.elements, outline.line_bounds, outline.atom_line
    atoms = len(atom_line)
    chars = ints(map(len, outline.atom_text))
    in_short_line = (np.bincount(atom_line, chars) <= SHORT_LINE_CHARS)[atom_line]

    filled = where(elements.end > elements.start)
    start, end, tag = elements.start[filled], elements.end[filled], elements.tag[filled]
    line = atom_line[start]
    whole_lines = (bounds[line] == start) & (bounds[atom_line[end - 1] + 1] == end)
    # An inline element that runs over a line's end is cut there, so that spans nest and never cross.
    end = np.where(whole_lines, end, np.minimum(end, bounds[line + 1]))
    kept = whole_lines | in_short_line[start] | (tag == NUMBER["a"]) | IS_IMAGE[tag]
    members, pieces = filled[kept], where(in_short_line & (chars > 1))

    starts = np.concatenate([start[kept], bounds[:-1], pieces])
    ends = np.concatenate([end[kept], bounds[1:], pieces + 1])
    node_of = groups_of(starts * (atoms + 1) - ends)
    size = int(node_of.max()) + 1
    spans = np.empty((size, 2), np.intp)
    spans[node_of, 0], spans[node_of, 1] = starts, ends
    start, end = spans.T.copy()
    member_node, line_nodes = node_of[: len(members)], node_of[len(members) :][: len(bounds) - 1]
    element_node = np.full(len(elements.tag), -1)
    element_node[members] = member_node
    member_bounds = prefix_sums(np.bincount(member_node, minlength=size))
    members = members[member_node.argsort(kind="stable")]

    # A node has the roles that all of its atoms have.
    atom_roles = elements.roles.take(np.concatenate([outline.atom_element, [0]]))
    roles = np.bitwise_and.reduceat(atom_roles, spans.ravel())[::2]
    return Graph(outline, start, end, *_edges(start, end), line_nodes, members, member_bounds, element_node, roles)


def _edges(start: Ints, end: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Depth, parent and both siblings of spans that nest."""
    size = len(start)
    nodes = np.arange(size)
    depth = nodes - np.sort(end).searchsorted(start, "right")
    keys = depth * size + nodes
    by_depth = keys.argsort()
    parent = by_depth[np.maximum(keys[by_depth].searchsorted(keys - size) - 1, 0)]
    left, right = by_depth[1:-1], by_depth[2:]
    siblings = parent[left] == parent[right]
    previous, following = nodes.copy(), nodes.copy()
    previous[right[siblings]], following[left[siblings]] = left[siblings], right[siblings]
    return depth, parent, previous, following

"""The page graph: its nodes and typed edges.

A node is a distinct span of atoms: a block, a line, a link, an image, or a piece of a short line such as a byline.
Elements that cover the same atoms, as a chain of wrappers does, are one node. Nodes are in document order, the root
first.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element

from newsloom.page.arrays import Ints, Mask, where
from newsloom.page.loops.texts import TextReader
from newsloom.page.outline import Outline
from newsloom.page.tags import IS_IMAGE, TagRole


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
    """The `TagRole` bits that all of the node's atoms have."""

    def __len__(self) -> int:
        return len(self.start)

    def has(self, role: TagRole) -> Mask:
        """Whether each node has the role."""
        found: Mask = self.roles & role.value != 0
        return found

    @cached_property
    def is_loose_text(self) -> Mask:
        """Whether the node is a run of text with no element of its own."""
        found: Mask = self.member_bounds[1:] == self.member_bounds[:-1]
        return found

    def elements_of(self, node: int) -> list[Element]:
        """The node's own elements, from the outside in."""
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
        node = int(self.element_node[place])
        if node >= 0:
            return node
        if elements.start[place] == elements.end[place]:
            return 0
        return int(self.line_nodes[self.outline.atom_line[elements.start[place]]])

    @cached_property
    def pictures(self) -> Ints:
        """The image elements, less the one that closes the facts."""
        return where(IS_IMAGE[self.outline.elements.tag])[:-1]

    @cached_property
    def texts(self) -> TextReader:
        return TextReader(self.outline)

    def text(self, node: int) -> str:
        """The node's text, with its white space collapsed and its lines joined by a space."""
        return self.texts.text(self.start.item(node), self.end.item(node))

    def pieces(self, node: int) -> list[str]:
        """The node's text, cut wherever an element begins or ends."""
        return self.texts.pieces(self.start.item(node), self.end.item(node))

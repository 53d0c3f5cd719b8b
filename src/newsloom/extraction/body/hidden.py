"""Finds the lines of a body that no reader sees, such as an advert's label or a former headline."""

from __future__ import annotations

from dataclasses import replace

from turbohtml import Element

from newsloom.page.arrays import Ints
from newsloom.page.graph import Graph
from newsloom.page.hiding import is_hidden, is_named_as_folded
from newsloom.page.tags import TagRole
from newsloom.records import Block, LineRole

_TOGGLE_ROLES = (TagRole.HEADING | TagRole.CONTROL | TagRole.LINK).value
# Where more of a body is hidden, a script shows it.
_MAX_HIDDEN_SHARE = 0.25


def part_hidden(graph: Graph, lines: Ints, blocks: tuple[Block, ...]) -> tuple[tuple[Block, ...], tuple[Block, ...]]:
    """The shown blocks and the hidden ones, of those that were made of these lines."""
    line_nodes = graph.line_nodes[lines]
    # A line of loose text has no element of its own to hide it.
    own_nodes = line_nodes[~graph.is_loose_text[line_nodes]]
    outermost = graph.members[graph.member_bounds[own_nodes]].tolist()
    elements = graph.outline.elements.objects
    hidden_nodes = {
        node
        for node, element in zip(own_nodes.tolist(), outermost, strict=True)
        if is_hidden(elements[element]) and not _may_be_folded(graph, node, elements[element])
    }
    nodes = line_nodes.tolist()
    is_hidden_line = [node in hidden_nodes for node in nodes]
    if not 0 < sum(is_hidden_line) <= _MAX_HIDDEN_SHARE * len(nodes):
        return blocks, ()
    texts = {graph.text(node) for place, node in enumerate(nodes) if _is_alone(is_hidden_line, place)}
    # A page for both narrow and wide screens may have a line twice, and hide one of the two.
    texts -= {graph.text(node) for node, hidden in zip(nodes, is_hidden_line, strict=True) if not hidden}
    shown = tuple(block for block in blocks if block.text not in texts)
    return shown, tuple(replace(block, role=LineRole.HIDDEN) for block in blocks if block.text in texts)


def _may_be_folded(graph: Graph, node: int, element: Element) -> bool:
    """A line that follows a heading, a button or a link may be shown by a click on that."""
    return is_named_as_folded(element) or bool(graph.roles.item(graph.previous.item(node)) & _TOGGLE_ROLES)


def _is_alone(is_hidden_line: list[bool], place: int) -> bool:
    """Several hidden lines in a row are the rest of the text, which a click shows."""
    return is_hidden_line[place] and sum(is_hidden_line[max(place - 1, 0) : place + 2]) == 1

"""A node's neighbours, with comments and white space passed over."""

from __future__ import annotations

from collections.abc import Iterable

from turbohtml import Element, Node, Text


def node_before(node: Node) -> Node | None:
    """The nearest earlier sibling that is an element, or text that is not blank."""
    return _first_with_content(node.previous_siblings)


def node_after(node: Node) -> Node | None:
    """The nearest later sibling that is an element, or text that is not blank."""
    return _first_with_content(node.next_siblings)


def _first_with_content(nodes: Iterable[Node]) -> Node | None:
    for node in nodes:
        if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            return node
    return None

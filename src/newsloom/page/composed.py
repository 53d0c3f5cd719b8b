"""Puts in its place what a browser would: declarative shadow roots, and the parts of a streamed React page."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from turbohtml import Comment, Element, Namespace, Node

# React numbers a boundary (B) or a placeholder (P) like the segment (S) that fills it.
_STREAM_ID = re.compile(r"(.*)([BP]):([0-9a-f]+)")
_BOUNDARY_OPENINGS = {"$", "$?", "$!", "$~"}
_BOUNDARY_CLOSING = "/$"
# A fallback is a spinner or a few grey boxes. This bounds the search for a closing comment that was stripped.
_MAX_FALLBACK_NODES = 100


def compose(root: Element, templates: Sequence[Element]) -> None:
    """Replaces each of these `<template>` elements that stands for shown content with that content."""
    streamed = []
    for template in reversed(templates):
        if template.attr("shadowrootmode") or template.attr("shadowroot"):
            _flatten_shadow_root(template)
        elif match := _STREAM_ID.fullmatch(template.attr("id") or ""):
            streamed.append((template, match))
    if not streamed:
        return
    segments = {segment.attr("id"): segment for segment in root.select('[id*="S:"]')}
    for template, match in streamed:
        prefix, kind, number = match.groups()
        segment = segments.pop(f"{prefix}S:{number}", None)
        if segment is None or template.parent is None or segment == template or segment in template.ancestors:
            continue
        if kind == "B":
            for node in _fallback_after(template):
                node.extract()
        template.replace_with(*segment.children)
        segment.extract()


def _flatten_shadow_root(template: Element) -> None:
    """The host's own children go to the slots that they name. One with no slot stays, after the shadow's content."""
    host = template.parent
    # Within SVG or MathML, this is an ordinary element, which has no content of its own.
    if host is None or template.namespace != Namespace.HTML:
        return
    slotted: dict[str, list[Node]] = defaultdict(list)
    for child in host.children:
        if child != template:
            name = child.attr("slot") if isinstance(child, Element) else None
            slotted[name or ""].append(child)
    for slot in list(template.iter_elements("slot")):
        slot.replace_with(*(slotted.pop(slot.attr("name") or "", None) or slot.children))
    content = template.children[0]
    template.replace_with(*content.children)


def _fallback_after(template: Element) -> list[Node]:
    """What is shown until the boundary's content comes: all up to the comment that closes it."""
    fallback: list[Node] = []
    depth = 0
    for node in islice(template.next_siblings, _MAX_FALLBACK_NODES):
        if isinstance(node, Comment) and node.data in _BOUNDARY_OPENINGS:
            depth += 1
        elif isinstance(node, Comment) and node.data == _BOUNDARY_CLOSING:
            if depth == 0:
                return fallback
            depth -= 1
        fallback.append(node)
    return []

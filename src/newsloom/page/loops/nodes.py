"""Builds the page graph's nodes and edges from an `Outline`."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.errors import InputError
from newsloom.page.arrays import Ints, int_zeros
from newsloom.page.graph import Graph
from newsloom.page.outline import Outline
from newsloom.page.tags import IS_IMAGE, NUMBER
from newsloom.reasons import Reason

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
else:
    from newsloom.page.arrays import ByteView, IntView

MAX_NODES = 70_000
"""Reading a node takes 4 to 5 kB, so this keeps a graph under 400 MB. An average article has 400 nodes."""

_MAX_SHORT_LINE_CHARS = cython.declare(cython.Py_ssize_t, 160)
"""Bylines and datelines are shorter than this. Pieces of longer lines would triple the graph for nothing."""
_LINK_TAG = cython.declare(cython.Py_ssize_t, NUMBER["a"])
_NO_ELEMENT = cython.declare(cython.Py_ssize_t, -1)


def build_graph(outline: Outline) -> Graph:
    """One node for each distinct span of atoms that an element, a line or a piece of a short line covers."""
    span_start_array, span_end_array, span_element_array = _spans(outline)
    # In document order, a longer span comes before those that it holds. Equal spans keep their elements' order.
    keys = span_start_array * (len(outline.atom_text) + 1) - span_end_array
    order: IntView = keys.argsort(kind="stable").data
    span_start: IntView = span_start_array.data
    span_end: IntView = span_end_array.data
    span_element: IntView = span_element_array.data

    start_array = int_zeros(len(order))
    end_array = int_zeros(len(order))
    member_array = int_zeros(len(order))
    member_bound_array = int_zeros(len(order) + 1)
    line_node_array = int_zeros(len(outline.line_bounds) - 1)
    element_node_array = np.full(len(outline.elements.tag), -1, np.intp)
    start: IntView = start_array.data
    end: IntView = end_array.data
    members: IntView = member_array.data
    member_bounds: IntView = member_bound_array.data
    line_nodes: IntView = line_node_array.data
    element_node: IntView = element_node_array.data

    node: cython.Py_ssize_t = -1
    member_count: cython.Py_ssize_t = 0
    for place in range(len(order)):
        span = order[place]
        if node < 0 or span_start[span] != start[node] or span_end[span] != end[node]:
            node += 1
            start[node] = span_start[span]
            end[node] = span_end[span]
        if span < len(line_nodes):
            line_nodes[span] = node
        element = span_element[span]
        if element != _NO_ELEMENT:
            element_node[element] = node
            members[member_count] = element
            member_count += 1
        member_bounds[node + 1] = member_count

    size = node + 1
    if size > MAX_NODES:
        raise InputError(Reason.PAGE_TOO_COMPLEX, nodes=MAX_NODES)
    start_array = start_array[:size]
    end_array = end_array[:size]
    depth, parent, previous, following = _edges(start_array, end_array)
    return Graph(
        outline=outline,
        start=start_array,
        end=end_array,
        depth=depth,
        parent=parent,
        previous=previous,
        following=following,
        line_nodes=line_node_array,
        members=member_array[:member_count],
        member_bounds=member_bound_array[: size + 1],
        element_node=element_node_array,
        roles=_shared_roles(outline, start_array, end_array),
    )


def _spans(outline: Outline) -> tuple[Ints, Ints, Ints]:
    """The start, the end and the element of each span that is to be a node. The lines come first, in their order."""
    atom_text: list[str] = outline.atom_text
    atom_line: IntView = outline.atom_line.data
    line_bounds: IntView = outline.line_bounds.data
    element_start: IntView = outline.elements.start.data
    element_end: IntView = outline.elements.end.data
    element_tag: IntView = outline.elements.tag.data
    is_image: ByteView = IS_IMAGE.view(np.uint8).data

    lines = len(line_bounds) - 1
    max_spans = lines + len(atom_text) + len(element_tag)
    start_array = int_zeros(max_spans)
    end_array = int_zeros(max_spans)
    element_array = np.full(max_spans, _NO_ELEMENT, np.intp)
    starts: IntView = start_array.data
    ends: IntView = end_array.data
    elements: IntView = element_array.data

    start_array[:lines] = outline.line_bounds[:-1]
    end_array[:lines] = outline.line_bounds[1:]
    span = lines

    line_chars: IntView = int_zeros(lines).data
    for atom in range(len(atom_text)):
        line_chars[atom_line[atom]] += len(atom_text[atom])
    for atom in range(len(atom_text)):
        if line_chars[atom_line[atom]] <= _MAX_SHORT_LINE_CHARS and len(atom_text[atom]) > 1:
            starts[span] = atom
            ends[span] = atom + 1
            span += 1

    for element in range(len(element_tag)):
        start = element_start[element]
        end = element_end[element]
        if start == end:
            continue
        line = atom_line[start]
        covers_whole_lines: cython.bint = line_bounds[line] == start and line_bounds[atom_line[end - 1] + 1] == end
        if not covers_whole_lines:
            tag = element_tag[element]
            if line_chars[line] > _MAX_SHORT_LINE_CHARS and tag != _LINK_TAG and not is_image[tag]:
                continue
            # An inline element that runs over a line's end is cut there, so that spans nest and never cross.
            end = min(end, line_bounds[line + 1])
        starts[span] = start
        ends[span] = end
        elements[span] = element
        span += 1
    return start_array[:span], end_array[:span], element_array[:span]


def _edges(start_array: Ints, end_array: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Depth, parent, and previous and following sibling, of spans that nest."""
    size = len(start_array)
    depth_array = int_zeros(size)
    parent_array = int_zeros(size)
    previous_array = np.arange(size)
    following_array = np.arange(size)
    start: IntView = start_array.data
    end: IntView = end_array.data
    depth: IntView = depth_array.data
    parent: IntView = parent_array.data
    previous: IntView = previous_array.data
    following: IntView = following_array.data

    for node in range(1, size):
        # Climbs from the node before to the first that still holds this one. The last one left is its sibling.
        sibling = node
        holder = node - 1
        while end[holder] <= start[node]:
            sibling = holder
            holder = parent[holder]
        parent[node] = holder
        depth[node] = depth[holder] + 1
        previous[node] = sibling
        following[sibling] = node
    return depth_array, parent_array, previous_array, following_array


def _shared_roles(outline: Outline, start: Ints, end: Ints) -> Ints:
    """For each span, the roles that all of its atoms have."""
    # `reduceat` reduces from each bound to the next, and needs a value to stand at the last one.
    atom_roles = int_zeros(len(outline.atom_element) + 1)
    atom_roles[:-1] = outline.elements.roles.take(outline.atom_element)
    bounds = int_zeros(2 * len(start))
    bounds[::2] = start
    bounds[1::2] = end
    return np.bitwise_and.reduceat(atom_roles, bounds)[::2].copy()

"""The features that describe a node by its place in the page. Each is named where it is computed.

To add one, add a column in the function that it belongs to, raise `FEATURE_VERSION`, and train the networks again.
"""

from __future__ import annotations

import cython
import numpy as np

from newsloom.page.arrays import Floats, Ints, int_zeros
from newsloom.page.graph import Graph
from newsloom.page.images import declared_size
from newsloom.page.loops.columns import LOG_SCALE, Columns
from newsloom.page.tags import TagRole
from newsloom.page.words import Char, Words

if cython.compiled:
    from cython.cimports.libc.math import copysign, fabs, log

    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    FloatView = cython.typedef(cython.float[::1])
    DoubleView = cython.typedef(cython.double[::1])
else:
    from math import copysign, fabs, log

    from newsloom.page.arrays import ByteView, DoubleView, FloatView, IntView

# The factors in this file only bring each feature to a range of about 1. The weights were trained with them.
_LOG_SCALE = cython.declare(cython.double, LOG_SCALE)

_H1 = cython.declare(cython.Py_ssize_t, TagRole.H1.value)
_HEADING = cython.declare(cython.Py_ssize_t, TagRole.HEADING.value)
_FACT = cython.declare(cython.Py_ssize_t, TagRole.FACT.value)
_STOP = cython.declare(cython.int, Char.STOP.value)
_COLON = cython.declare(cython.int, Char.COLON.value)
_QUOTE = cython.declare(cython.int, Char.QUOTE.value)
_BRACKET = cython.declare(cython.int, Char.BRACKET.value)
_BOILERPLATE = cython.declare(cython.int, Char.BOILERPLATE.value)


def add_position(columns: Columns, graph: Graph, title_matches: Floats, prose_totals: Floats) -> None:
    """Where the node is: in the page, in its prose, and from the text that looks most like the headline.

    `prose_totals` has the prose before each atom, and ends with the page's.
    """
    title_match: FloatView = columns.add("title_match")
    is_like_headline: FloatView = columns.add("is_like_headline")
    headline_likeness: FloatView = columns.add("page_headline_likeness")
    line_share: FloatView = columns.add("share_of_lines_before")
    prose_share: FloatView = columns.add("share_of_prose_before")
    lines_from_headline: FloatView = columns.add("lines_from_headline")
    prose_from_headline: FloatView = columns.add("prose_from_headline")
    holds_headline: FloatView = columns.add("holds_headline")
    page_prose: FloatView = columns.add("page_prose")
    log_depth: FloatView = columns.add("depth")

    start: IntView = graph.start.data
    end: IntView = graph.end.data
    depth: IntView = graph.depth.data
    roles: IntView = graph.roles.data
    atom_line: IntView = graph.outline.atom_line.data
    prose_before: FloatView = prose_totals.data
    matches: FloatView = title_matches.data

    likeness: DoubleView = np.zeros(len(start)).data
    headline: cython.Py_ssize_t = 0
    for node in range(len(start)):
        if roles[node] & _FACT:
            continue
        likeness[node] = matches[node]
        if roles[node] & _H1:
            likeness[node] += 0.25
        if roles[node] & _HEADING:
            likeness[node] += 0.1
        if likeness[node] > likeness[headline]:
            headline = node

    line_count: cython.double = len(graph.line_nodes)
    total_prose: cython.double = prose_before[-1] + 1
    log_total_prose = log(1 + total_prose) * 0.2
    best_likeness = likeness[headline]
    headline_start = start[headline]
    for node in range(len(start)):
        atom = start[node]
        line_distance: cython.double = atom_line[atom] - atom_line[headline_start]
        prose_distance: cython.double = prose_before[atom] - prose_before[headline_start]
        title_match[node] = matches[node]
        is_like_headline[node] = likeness[node] >= best_likeness - 0.01
        headline_likeness[node] = best_likeness
        line_share[node] = atom_line[atom] / line_count
        prose_share[node] = prose_before[atom] / total_prose
        lines_from_headline[node] = copysign(log(1 + fabs(line_distance)), line_distance) * 0.4
        prose_from_headline[node] = copysign(log(1 + fabs(prose_distance)), prose_distance) * 0.2
        holds_headline[node] = atom <= headline_start and end[node] >= end[headline]
        page_prose[node] = log_total_prose
        log_depth[node] = log(1 + depth[node]) * 0.5


def add_relatives(columns: Columns, graph: Graph, peer_groups: Ints, node_prose: Floats, node_length: Floats) -> None:
    """The node beside its parent, children, siblings and peers."""
    is_line: FloatView = columns.add("is_line")
    is_first_child: FloatView = columns.add("is_first_child")
    is_last_child: FloatView = columns.add("is_last_child")
    is_loose_text: FloatView = columns.add("is_loose_text")
    share_of_page_prose: FloatView = columns.add("share_of_page_prose")
    share_of_parent_prose: FloatView = columns.add("share_of_parent_prose")
    share_of_parent_length: FloatView = columns.add("share_of_parent_length")
    child_lines_prose: FloatView = columns.add("prose_in_child_lines")
    sibling_lines_prose: FloatView = columns.add("prose_in_sibling_lines")
    peers_prose: FloatView = columns.add("prose_in_peers")
    log_children: FloatView = columns.add("children")
    log_siblings: FloatView = columns.add("siblings")
    log_peers: FloatView = columns.add("peers")
    peers_mean_length: FloatView = columns.add("mean_length_of_peers")

    parents: IntView = graph.parent.data
    previous: IntView = graph.previous.data
    following: IntView = graph.following.data
    line_nodes: IntView = graph.line_nodes.data
    member_bounds: IntView = graph.member_bounds.data
    peers: IntView = peer_groups.data
    prose: FloatView = node_prose.data
    length: FloatView = node_length.data

    size = len(parents)
    children: IntView = int_zeros(size).data
    line_prose: DoubleView = np.zeros(size).data
    group_size: IntView = int_zeros(size).data
    group_prose: DoubleView = np.zeros(size).data
    group_length: DoubleView = np.zeros(size).data
    for line in range(len(line_nodes)):
        node = line_nodes[line]
        is_line[node] = True
        line_prose[parents[node]] += prose[node]
    for node in range(1, size):
        children[parents[node]] += 1
    for node in range(size):
        group = peers[node]
        group_size[group] += 1
        group_prose[group] += prose[node]
        group_length[group] += length[node]

    total_prose: cython.double = prose[0] + 1
    for node in range(size):
        parent = parents[node]
        group = peers[node]
        is_first_child[node] = previous[node] == node
        is_last_child[node] = following[node] == node
        is_loose_text[node] = member_bounds[node] == member_bounds[node + 1]
        share_of_page_prose[node] = prose[node] / total_prose
        share_of_parent_prose[node] = prose[node] / (prose[parent] + 1)
        share_of_parent_length[node] = length[node] / (length[parent] + 1)
        child_lines_prose[node] = line_prose[node] / total_prose
        sibling_lines_prose[node] = line_prose[parent] / total_prose
        peers_prose[node] = group_prose[group] / total_prose
        log_children[node] = log(1 + children[node]) * _LOG_SCALE
        log_siblings[node] = log_children[parent]
        log_peers[node] = log(1 + group_size[group]) * _LOG_SCALE
        peers_mean_length[node] = log(1 + group_length[group] / group_size[group]) * _LOG_SCALE


def add_line_shape(columns: Columns, graph: Graph, words: Words, node_length: Floats, text_groups: Ints) -> None:
    """How the text ends, whether it is part of a longer line, and whether the page has it twice."""
    ends_with_stop: FloatView = columns.add("ends_with_stop")
    ends_with_colon: FloatView = columns.add("ends_with_colon")
    ends_with_quote: FloatView = columns.add("ends_with_quote")
    ends_with_bracket: FloatView = columns.add("ends_with_bracket")
    ends_with_boilerplate: FloatView = columns.add("ends_with_boilerplate")
    is_part_of_line: FloatView = columns.add("is_part_of_line")
    line_length: FloatView = columns.add("line_length")
    log_copies: FloatView = columns.add("copies")

    start: IntView = graph.start.data
    end: IntView = graph.end.data
    line_nodes: IntView = graph.line_nodes.data
    atom_line: IntView = graph.outline.atom_line.data
    last_kinds: ByteView = words.last_kinds.data
    length: FloatView = node_length.data
    copies: IntView = np.bincount(text_groups).take(text_groups).data

    for node in range(len(start)):
        last_kind = last_kinds[end[node] - 1]
        line_node = line_nodes[atom_line[start[node]]]
        ends_with_stop[node] = last_kind == _STOP
        ends_with_colon[node] = last_kind == _COLON
        ends_with_quote[node] = last_kind == _QUOTE
        ends_with_bracket[node] = last_kind == _BRACKET
        ends_with_boilerplate[node] = last_kind == _BOILERPLATE
        is_part_of_line[node] = line_node < node
        line_length[node] = log(1 + length[line_node]) * _LOG_SCALE
        if length[node] > 0:
            log_copies[node] = log(1 + copies[node]) * _LOG_SCALE


def add_image_size(columns: Columns, graph: Graph) -> None:
    """The size that an image's markup declares. An unknown side reads as a middling one, of about 150 pixels."""
    log_width: FloatView = columns.add("image_width")
    log_height: FloatView = columns.add("image_height")
    is_image: FloatView = columns.add("is_image")

    objects = graph.outline.elements.objects
    element_node: IntView = graph.element_node.data
    images: IntView = graph.pictures.data
    width: cython.int
    height: cython.int
    for place in range(len(images)):
        node = element_node[images[place]]
        width, height = declared_size(objects[images[place]])
        log_width[node] = _log_side(width)
        log_height[node] = _log_side(height)
        is_image[node] = True


@cython.cfunc
def _log_side(pixels: cython.int) -> cython.double:
    if pixels == 0:
        return 0
    return (log(1 + pixels) - 5) * 0.5

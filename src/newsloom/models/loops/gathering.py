"""Works out which rows each node of a network reads, and where each node lies from the drafted article."""

from __future__ import annotations

from typing import NamedTuple

import cython
import numpy as np

from newsloom.page.arrays import Floats, Ints, int_zeros
from newsloom.page.graph import Graph
from newsloom.page.loops.columns import Columns
from newsloom.page.tags import TagRole

if cython.compiled:
    from cython.cimports.libc.math import copysign, exp, fabs, log

    IntView = cython.typedef(cython.Py_ssize_t[::1])
    FloatView = cython.typedef(cython.float[::1])
    IntTable = cython.typedef(cython.Py_ssize_t[:, ::1])
else:
    from math import copysign, exp, fabs, log

    from newsloom.page.arrays import FloatView, IntTable, IntView

# A menu spans many lines of links, with hardly a word between them. The content network was trained with these.
_MIN_MENU_BREAKS = cython.declare(cython.int, 5)
_MIN_MENU_LINKED_WORDS = cython.declare(cython.int, 10)
_MAX_MENU_UNLINKED_WORDS = 30
_MAX_MENU_UNLINKED_SHARE = 0.15

_FACT = cython.declare(cython.Py_ssize_t, TagRole.FACT.value)
_MAX_LOGIT = cython.declare(cython.double, 50)
"""Keeps `exp` from overflowing."""
_EDGE_WORDS = 10
"""The drafted body begins and ends this many words in, so that a stray line does not move its edges."""


class NodePositions(NamedTuple):
    """Which of one page's nodes the network reads, and where they are, in lines."""

    nodes: Ints
    first_line: Ints
    last_line: Ints
    line_rows: Ints
    line_length: Floats
    shown: Floats


class Gathering(NamedTuple):
    """How a layer gathers its input. Each node sends a *message* along each type of edge, the first being to itself.

    A node sums rows of one table, which has the means of the groups' messages, and then the messages, node by node.
    """

    members: Ints
    """The messages that are averaged, group by group."""
    starts: Ints
    """Where each group begins among the members."""
    shares: Floats
    """A row for each group, with what its sum is multiplied by. The first is 0, for the nodes without children."""
    rows: Ints
    """For each node: the rows of itself, of its neighbours and of its groups."""


def plan_gathering(neighbour_array: Ints, group_array: Ints) -> Gathering:
    """The arguments are those of `Inputs`. A group of one needs no mean, and is read as its node's own message."""
    neighbours: IntTable = np.ascontiguousarray(neighbour_array, np.intp).data
    groups: IntTable = np.ascontiguousarray(group_array, np.intp).data
    size: cython.Py_ssize_t = group_array.shape[0]
    group_types: cython.Py_ssize_t = group_array.shape[1]
    first_group_type: cython.Py_ssize_t = 1 + neighbour_array.shape[1]
    edge_types = first_group_type + group_types

    group_size: IntTable = int_zeros(group_types, size).data
    means: cython.Py_ssize_t = 1
    for group_type in range(group_types):
        for node in range(size):
            group = groups[node, group_type]
            group_size[group_type, group] += 1
            if group_size[group_type, group] == 2:
                means += 1

    member_array = int_zeros(group_types * size + 1)
    start_array = int_zeros(means)
    share_array = np.zeros(means, np.float32)
    members: IntView = member_array.data
    starts: IntView = start_array.data
    shares: FloatView = share_array.data
    group_row: IntTable = int_zeros(group_types, size).data
    next_member: IntView = int_zeros(means).data
    member_count: cython.Py_ssize_t = 1
    mean_count: cython.Py_ssize_t = 1
    for group_type in range(group_types):
        for node in range(size):
            group = groups[node, group_type]
            message = node * edge_types + first_group_type + group_type
            if group_size[group_type, group] == 1:
                group_row[group_type, group] = means + message
                continue
            if not group_row[group_type, group]:
                group_row[group_type, group] = mean_count
                starts[mean_count] = member_count
                next_member[mean_count] = member_count
                shares[mean_count] = 1.0 / group_size[group_type, group]
                member_count += group_size[group_type, group]
                mean_count += 1
            mean = group_row[group_type, group]
            members[next_member[mean]] = message
            next_member[mean] += 1

    row_array = int_zeros(size, edge_types)
    rows: IntTable = row_array.data
    for node in range(size):
        rows[node, 0] = means + node * edge_types
        for edge_type in range(1, first_group_type):
            rows[node, edge_type] = means + neighbours[node, edge_type - 1] * edge_types + edge_type
        # The first type groups the nodes by their parent, and it is the parent that reads the group.
        rows[node, first_group_type] = group_row[0, node]
        for group_type in range(1, group_types):
            rows[node, first_group_type + group_type] = group_row[group_type, groups[node, group_type]]
    return Gathering(member_array[:member_count], start_array, share_array[:, None], row_array)


def neighbours_of(graph: Graph) -> Ints:
    """A row for each node: its parent, its previous and following sibling, and the lines before and after it."""
    nodes = np.arange(len(graph))
    return _neighbours(graph, nodes, nodes)


def _neighbours(graph: Graph, node_array: Ints, row_array: Ints) -> Ints:
    """The neighbours of these nodes, each given by its entry in `row_array`."""
    nodes: IntView = node_array.data
    row_of: IntView = row_array.data
    parent: IntView = graph.parent.data
    previous: IntView = graph.previous.data
    following: IntView = graph.following.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    line_nodes: IntView = graph.line_nodes.data
    atom_line: IntView = graph.outline.atom_line.data
    neighbour_array = int_zeros(len(nodes), 5)
    neighbours: IntTable = neighbour_array.data
    last_line = len(line_nodes) - 1
    for row in range(len(nodes)):
        node = nodes[row]
        neighbours[row, 0] = row_of[parent[node]]
        neighbours[row, 1] = row_of[previous[node]]
        neighbours[row, 2] = row_of[following[node]]
        neighbours[row, 3] = row_of[line_nodes[max(atom_line[start[node]] - 1, 0)]]
        neighbours[row, 4] = row_of[line_nodes[min(atom_line[end[node] - 1] + 1, last_line)]]
    return neighbour_array


def folded_edges(graph: Graph, peer_array: Ints, node_array: Ints, row_array: Ints) -> tuple[Ints, Ints]:
    """The neighbours and the groups of `Inputs`, for the nodes and rows from `fold_menus`."""
    neighbour_array = _neighbours(graph, node_array, row_array)
    group_array = int_zeros(len(node_array), 2)
    neighbours: IntTable = neighbour_array.data
    groups: IntTable = group_array.data
    nodes: IntView = node_array.data
    peers: IntView = peer_array.data
    # Groups are numbered below the count of rows, so each takes the row of one of its members.
    peer_row: IntView = int_zeros(len(peers)).data
    for row in range(len(nodes)):
        peer_row[peers[nodes[row]]] = row
    for row in range(len(nodes)):
        groups[row, 0] = neighbours[row, 0]
        groups[row, 1] = peer_row[peers[nodes[row]]]
    return neighbour_array, group_array


def node_positions(graph: Graph, node_length: Floats, node_array: Ints, row_array: Ints) -> NodePositions:
    """The positions of the nodes from `fold_menus`."""
    nodes: IntView = node_array.data
    row_of: IntView = row_array.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    roles: IntView = graph.roles.data
    line_nodes: IntView = graph.line_nodes.data
    atom_line: IntView = graph.outline.atom_line.data
    length: FloatView = node_length.data
    positions = NodePositions(
        nodes=node_array,
        first_line=int_zeros(len(nodes)),
        last_line=int_zeros(len(nodes)),
        line_rows=int_zeros(len(line_nodes)),
        line_length=np.zeros(len(line_nodes), np.float32),
        shown=np.zeros(len(nodes), np.float32),
    )
    first_line: IntView = positions.first_line.data
    last_line: IntView = positions.last_line.data
    line_rows: IntView = positions.line_rows.data
    line_length: FloatView = positions.line_length.data
    shown: FloatView = positions.shown.data
    for row in range(len(nodes)):
        node = nodes[row]
        first_line[row] = atom_line[start[node]]
        last_line[row] = atom_line[end[node] - 1]
        shown[row] = not roles[node] & _FACT
    for line in range(len(line_nodes)):
        node = line_nodes[line]
        row = row_of[node]
        line_rows[line] = row
        is_outside_menus: cython.bint = nodes[row] == node
        if is_outside_menus and shown[row]:
            line_length[line] = length[node]
    return positions


def fold_menus(graph: Graph, length: Floats, node_linked: Floats) -> tuple[Ints, Ints]:
    """The nodes that are not inside a menu; and for every node, its own place among those, or its menu's."""
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    atom_line: IntView = graph.outline.atom_line.data
    linked: FloatView = node_linked.data
    unlinked: FloatView = (length - node_linked).data
    max_unlinked: FloatView = np.minimum(_MAX_MENU_UNLINKED_SHARE * length, _MAX_MENU_UNLINKED_WORDS).data
    kept_array = int_zeros(len(start))
    row_array = int_zeros(len(start))
    kept: IntView = kept_array.data
    rows: IntView = row_array.data

    row: cython.Py_ssize_t = 0
    menu_end: cython.Py_ssize_t = 0
    for node in range(1, len(start)):
        if start[node] >= menu_end:
            row += 1
            kept[row] = node
            breaks = atom_line[end[node] - 1] - atom_line[start[node]]
            is_link_list: cython.bint = breaks >= _MIN_MENU_BREAKS and linked[node] >= _MIN_MENU_LINKED_WORDS
            if is_link_list and unlinked[node] < max_unlinked[node]:
                menu_end = end[node]
        rows[node] = row
    return kept_array[: row + 1], row_array


def bearings(positions: NodePositions, body_logits: Floats, title_probabilities: Floats) -> Floats:
    """A row for each node, with where it lies from the drafted body and headline."""
    first_lines = positions.first_line
    body_totals = _body_totals(positions, body_logits)
    columns = Columns(len(first_lines))
    log_before: FloatView = columns.add("body_before")
    log_after: FloatView = columns.add("body_after")
    from_top: FloatView = columns.add("lines_from_body_top")
    from_bottom: FloatView = columns.add("lines_from_body_bottom")
    from_headline: FloatView = columns.add("lines_from_headline")
    log_total: FloatView = columns.add("body_length")
    headline_gap: FloatView = columns.add("lines_from_headline_to_body")
    share_before: FloatView = columns.add("share_of_body_before")
    share_after: FloatView = columns.add("share_of_body_after")
    share_inside: FloatView = columns.add("share_of_body_inside")
    holds_headline: FloatView = columns.add("holds_headline")
    headline_probability: FloatView = columns.add("headline_probability")

    first_line: IntView = first_lines.data
    last_line: IntView = positions.last_line.data
    body: FloatView = body_totals.data
    title: FloatView = title_probabilities.data
    body_length = body_totals[-1]
    edge = min(_EDGE_WORDS, 0.1 * (body_length + 1))
    top: cython.Py_ssize_t = int(body_totals.searchsorted(edge)) - 1
    bottom: cython.Py_ssize_t = int(body_totals.searchsorted(body_length - edge)) - 1
    headline: cython.Py_ssize_t = first_lines.item(title_probabilities.argmax())
    total: cython.double = body[-1] + 1
    page_log_total = _signed_log(total)
    page_headline_gap = _signed_log(top - headline)

    for node in range(len(first_line)):
        first = first_line[node]
        last = last_line[node]
        before = body[first]
        after = body[-1] - body[last + 1]
        log_before[node] = _signed_log(before)
        log_after[node] = _signed_log(after)
        from_top[node] = _signed_log(first - top)
        from_bottom[node] = _signed_log(last - bottom)
        from_headline[node] = _signed_log(first - headline)
        log_total[node] = page_log_total
        headline_gap[node] = page_headline_gap
        share_before[node] = before / total
        share_after[node] = after / total
        share_inside[node] = 1 - (before + after + 1) / total
        holds_headline[node] = first <= headline <= last
        headline_probability[node] = title[node]
    return columns.table()


def _body_totals(positions: NodePositions, logit_array: Floats) -> Floats:
    """The drafted body's length before each line, and then its whole length."""
    line_rows: IntView = positions.line_rows.data
    line_length: FloatView = positions.line_length.data
    logits: FloatView = logit_array.data
    total_array = np.zeros(len(line_rows) + 1, np.float32)
    totals: FloatView = total_array.data
    for line in range(len(line_rows)):
        totals[line + 1] = totals[line]
        if line_length[line]:
            probability: cython.double = 1 / (1 + exp(min(-logits[line_rows[line]], _MAX_LOGIT)))
            # Squared, the many lines that are only faintly like the body add up to little.
            totals[line + 1] += probability * probability * line_length[line]
    return total_array


@cython.cfunc
def _signed_log(value: cython.double) -> cython.double:
    """The factor brings distances to a range of about 1."""
    return copysign(log(1 + fabs(value)), value) * 0.35

"""The features of where a line stands: among the selected lines, from the landmarks, in its box, and beside images."""

from __future__ import annotations

import cython
import numpy as np
from turbohtml import Element

from newsloom.models.content import Head
from newsloom.models.line_inputs import Candidates
from newsloom.page.arrays import Ints, int_zeros
from newsloom.page.loops.columns import Columns
from newsloom.page.tags import IS_IMAGE, NUMBER, TagRole

if cython.compiled:
    from cython.cimports.libc.math import log

    ByteView = cython.typedef(cython.uchar[::1])
    FloatView = cython.typedef(cython.float[::1])
    IntView = cython.typedef(cython.Py_ssize_t[::1])
else:
    from math import log

    from newsloom.page.arrays import ByteView, FloatView, IntView

_LINK = cython.declare(cython.Py_ssize_t, TagRole.LINK.value)
_H1 = cython.declare(cython.Py_ssize_t, TagRole.H1.value)
_HEADING = cython.declare(cython.Py_ssize_t, TagRole.HEADING.value)
_CONTROL = cython.declare(cython.Py_ssize_t, TagRole.CONTROL.value)
_RULE_TAG = cython.declare(cython.Py_ssize_t, NUMBER["hr"])
_NONE = cython.declare(cython.Py_ssize_t, -1)
_MIN_SENTENCE_WORDS = cython.declare(cython.double, 12)
_MAX_HEADLINE_WORDS = cython.declare(cython.double, 25)
_MAX_LEVELS = cython.declare(cython.int, 7)
_ALT_TEXT_CHARS = cython.declare(cython.int, 20)
"""A line whose first characters are in an image's alt text is taken to be that text."""
_HEAD_NAMES = [f"network_{head.name.lower()}" for head in Head if head < Head.PICTURE]


@cython.cfunc
@cython.inline
def _log_count(count: cython.double) -> cython.double:
    """Brings a count of up to some hundreds near the range of the other features."""
    return log(1 + max(count, 0)) * 0.4


def add_first_stage(columns: Columns, candidates: Candidates) -> None:
    """What the content network and the decoder, or a template, made of each line."""
    is_selected: FloatView = columns.add("is_selected")
    has_run: FloatView = columns.add("network_has_run")
    logit: FloatView = columns.add("network_body_logit")
    selected: ByteView = candidates.is_selected.view(np.uint8).data
    heads = candidates.probabilities[: Head.PICTURE].take(candidates.nodes, axis=1)
    body: FloatView = heads[Head.BODY].data
    has_network: cython.bint = bool(heads.any())
    for row in range(len(selected)):
        is_selected[row] = selected[row]
        if has_network:
            has_run[row] = 1
            # Tells "unlikely" from "all but impossible", and the same at the other end.
            logit[row] = 0.25 * log((body[row] + 0.01) / (1.01 - body[row]))
    columns.extend(_HEAD_NAMES, heads.T)


def add_order(columns: Columns, candidates: Candidates) -> None:
    """Where each line is among the selected ones."""
    log_before: FloatView = columns.add("selected_words_before")
    log_after: FloatView = columns.add("selected_words_after")
    share_before: FloatView = columns.add("share_of_selected_words_before")
    log_total: FloatView = columns.add("selected_words")
    is_opening: FloatView = columns.add("has_no_sentence_before")
    is_closing: FloatView = columns.add("has_no_sentence_after")
    near_first: FloatView = columns.add("nearness_to_first_selected")
    near_last: FloatView = columns.add("nearness_to_last_selected")
    skipped: FloatView = columns.add("lines_skipped_before")
    log_words: FloatView = columns.add("words")
    relative_words: FloatView = columns.add("words_against_mean")

    lines: IntView = candidates.lines.data
    nodes: IntView = candidates.nodes.data
    selected: ByteView = candidates.is_selected.view(np.uint8).data
    length: FloatView = candidates.page.features.length.data
    linked: FloatView = candidates.page.features.linked.data
    all_words: cython.double = 0
    all_lines: cython.double = 0
    first_sentence: cython.Py_ssize_t = len(nodes)
    last_sentence: cython.Py_ssize_t = 0
    for row in range(len(nodes)):
        if selected[row]:
            all_words += length[nodes[row]]
            all_lines += 1
            if length[nodes[row]] - linked[nodes[row]] >= _MIN_SENTENCE_WORDS:
                first_sentence = min(first_sentence, row)
                last_sentence = row

    words_so_far: cython.double = 0
    lines_so_far: cython.double = 0
    for row in range(len(nodes)):
        words = length[nodes[row]]
        log_before[row] = _log_count(words_so_far / 10)
        share_before[row] = words_so_far / (all_words + 1)
        near_first[row] = 1 / (1 + lines_so_far)
        if selected[row]:
            words_so_far += words
            lines_so_far += 1
        log_after[row] = _log_count((all_words - words_so_far) / 10)
        near_last[row] = 1 / (1 + all_lines - lines_so_far)
        log_total[row] = _log_count(all_words / 50)
        is_opening[row] = row <= first_sentence
        is_closing[row] = row >= last_sentence
        skipped[row] = _log_count(lines[row] - lines[max(row - 1, 0)] - 1)
        log_words[row] = _log_count(words)
        relative_words[row] = 2 * (log_words[row] - _log_count(all_words / max(all_lines, 1)))


def add_landmarks(columns: Columns, candidates: Candidates) -> None:
    """Where each line is from the headline and from the body's container."""
    is_headline: FloatView = columns.add("is_headline")
    is_before_headline: FloatView = columns.add("is_before_headline")
    after_headline: FloatView = columns.add("lines_after_headline")
    follows_other_headline: FloatView = columns.add("follows_another_h1")
    is_child: FloatView = columns.add("is_child_of_container")
    is_before: FloatView = columns.add("is_before_container")
    is_after: FloatView = columns.add("is_after_container")
    is_in_box: FloatView = columns.add("is_in_article_box")
    levels_above: FloatView = columns.add("levels_above_container")
    parent_linked: FloatView = columns.add("linked_share_of_parent")
    parent_words: FloatView = columns.add("words_in_parent")

    graph = candidates.page.graph
    lines: IntView = candidates.lines.data
    nodes: IntView = candidates.nodes.data
    parent: IntView = graph.parent.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    roles: IntView = graph.roles.data
    length: FloatView = candidates.page.features.length.data
    linked: FloatView = candidates.page.features.linked.data
    headline: cython.Py_ssize_t = candidates.landmarks.headline
    container: cython.Py_ssize_t = candidates.landmarks.container
    article_box: cython.Py_ssize_t = candidates.landmarks.article_box
    other_headline: cython.Py_ssize_t = 0
    for row in range(len(nodes)):
        node = nodes[row]
        atom = start[node]
        is_headline[row] = lines[row] == headline and length[node] <= _MAX_HEADLINE_WORDS
        is_before_headline[row] = lines[row] < headline
        after_headline[row] = _log_count(lines[row] - headline)
        if roles[node] & _H1 and lines[row] > headline + 1:
            other_headline = node
        follows_other_headline[row] = other_headline != 0 and parent[other_headline] != container
        is_child[row] = parent[node] == container
        is_before[row] = atom < start[container]
        is_after[row] = atom >= end[container]
        is_in_box[row] = start[article_box] <= atom < end[article_box]
        levels: cython.int = 0
        box = container
        while levels < _MAX_LEVELS and not start[box] <= atom < end[box]:
            box = parent[box]
            levels += 1
        levels_above[row] = levels * 0.3
        parent_linked[row] = linked[parent[node]] / length[parent[node]]
        parent_words[row] = _log_count(length[parent[node]] / 10)


def add_boxes(columns: Columns, candidates: Candidates) -> Ints:
    """What each line's box is like, such as a teaser or a form. Gives the boxes.

    A line's *box* is the largest node that has the line and does not hold the body's container.
    """
    has_own_box: FloatView = columns.add("is_its_own_box")
    opens_box: FloatView = columns.add("opens_box")
    closes_box: FloatView = columns.add("closes_box")
    box_words: FloatView = columns.add("words_in_box")
    box_linked: FloatView = columns.add("linked_share_of_box")
    box_images: FloatView = columns.add("images_in_box")
    has_control: FloatView = columns.add("box_has_control")
    has_heading: FloatView = columns.add("box_has_heading")

    graph = candidates.page.graph
    nodes: IntView = candidates.nodes.data
    parent: IntView = graph.parent.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    atom_element: IntView = graph.outline.atom_element.data
    tag: IntView = graph.outline.elements.tag.data
    element_roles: IntView = graph.outline.elements.roles.data
    length: FloatView = candidates.page.features.length.data
    linked: FloatView = candidates.page.features.linked.data
    is_image: ByteView = IS_IMAGE.view(np.uint8).data
    container: cython.Py_ssize_t = candidates.landmarks.container
    box_array = int_zeros(len(nodes))
    boxes: IntView = box_array.data

    box: cython.Py_ssize_t = 0
    images: cython.Py_ssize_t = 0
    any_roles: cython.Py_ssize_t = 0
    for row in range(len(nodes)):
        node = nodes[row]
        if row == 0 or start[node] >= end[box]:
            opens_box[row] = 1
            box = node
            while start[parent[box]] > start[container] or end[parent[box]] < end[container]:
                box = parent[box]
            images = 0
            any_roles = 0
            for atom in range(start[box], end[box]):
                images += is_image[tag[atom_element[atom]]]
                any_roles |= element_roles[atom_element[atom]]
        boxes[row] = box
        has_own_box[row] = box == node
        closes_box[row] = end[node] == end[box]
        box_words[row] = _log_count(length[box] / 10)
        box_linked[row] = linked[box] / length[box]
        box_images[row] = _log_count(images)
        has_control[row] = any_roles & _CONTROL != 0
        has_heading[row] = any_roles & _HEADING != 0
    return box_array


def add_images(columns: Columns, candidates: Candidates) -> Ints:
    """What stands next to each line with no words between. Gives the image before each line, or -1."""
    follows_rule: FloatView = columns.add("follows_rule")
    follows_image: FloatView = columns.add("follows_image")
    picture_before: FloatView = columns.add("network_picture_before")
    follows_linked_image: FloatView = columns.add("follows_linked_image")
    is_alt_text: FloatView = columns.add("is_alt_text")
    share_with_before: FloatView = columns.add("share_of_box_with_image_before")
    shares_line: FloatView = columns.add("shares_line_with_image")
    precedes_image: FloatView = columns.add("precedes_image")
    share_with_after: FloatView = columns.add("share_of_box_with_image_after")

    graph = candidates.page.graph
    elements = graph.outline.elements
    objects: list[Element] = elements.objects
    tag: IntView = elements.tag.data
    element_start: IntView = elements.start.data
    element_roles: IntView = elements.roles.data
    element_node: IntView = graph.element_node.data
    atom_text: list[str] = graph.outline.atom_text
    atom_element: IntView = graph.outline.atom_element.data
    nodes: IntView = candidates.nodes.data
    parent: IntView = graph.parent.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    length: FloatView = candidates.page.features.length.data
    is_picture: FloatView = candidates.probabilities[Head.PICTURE].data
    is_image: ByteView = IS_IMAGE.view(np.uint8).data

    has_rule_before: IntView = int_zeros(len(atom_text) + 1).data
    for element in range(len(tag)):
        if tag[element] == _RULE_TAG:
            has_rule_before[element_start[element]] = 1

    before_array = int_zeros(len(nodes))
    before: IntView = before_array.data
    for row in range(len(nodes)):
        node = nodes[row]
        follows_rule[row] = has_rule_before[start[node]]
        first_text = start[node]
        while first_text < end[node] - 1 and not atom_text[first_text]:
            first_text += 1
        last_text = end[node] - 1
        while last_text > first_text and not atom_text[last_text]:
            last_text -= 1

        image = _image_beside(first_text, -1, atom_text, atom_element, tag, is_image)
        before[row] = image
        if image != _NONE:
            follows_image[row] = 1
            picture_before[row] = is_picture[max(element_node[image], 0)]
            follows_linked_image[row] = element_roles[image] & _LINK != 0
            is_alt_text[row] = atom_text[first_text][:_ALT_TEXT_CHARS] in (objects[image].attr("alt") or "")
            shares_line[row] = element_start[image] >= start[node]
            share_with_before[row] = length[node] / length[_box_with(node, element_start[image], parent, start, end)]
        image = _image_beside(last_text, 1, atom_text, atom_element, tag, is_image)
        if image != _NONE:
            precedes_image[row] = 1
            share_with_after[row] = length[node] / length[_box_with(node, element_start[image], parent, start, end)]
    return before_array


@cython.cfunc
def _image_beside(
    atom: cython.Py_ssize_t,
    step: cython.Py_ssize_t,
    atom_text: list[str],
    atom_element: IntView,
    tag: IntView,
    is_image: ByteView,
) -> cython.Py_ssize_t:
    """The first image on one side of the atom, if no text comes before it."""
    atom += step
    while 0 <= atom < len(atom_text) and not atom_text[atom]:
        element: cython.Py_ssize_t = atom_element[atom]
        if is_image[tag[element]]:
            return element
        atom += step
    return _NONE


@cython.cfunc
def _box_with(
    node: cython.Py_ssize_t, atom: cython.Py_ssize_t, parent: IntView, start: IntView, end: IntView
) -> cython.Py_ssize_t:
    """The smallest node that holds both the node and the atom."""
    while not start[node] <= atom < end[node]:
        node = parent[node]
    return node

"""Reads each node's tokens, and groups the nodes that are marked up alike."""

from __future__ import annotations

from typing import NamedTuple

import cython
import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Ints, groups_of, int_zeros
from newsloom.page.graph import Graph
from newsloom.page.images import image_url
from newsloom.page.tokens import FIRST_WORD_SLOTS, LAST_WORD_SLOTS, MARKUP_SLOTS, TOKEN_BUCKETS
from newsloom.page.words import Words, split_words

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    HashView = cython.typedef(cython.uint[::1])
    TokenTable = cython.typedef(cython.int[:, ::1])
else:
    from newsloom.page.arrays import HashView, IntView, TokenTable

_MARKUP_SLOTS = cython.declare(cython.int, MARKUP_SLOTS)
_FIRST_WORD_SLOTS = cython.declare(cython.int, FIRST_WORD_SLOTS)
_LAST_WORD_SLOTS = cython.declare(cython.int, LAST_WORD_SLOTS)
_TOKEN_MASK = cython.declare(cython.uint, TOKEN_BUCKETS - 1)

# Utility classes run to dozens of words, which would crowd the tags and the other elements out of the slots.
_MAX_ATTRIBUTE_WORDS = cython.declare(cython.int, 6)
_MAX_ATTRIBUTE_CHARS = cython.declare(cython.int, 60)
_IMAGE_URL_CHARS = 28
"""About the length of a file's name."""
_DESCRIBED_SELECTOR = '[itemprop],a:is([rel~="author"],[rel~="next"],[rel~="tag"])'

# Added to a word's hash, a salt keeps it apart from the same word in a class name or at another place in the text.
_FIRST_WORD_SALT = cython.declare(cython.uint, 1)
_OPENING_SALT = cython.declare(cython.uint, 2)
_CLOSING_SALT = cython.declare(cython.uint, 3)
_CLASS_MULTIPLIER = cython.declare(cython.Py_ssize_t, 0x9E3779B97F5)
"""Spreads a class's number over a path's hash. Times the most elements that a page may have, it fits in 63 bits."""


class Classes(NamedTuple):
    """The `class` attributes of the graph's members."""

    values: list[str]
    """The distinct ones, of which the first is empty."""
    of_member: Ints
    """Each member's place in `values`."""


def read_classes(graph: Graph) -> Classes:
    """Reads each member's `class` attribute."""
    objects: list[Element] = graph.outline.elements.objects
    members: IntView = graph.members.data
    number_array = int_zeros(len(members))
    of_member: IntView = number_array.data
    attribute = Element.attr  # looked up once, and not for every element

    numbers: dict[str, int] = {"": 0}
    for member in range(len(members)):
        value = attribute(objects[members[member]], "class")
        if value:
            of_member[member] = numbers.setdefault(value, len(numbers))
    return Classes(list(numbers), number_array)


def group_peers(graph: Graph, classes: Classes) -> Ints:
    """Numbers the nodes so that those with the same DOM path and class share a number."""
    path: IntView = graph.outline.elements.path.data
    atom_element: IntView = graph.outline.atom_element.data
    start: IntView = graph.start.data
    members: IntView = graph.members.data
    member_bounds: IntView = graph.member_bounds.data
    member_class: IntView = classes.of_member.data
    key_array = int_zeros(len(start))
    keys: IntView = key_array.data

    for node in range(len(start)):
        outermost = member_bounds[node]
        if outermost < member_bounds[node + 1]:
            keys[node] = path[members[outermost]] ^ (member_class[outermost] + 1) * _CLASS_MULTIPLIER
        else:
            keys[node] = path[atom_element[start[node]]]
    return groups_of(key_array)


def node_tokens(graph: Graph, words: Words, classes: Classes) -> Ints:
    """A row for each node: the markup's slots, then the text's."""
    table = np.zeros((len(graph), MARKUP_SLOTS + FIRST_WORD_SLOTS + LAST_WORD_SLOTS), np.int32)
    _fill_markup_slots(table, graph, classes)
    _fill_text_slots(table, graph, words)
    return table


def _descriptions(graph: Graph) -> list[str | None]:
    """For each element, its `id`, or what describes it better."""
    elements = graph.outline.elements
    descriptions: list[str | None] = [None] * len(elements.objects)
    root = elements.objects[0]
    for element in [root, *root.select("[id]")]:
        if element in elements.index:
            descriptions[elements.index[element]] = element.attr("id")
    for element in root.select(_DESCRIBED_SELECTOR):
        if element in elements.index:
            descriptions[elements.index[element]] = element.attr("itemprop") or element.attr("rel") or ""
    for image in graph.pictures.tolist():
        path = image_url(elements.objects[image]).partition("?")[0]
        descriptions[image] = path[-_IMAGE_URL_CHARS:]
    return descriptions


def _attribute_words(graph: Graph, classes: Classes) -> tuple[Words, Ints]:
    """The words of the attribute values, and which two values each member has: its class, and its name."""
    members: IntView = graph.members.data
    descriptions: list[str | None] = _descriptions(graph)
    value_array = int_zeros(2 * len(members))
    value_array[::2] = classes.of_member
    values: IntView = value_array.data

    strings: list[str] = classes.values.copy()
    for member in range(len(members)):
        name = descriptions[members[member]]
        if name:
            values[2 * member + 1] = len(strings)
            strings.append(name)
    for place in range(len(strings)):
        value: str = strings[place]
        strings[place] = value[:_MAX_ATTRIBUTE_CHARS]
    return split_words(strings, camel_case=True), value_array


def _fill_markup_slots(table: Ints, graph: Graph, classes: Classes) -> None:
    """Goes from the innermost element outwards, so that the outer wrappers are left out where slots run short."""
    words, value_array = _attribute_words(graph, classes)
    tokens: TokenTable = table.data
    values: IntView = value_array.data
    hashes: HashView = words.hashes.data
    offsets: IntView = words.offsets.data
    tag: IntView = graph.outline.elements.tag.data
    members: IntView = graph.members.data
    member_bounds: IntView = graph.member_bounds.data

    for node in range(len(member_bounds) - 1):
        slot: cython.int = 0
        for member in range(member_bounds[node + 1] - 1, member_bounds[node] - 1, -1):
            if slot == _MARKUP_SLOTS:
                break
            tokens[node, slot] = tag[members[member]] + 1
            slot += 1
            for attribute in range(2 * member + 1, 2 * member - 1, -1):
                value = values[attribute]
                if not value:
                    continue
                first = offsets[value]
                after = min(offsets[value + 1], first + _MAX_ATTRIBUTE_WORDS)
                for word in range(after - 1, first - 1, -1):
                    token = hashes[word] & _TOKEN_MASK
                    if token and slot < _MARKUP_SLOTS:
                        tokens[node, slot] = token
                        slot += 1


def _fill_text_slots(table: Ints, graph: Graph, words: Words) -> None:
    tokens: TokenTable = table.data
    hashes: HashView = words.hashes.data
    offsets: IntView = words.offsets.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data

    slots = _MARKUP_SLOTS + _FIRST_WORD_SLOTS + _LAST_WORD_SLOTS
    for node in range(len(start)):
        first = offsets[start[node]]
        after = offsets[end[node]]
        salt = _FIRST_WORD_SALT
        for word in range(first, min(after, first + _FIRST_WORD_SLOTS)):
            tokens[node, _MARKUP_SLOTS + word - first] = (hashes[word] + salt) & _TOKEN_MASK
            salt = _OPENING_SALT
        for word in range(max(first, after - _LAST_WORD_SLOTS), after):
            tokens[node, slots + word - after] = (hashes[word] + _CLOSING_SALT) & _TOKEN_MASK

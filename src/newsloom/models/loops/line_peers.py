"""Compares each line with the others and with the metadata, and gives the edges between lines."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.models.content import Head
from newsloom.models.line_inputs import Candidates
from newsloom.models.loops.line_markup import Markup
from newsloom.page.arrays import Ints, int_zeros
from newsloom.page.loops.columns import Columns
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.page.words import Char, Words

if cython.compiled:
    from cython.cimports.libc.math import log

    ByteView = cython.typedef(cython.uchar[::1])
    FloatTable = cython.typedef(cython.float[:, ::1])
    FloatView = cython.typedef(cython.float[::1])
    HashView = cython.typedef(cython.uint[::1])
    IntTable = cython.typedef(cython.Py_ssize_t[:, ::1])
    IntView = cython.typedef(cython.Py_ssize_t[::1])
else:
    from math import log

    from newsloom.page.arrays import ByteView, FloatTable, FloatView, HashView, IntTable, IntView

_COMPARED_CHARS = cython.declare(cython.int, 40)
"""Two texts that open with this many equal characters are taken for copies, of which one may be cut short."""
_MIN_COMPARED_CHARS = cython.declare(cython.int, 12)
"""A shorter text may be in the description by chance."""
_MAX_HEADING_WORDS = cython.declare(cython.double, 15)
_MAX_NAMES = 8
"""This bounds the work on a page that declares hundreds of authors."""
_HEADING_OR_STRONG = cython.declare(cython.Py_ssize_t, (TagRole.HEADING | TagRole.STRONG).value)
_LINK = cython.declare(cython.Py_ssize_t, TagRole.LINK.value)
_STOP = cython.declare(cython.int, Char.STOP.value)
_SEVERAL = cython.declare(cython.Py_ssize_t, -1)

_GROUPINGS = ("style", "parent", "box", "class", "image")
_TRAITS = ("lines", "share_of_body", "selected", "words", "stops", "images", "network_body", "linked")
_PEER_NAMES = [f"{trait}_by_{grouping}" for grouping in _GROUPINGS for trait in _TRAITS]


def add_peers(
    columns: Columns, candidates: Candidates, words: Words, markup: Markup, boxes: Ints, image_before: Ints
) -> Ints:
    """What the lines are like that share a line's style, parent, box or class, or that also follow an image.

    The body's usual paragraph has most of its words. Gives a row for each grouping, with each line's first peer.
    """
    page = candidates.page
    nodes: IntView = candidates.nodes.data
    selected: ByteView = candidates.is_selected.view(np.uint8).data
    length: FloatView = page.features.length.data
    linked: FloatView = page.features.linked.data
    body: FloatView = candidates.probabilities[Head.BODY].data
    last_kinds: ByteView = words.last_kinds.data
    images: IntView = image_before.data
    trait_count: cython.Py_ssize_t = len(_TRAITS)
    traits: FloatTable = np.empty((len(nodes), trait_count), np.float32).data
    body_words: cython.double = 1
    for row in range(len(nodes)):
        node = nodes[row]
        body_words += selected[row] * length[node]
        traits[row, 0] = 1
        traits[row, 1] = selected[row] * length[node]
        traits[row, 2] = selected[row]
        traits[row, 3] = 0.4 * log(1 + length[node])
        traits[row, 4] = last_kinds[row] == _STOP
        traits[row, 5] = images[row] >= 0
        traits[row, 6] = body[node]
        traits[row, 7] = linked[node] / length[node]

    parents = page.graph.parent.take(candidates.nodes)
    by_image = markup.style_keys * 2 + (image_before >= 0)
    keys = (markup.style_keys, parents, boxes, markup.class_keys, by_image)
    first_array = np.array([_first_equals(each.tolist()) for each in keys], np.intp)
    firsts: IntTable = first_array.data
    sums: FloatTable = np.zeros((len(nodes), len(_PEER_NAMES)), np.float32).data
    feature_array = np.empty((len(nodes), len(_PEER_NAMES)), np.float32)
    features: FloatTable = feature_array.data
    for grouping in range(len(keys)):
        column: cython.Py_ssize_t = grouping * trait_count
        for row in range(len(nodes)):
            for trait in range(trait_count):
                sums[firsts[grouping, row], column + trait] += traits[row, trait]
        for row in range(len(nodes)):
            group = firsts[grouping, row]
            features[row, column] = 0.4 * log(sums[group, column])
            features[row, column + 1] = sums[group, column + 1] / body_words
            for trait in range(2, trait_count):
                features[row, column + trait] = sums[group, column + trait] / sums[group, column]
    columns.extend(_PEER_NAMES, feature_array)
    return first_array


def _first_equals(keys: list[object]) -> list[int]:
    """For each key, the place of the first that equals it."""
    places: dict[object, int] = {}
    return [places.setdefault(key, place) for place, key in enumerate(keys)]


def add_echoes(columns: Columns, candidates: Candidates, texts: list[str]) -> None:
    """What a line repeats of the metadata, and of the other lines."""
    title_share: FloatView = columns.add("title_share")
    is_in_description: FloatView = columns.add("is_in_description")
    names_author: FloatView = columns.add("names_author")
    names_site: FloatView = columns.add("names_site")
    log_copies: FloatView = columns.add("copies")
    has_selected_copy: FloatView = columns.add("has_selected_copy")
    is_later_copy: FloatView = columns.add("is_later_copy")

    metadata = candidates.page.source.metadata
    description: str = " ".join(metadata.values(Topic.SUMMARY))
    authors: list[str] = metadata.values(Topic.AUTHOR)[:_MAX_NAMES]
    site_names: list[str] = metadata.values(Topic.SITE)[:_MAX_NAMES]
    nodes: IntView = candidates.nodes.data
    selected: ByteView = candidates.is_selected.view(np.uint8).data
    relevance: FloatView = candidates.page.features.relevance.data
    openings: list[object] = [text[:_COMPARED_CHARS] for text in texts]
    first_copy: IntView = np.array(_first_equals(openings), np.intp).data
    copies: IntTable = int_zeros(len(nodes), 2).data
    for row in range(len(nodes)):
        copies[first_copy[row], selected[row]] += 1

    for row in range(len(nodes)):
        text: str = texts[row]
        first = first_copy[row]
        title_share[row] = relevance[nodes[row]]
        is_in_description[row] = len(text) > _MIN_COMPARED_CHARS and text[:_COMPARED_CHARS] in description
        names_author[row] = _has_any(text, authors)
        names_site[row] = _has_any(text, site_names)
        log_copies[row] = log(copies[first, 0] + copies[first, 1])
        has_selected_copy[row] = copies[first, 1] > selected[row]
        is_later_copy[row] = first < row


@cython.cfunc
def _has_any(text: str, names: list[str]) -> cython.bint:
    for name in names:  # noqa: SIM110 (a generator would be ten times slower when compiled)
        if name in text:
            return True
    return False


def add_shared_words(columns: Columns, candidates: Candidates, words: Words) -> None:
    """The share of a line's words, and of its pairs, that another selected line has. A promotion has other words."""
    selected: ByteView = candidates.is_selected.view(np.uint8).data
    offsets: IntView = words.offsets.data
    # Large enough that two words seldom share a slot. A slot holds 0, the only line with the word plus 1, or several.
    slots: cython.Py_ssize_t = 1 << (4 * len(words.hashes) + 1).bit_length()
    for name, hash_array in (("words_shared_with_body", words.hashes), ("pairs_shared_with_body", words.pairs)):
        shares: FloatView = columns.add(name)
        hashes: HashView = hash_array.data
        owners: IntView = int_zeros(slots).data
        for row in range(len(selected)):
            if selected[row]:
                for word in range(offsets[row], offsets[row + 1]):
                    slot = hashes[word] & (slots - 1)
                    if not owners[slot]:
                        owners[slot] = row + 1
                    elif owners[slot] != row + 1:
                        owners[slot] = _SEVERAL
        for row in range(len(selected)):
            shared: cython.double = 0
            for word in range(offsets[row], offsets[row + 1]):
                owner = owners[hashes[word] & (slots - 1)]
                if owner and owner != row + 1:
                    shared += 1
            shares[row] = shared / (offsets[row + 1] - offsets[row] + 1)


def line_edges(candidates: Candidates, first_peers: Ints) -> tuple[Ints, Ints]:
    """The neighbours and the groups of `LineInputs`. `first_peers` is from `add_peers`."""
    nodes: IntView = candidates.nodes.data
    roles: IntView = candidates.page.graph.roles.data
    length: FloatView = candidates.page.features.length.data
    firsts: IntTable = first_peers.data
    neighbour_array = int_zeros(len(nodes), 3)
    group_array = int_zeros(len(nodes), 4)
    neighbours: IntTable = neighbour_array.data
    groups: IntTable = group_array.data
    heading: cython.Py_ssize_t = 0
    for row in range(len(nodes)):
        neighbours[row, 0] = max(row - 1, 0)
        neighbours[row, 1] = min(row + 1, len(nodes) - 1)
        neighbours[row, 2] = heading
        groups[row, 0] = heading
        groups[row, 1] = firsts[0, row]
        groups[row, 2] = firsts[1, row]
        groups[row, 3] = firsts[2, row]
        node = nodes[row]
        if roles[node] & _HEADING_OR_STRONG and not roles[node] & _LINK and length[node] < _MAX_HEADING_WORDS:
            heading = row
    return neighbour_array, group_array

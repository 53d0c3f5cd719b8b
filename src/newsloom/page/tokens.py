"""The hashed tokens of each node: its tags, the words of its attributes, and the ends of its text."""

from __future__ import annotations

from itertools import repeat

import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Ints, distinct, where
from newsloom.page.graph import Graph
from newsloom.page.images import image_url
from newsloom.page.words import Hashes, Words, split_words

TOKEN_BUCKETS = 2**20
"""Token 0 is the empty slot, and the next ones are the tags."""
MARKUP_SLOTS = 12
_TEXT_PLACES, _TEXT_SALTS = np.array([0, 1, 2, 3, -2, -1]), np.array([1, 2, 2, 2, 3, 3], np.uint32)
_WORDS_AN_ELEMENT = 6
_MARKUP_CHARS = 60


def bucket(hashes: Hashes) -> Ints:
    return (hashes & TOKEN_BUCKETS - 1).view(np.int32)


def read_markup(graph: Graph) -> tuple[list[str], Ints]:
    """The distinct descriptions that the members' attributes give, and which one each member has.

    The first rows of the result are the members' classes, the last rows their other attributes.
    """
    elements = graph.outline.elements
    members = list(map(elements.objects.__getitem__, graph.members.tolist()))
    classes = list(map(Element.attr, members, repeat("class"), repeat("")))
    others = list(map(Element.attr, members, repeat("id"), repeat("")))
    place = np.full(len(elements.tag), -1)
    place[graph.members] = np.arange(len(members))
    for element in elements.objects[0].select('[itemprop],a[rel~="author"],a[rel~="next"],a[rel~="tag"]'):
        if element in elements.index and (member := place[elements.index[element]]) >= 0:
            others[member] = element.attr("itemprop") or element.attr("rel")
    for member in place[graph.pictures].tolist():
        others[member] = image_url(members[member]).partition("?")[0][-28:]
    names, name_of = distinct(classes + others)
    return [(name or "")[:_MARKUP_CHARS] for name in names], name_of.reshape(2, -1)


def node_tokens(graph: Graph, words: Words, names: list[str], name_of: Ints) -> Ints:
    """A row for each node: the markup's slots, then the text's. `names` and `name_of` are from `read_markup`."""
    return np.concatenate([_markup_tokens(graph, names, name_of), _text_tokens(graph, words)], axis=1)


def _markup_tokens(graph: Graph, names: list[str], name_of: Ints) -> Ints:
    """The tags and attribute words of each node's elements; the innermost are kept where there are too many."""
    hashes, filled = split_words(names, camel_case=True).first(_WORDS_AN_ELEMENT)
    table = bucket(hashes) * filled
    tags = graph.outline.elements.tag[graph.members]
    grid = np.concatenate([table.take(name_of[0], 0), table.take(name_of[1], 0), tags[:, None] + 1], 1, dtype=np.int32)
    used = where(grid.ravel() != 0)
    node = graph.element_node[graph.members][used // grid.shape[1]]
    slot = np.bincount(node).cumsum()[node] - np.arange(1, len(node) + 1)
    fits = slot < MARKUP_SLOTS
    tokens = np.zeros((len(graph), MARKUP_SLOTS), np.int32)
    tokens[node[fits], slot[fits]] = grid.ravel()[used[fits]]
    return tokens


def _text_tokens(graph: Graph, words: Words) -> Ints:
    """The first four and the last two words. The salt keeps them apart from class words, and the ends apart."""
    first, after = words.offsets[graph.start, None], words.offsets[graph.end, None]
    places = np.where(_TEXT_PLACES < 0, after, first) + _TEXT_PLACES
    tokens: Ints = bucket(words.at(places) + _TEXT_SALTS) * ((places >= first) & (places < after))
    return tokens

"""What the networks read of each node: numbers, and hashed tokens of its markup and text."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from newsloom.languages import CUES, every_language
from newsloom.page.arrays import Floats, Ints, distinct, groups_of, running_total, signed_log, where
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.page.pictures import declared_size, picture_address
from newsloom.page.tags import FACT, NUMBER, Role
from newsloom.page.words import Char, Hashes, Words, scramble, split_words

FEATURE_VERSION = 1
"""Raised whenever features change, so that weights trained on others are refused."""

TOKEN_BUCKETS = 2**20
"""Token 0 is the empty slot, and the next ones are the tags."""
MARKUP_SLOTS = 12
_TEXT_PLACES, _TEXT_SALTS = np.array([0, 1, 2, 3, -2, -1]), np.array([1, 2, 2, 2, 3, 3], np.uint32)
_WORDS_AN_ELEMENT = 6
_MARKUP_CHARS = 60
_SET_BUCKETS = 2**18
_SET_MASK = _SET_BUCKETS - 1
_ECHOED: dict[str | None, int] = {
    Topic.TITLE.value: 1,
    Topic.AUTHOR.value: 2,
    Topic.SITE.value: 4,
    Topic.SUMMARY.value: 8,
}
_ECHOES = 5
"""Words of a title, an author and the site's name; pairs of words of the summary and of a title."""
_MARKS = _ECHOES + len(CUES) + 3
_CHAR_ROWS = 6
_MARK_ROWS = _CHAR_ROWS + Char.SPACE - Char.UPPER
_ROLE_BITS = 1 << np.arange(len(Role))[:, None]
_NO_PROSE = (Role.LINK | Role.FACT).value
_ENDINGS = np.array([[Char.STOP], [Char.COLON], [Char.QUOTE], [Char.BRACKET], [Char.FURNITURE]], np.uint8)
_PROSE_WORDS = 9
_WORDS_A_HAN_CHARACTER = 0.6


@dataclass(frozen=True)
class Features:
    numbers: Floats
    """A row for each node."""
    tokens: Ints
    """A row for each node: the markup's slots, then the text's."""
    peers: Ints
    """Nodes with the same DOM path and class share a number."""
    length: Floats
    """In words, with Han characters counted as a part of one."""
    linked: Floats
    """The length of the part that is in links."""
    relevance: Floats
    """The share of the node's words that are in the page's titles."""
    furniture: Floats
    """Characters such as | » © for each word."""
    cues: dict[str, Floats]
    """How many words of each kind of cue the node has."""
    digits: Floats
    same_text: Ints
    """Nodes with the same words share a number."""


def bucket(hashes: Hashes) -> Ints:
    return (hashes & TOKEN_BUCKETS - 1).view(np.int32)


def describe_nodes(graph: Graph) -> Features:
    outline = graph.outline
    words = split_words(outline.atom_text)
    marks, title_words = _marks(graph, words)
    totals = running_total(_count_in_atoms(graph, words, marks))
    counts = np.maximum(totals.take(graph.end, axis=1) - totals.take(graph.start, axis=1), 0)
    node_words, length, prose, _, _, linked = counts[:_CHAR_ROWS]
    shares = np.minimum(counts[_CHAR_ROWS - 1 : _MARK_ROWS + _ECHOES] / np.maximum(node_words, 1), 2)
    relevance = shares[-_ECHOES]
    names, name_of = _markup(graph)
    peers = _peers(graph, name_of[0])
    sums = running_total(words.hashes)
    same_text = groups_of(sums[words.offsets[graph.end]] - sums[words.offsets[graph.start]])
    rows = [
        np.log1p(counts) * 0.4,
        shares,
        _position(graph, np.minimum(counts[_MARK_ROWS] / title_words, 1) * relevance, totals[2]),
        _kin(graph, peers, prose, length),
        _line_shape(graph, words, length, same_text),
        _picture_sizes(graph),
        graph.roles & _ROLE_BITS != 0,
    ]
    return Features(
        numbers=np.concatenate(rows, dtype=np.float32).T,
        tokens=np.concatenate([_markup_tokens(graph, names, name_of), _text_tokens(graph, words)], axis=1),
        peers=peers,
        length=length,
        linked=linked,
        relevance=relevance,
        furniture=shares[Char.FURNITURE],
        cues=dict(zip(CUES, counts[_MARK_ROWS + _ECHOES :], strict=False)),
        digits=counts[_CHAR_ROWS - 1 + Char.DIGIT],
        same_text=same_text,
    )


def _count_in_atoms(graph: Graph, words: Words, marks: Ints) -> Floats:
    """A column for each atom. The rows: words, length, prose, lines, pictures, link words; `Char`s; marks."""
    outline, chars = graph.outline, words.count_chars()
    roles, line = outline.elements.roles[outline.atom_element], outline.atom_line
    rows = np.zeros((_MARK_ROWS + _MARKS, len(line)), np.float32)
    rows[0] = words.counts
    rows[1] = length = words.counts - (1 - _WORDS_A_HAN_CHARACTER) * chars[Char.UNSPACED]
    unlinked = length * (roles & _NO_PROSE == 0)
    rows[2] = unlinked * (np.bincount(line, unlinked) >= _PROSE_WORDS)[line]
    rows[3, outline.line_bounds[:-1]] = 1
    rows[4, outline.elements.start[graph.pictures]] = 1
    rows[5] = length * (roles & Role.LINK.value != 0)
    rows[_CHAR_ROWS:_MARK_ROWS] = chars[Char.UPPER : Char.SPACE]
    rows[_MARK_ROWS:] = marks
    return rows


@cache
def _cue_table() -> NDArray[np.uint16]:
    """A bit for each kind of cue, at the hash of its word or of its first two words. The last bit is for surnames."""
    table, known = np.zeros(_SET_BUCKETS, np.uint16), every_language()
    # Alone, the 文 that signs a story is also in any sentence.
    lists = [[term for term in getattr(known, cue) if len(term) > 1 or cue == "outlets"] for cue in CUES]
    for bit, terms in enumerate([*lists, list("".join(known.surnames))]):
        words = split_words(terms)
        first = words.offsets[:-1]
        keys = np.where(words.counts == 1, words.at(first), words.pairs.take(first, mode="clip"))
        table[keys & _SET_MASK] |= 1 << bit
    return table


def _marks(graph: Graph, words: Words) -> tuple[Ints, int]:
    """For each atom, how many of its words the metadata echoes, are cues, are years, and begin a credit.

    Also gives the length of the shortest title.
    """
    elements = graph.outline.elements
    topics = np.zeros(len(words.lengths), np.uint8)
    facts = where(elements.tag == NUMBER[FACT])
    topics[elements.start[facts]] = [_ECHOED.get(elements.objects[fact].attr("id"), 0) for fact in facts.tolist()]
    singles, pairs = (words.hashes & _SET_MASK).astype(np.intp), (words.pairs & _SET_MASK).astype(np.intp)
    told = words.offsets[elements.start[facts[0]]] if len(facts) else len(singles)
    flags, echoes, cues = topics[words.owners[told:]], np.zeros(_SET_BUCKETS, np.uint8), _cue_table()
    np.bitwise_or.at(echoes, singles[told:], flags & 0b0111)
    np.bitwise_or.at(echoes, pairs[told:], flags & 0b1000 | (flags & 1) << 4)
    cued = cues.take(singles) | cues.take(pairs)
    # A credit is a cue, or an opening bracket, and then a name: "By Nell Ashcombe", 记者谭穗, （谭穗）.
    surname, capital = cued >> len(CUES) != 0, words.kinds.take(words.starts) == Char.UPPER.value
    credit = surname & (words.kinds.take(words.starts - 1) == Char.BRACKET.value)
    credit[:-2] |= (cued[:-2] & 1 != 0) & (surname[2:] | (capital[1:-1] & capital[2:]))
    bits = (echoes.take(singles) & 0b00111 | echoes.take(pairs) & 0b11000) | cued.astype(np.uint32) << _ECHOES
    bits[words.years()] |= 1 << _MARKS - 2
    bits[credit] |= 1 << _MARKS - 1
    marked = where(bits != 0)
    which, bit = np.divmod(where(np.unpackbits(bits[marked].view(np.uint8), bitorder="little").view(bool)), 32)
    counts = np.bincount(bit * len(topics) + words.owners[marked[which]], minlength=_MARKS * len(topics))
    return counts.reshape(_MARKS, -1), max(1, min(words.counts[topics == 1].tolist(), default=1))


def _position(graph: Graph, title_match: Floats, prose_before: Floats) -> Floats:
    """Where the node is: in the page, in its prose, and from the text that looks most like the headline."""
    line = graph.outline.atom_line[graph.start]
    likeness = (title_match + 0.25 * graph.has(Role.H1) + 0.1 * graph.has(Role.HEADING)) * ~graph.has(Role.FACT)
    headline = likeness.argmax()
    before, total = prose_before[graph.start], prose_before[-1] + 1
    return np.array(
        [
            title_match,
            likeness >= likeness[headline] - 0.01,
            np.full(len(graph), likeness[headline]),
            line / len(graph.line_nodes),
            before / total,
            signed_log(line - line[headline]) * 0.4,
            signed_log(before - before[headline]) * 0.2,
            (graph.start <= graph.start[headline]) & (graph.end >= graph.end[headline]),
            np.full(len(graph), np.log1p(total) * 0.2),
            np.log1p(graph.depth) * 0.5,
        ],
        dtype=np.float32,
    )


def _kin(graph: Graph, peers: Ints, prose: Floats, length: Floats) -> Floats:
    """The node beside its parent, children, siblings and peers."""
    nodes, total = np.arange(len(graph)), prose[0] + 1
    is_line = np.zeros(len(graph), bool)
    is_line[graph.line_nodes] = True
    children = np.bincount(graph.parent[1:], minlength=len(graph))
    own_prose = np.bincount(graph.parent, prose * is_line, len(graph))
    peer_count = np.bincount(peers)[peers]
    return np.array(
        [
            is_line,
            graph.previous == nodes,
            graph.following == nodes,
            graph.is_loose_text,
            prose / total,
            prose / (prose[graph.parent] + 1),
            length / (length[graph.parent] + 1),
            own_prose / total,
            own_prose[graph.parent] / total,
            np.bincount(peers, prose)[peers] / total,
            *np.log1p([children, children[graph.parent], peer_count]) * 0.4,
            np.log1p(np.bincount(peers, length)[peers] / peer_count) * 0.4,
        ],
        dtype=np.float32,
    )


def _line_shape(graph: Graph, words: Words, length: Floats, same_text: Ints) -> Floats:
    """How the text ends, whether it is part of a longer line, and whether the page has it twice."""
    last_char = words.kinds[running_total(words.lengths)[graph.end] - 2]
    line_node = graph.line_nodes[graph.outline.atom_line[graph.start]]
    copies = np.bincount(same_text)[same_text] * (length > 0)
    return np.array(
        [
            *(last_char == _ENDINGS),
            line_node < np.arange(len(graph)),
            *np.log1p([length[line_node], copies]) * 0.4,
        ],
        dtype=np.float32,
    )


def _picture_sizes(graph: Graph) -> Floats:
    rows = np.zeros((3, len(graph)), np.float32)
    if len(pictures := graph.pictures):
        objects = graph.outline.elements.objects
        sizes = np.array([declared_size(objects[picture]) for picture in pictures.tolist()]).T
        rows[:2, graph.element_node[pictures]] = np.where(sizes > 0, np.log1p(sizes) - 5, 0) * 0.5
        rows[2, graph.element_node[pictures]] = 1
    return rows


def _markup(graph: Graph) -> tuple[list[str], Ints]:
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
        if (member := place[elements.index[element]]) >= 0:
            others[member] = element.attr("itemprop") or element.attr("rel")
    for member in place[graph.pictures].tolist():
        others[member] = picture_address(members[member]).partition("?")[0][-28:]
    names, name_of = distinct(classes + others)
    return [(name or "")[:_MARKUP_CHARS] for name in names], name_of.reshape(2, -1)


def _peers(graph: Graph, class_of: Ints) -> Ints:
    elements = graph.outline.elements
    outermost = np.minimum(graph.member_bounds[:-1], len(graph.members) - 1)
    own = elements.path[graph.members[outermost]] + scramble(class_of[outermost])
    loose_text = -elements.path[graph.outline.atom_element[graph.start]] - 1
    return groups_of(np.where(graph.is_loose_text, loose_text, own))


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

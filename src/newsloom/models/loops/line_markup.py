"""Reads the markup of lines: that of each line's longest piece of text, up to the elements that hold the whole body."""

from __future__ import annotations

from typing import NamedTuple

import cython
import numpy as np
from turbohtml import Element

from newsloom.models.line_inputs import Bags, Candidates
from newsloom.page.arrays import Ints, int_zeros
from newsloom.page.loops.columns import Columns
from newsloom.page.tags import IS_BLOCK, NUMBER, TagRole
from newsloom.page.words import split_words
from newsloom.urls import site_of

if cython.compiled:
    from cython.cimports.libc.math import log, sqrt

    ByteView = cython.typedef(cython.uchar[::1])
    FloatView = cython.typedef(cython.float[::1])
    HashView = cython.typedef(cython.uint[::1])
    IntTable = cython.typedef(cython.Py_ssize_t[:, ::1])
    IntView = cython.typedef(cython.Py_ssize_t[::1])
else:
    from math import log, sqrt

    from newsloom.page.arrays import ByteView, FloatView, HashView, IntTable, IntView

# The first few words of an attribute, and the nearest few elements, tell as much as all of them.
_MAX_ATTRIBUTE_CHARS = cython.declare(cython.int, 70)
_MAX_ATTRIBUTE_WORDS = cython.declare(cython.int, 8)
_MAX_ANCESTORS = cython.declare(cython.int, 7)
_ATTRIBUTES = cython.declare(cython.int, 3)
"""The class, the style and the id."""

_LINK = cython.declare(cython.Py_ssize_t, TagRole.LINK.value)
_STRONG = cython.declare(cython.Py_ssize_t, TagRole.STRONG.value)
_EMPHASIS = cython.declare(cython.Py_ssize_t, TagRole.EMPHASIS.value)
_PROFILE = cython.declare(cython.Py_ssize_t, TagRole.PROFILE.value)
_TIME = cython.declare(cython.Py_ssize_t, TagRole.TIME.value)
_LINK_TAG = cython.declare(cython.Py_ssize_t, NUMBER["a"])
_CENTER_TAG = cython.declare(cython.Py_ssize_t, NUMBER["center"])
_READ_ROLES = (
    "H1 HEADING PARAGRAPH ITEM CELL QUOTE CODE FIGURE CAPTION ARTICLE NAV HEADER FOOTER ASIDE FORM CONTROL "
    "NOSCRIPT HIDDEN"
)
_ROLE_BITS = np.array([TagRole[name].value for name in _READ_ROLES.split()])
_ROLE_NAMES = [f"in_{name.lower()}" for name in _READ_ROLES.split()]
_ATTACHMENTS = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".zip", ".rar", ".wps", ".ofd", ".csv")

_LOW_32_BITS = cython.declare(cython.uint, 0xFFFFFFFF)
_KEY_MULTIPLIER = cython.declare(cython.uint, 0x01000193)
_LINK_SALT = cython.declare(cython.uint, 1)
"""Keeps a word of a URL apart from the same word in a class."""

# The bits of an element's looks.
_READ = cython.declare(cython.int, 1)
_CENTRED = cython.declare(cython.int, 2)
_RIGHT_ALIGNED = cython.declare(cython.int, 4)


class Markup(NamedTuple):
    bags: Bags
    """The tags and the words of the attributes."""
    style_keys: Ints
    """Equal for lines that look the same."""
    class_keys: Ints
    """Equal for lines whose blocks have the same path of tags and the same class."""


def read_markup(columns: Columns, candidates: Candidates) -> Markup:
    """Adds the features of the lines' markup and links to `columns`."""
    reader: _MarkupReader = _MarkupReader(candidates)
    reader.read_pieces(columns)
    markup = reader.read_ancestors(columns)
    _add_links(columns, candidates, reader.hrefs)
    columns.extend(_ROLE_NAMES, candidates.page.graph.roles.take(candidates.nodes)[:, None] & _ROLE_BITS != 0)
    return markup


def _add_links(columns: Columns, candidates: Candidates, hrefs: list[str]) -> None:
    linked_share: FloatView = columns.add("linked_share")
    is_all_link: FloatView = columns.add("is_all_link")
    unlinked_words: FloatView = columns.add("unlinked_words")
    within_site: FloatView = columns.add("links_within_site")
    share_within_site: FloatView = columns.add("share_linked_within_site")
    off_site: FloatView = columns.add("links_off_site")
    within_page: FloatView = columns.add("links_within_page")
    to_no_page: FloatView = columns.add("links_to_no_page")
    to_attachment: FloatView = columns.add("links_to_attachment")
    url_chars: FloatView = columns.add("link_url_chars")

    page = candidates.page
    nodes: IntView = candidates.nodes.data
    length: FloatView = page.features.length.data
    linked: FloatView = page.features.linked.data
    site: str = site_of(page.source.url) if page.source.url else ""
    for row in range(len(nodes)):
        node = nodes[row]
        unlinked_words[row] = 0.4 * log(1 + max(length[node] - linked[node], 0))
        linked_share[row] = linked[node] / length[node]
        is_all_link[row] = linked_share[row] > 0.9
        href: str = hrefs[row]
        if not href:
            continue
        url_chars[row] = min(len(href), 100) * 0.01
        within_page[row] = "#" in href and not href.endswith("#")
        if href.startswith(("#", "mailto:", "javascript:")):
            to_no_page[row] = 1
        elif href.lower().endswith(_ATTACHMENTS):
            to_attachment[row] = 1
        elif "//" not in href or (site and site in href):
            within_site[row] = 1
            share_within_site[row] = linked_share[row]
        else:
            off_site[row] = 1


@cython.final
@cython.cclass
class _MarkupReader:
    """A *row* is the place of a line among the candidates. Each distinct attribute is split into words once."""

    nodes: IntView
    node_start: IntView
    node_end: IntView
    container: cython.Py_ssize_t
    atom_text: list[str]
    atom_element: IntView
    atom_string: IntView
    raw_strings: list[str]
    objects: list[Element]
    tag: IntView
    parent: IntView
    start: IntView
    end: IntView
    path: IntView
    roles: IntView
    is_block: ByteView

    hrefs: list[str]
    main_element: IntView
    is_indented: FloatView
    ancestors: IntView
    link_string: IntView
    strings: list[str]
    string_numbers: dict[str, int]
    attributes: IntTable
    looks: IntView

    hashes: HashView
    word_offsets: IntView
    tokens: HashView
    weights: FloatView
    filled: cython.Py_ssize_t

    def __init__(self, candidates: Candidates) -> None:
        graph = candidates.page.graph
        elements = graph.outline.elements
        self.nodes = candidates.nodes.data
        self.node_start = graph.start.data
        self.node_end = graph.end.data
        self.container = candidates.landmarks.container
        self.atom_text = graph.outline.atom_text
        self.atom_element = graph.outline.atom_element.data
        self.atom_string = graph.outline.atom_string.data
        self.raw_strings = graph.outline.strings
        self.objects = elements.objects
        self.tag = elements.tag.data
        self.parent = elements.parent.data
        self.start = elements.start.data
        self.end = elements.end.data
        self.path = elements.path.data
        self.roles = elements.roles.data
        self.is_block = IS_BLOCK.view(np.uint8).data

        self.hrefs = []
        self.main_element = int_zeros(len(self.nodes)).data
        self.ancestors = int_zeros(len(self.nodes)).data
        self.link_string = int_zeros(len(self.nodes)).data
        self.strings = [""]
        self.string_numbers = {}
        self.attributes = int_zeros(len(self.tag), _ATTRIBUTES).data
        self.looks = int_zeros(len(self.tag)).data

    def read_pieces(self, columns: Columns) -> None:
        """Goes through each line's pieces of text, and finds its longest piece and its longest link."""
        strong_share: FloatView = columns.add("strong_share")
        emphasised_share: FloatView = columns.add("emphasised_share")
        opens_strong: FloatView = columns.add("opens_strong")
        closes_with_link: FloatView = columns.add("closes_with_link")
        has_time: FloatView = columns.add("has_time")
        links_to_profile: FloatView = columns.add("links_to_profile")
        self.is_indented = columns.add("is_indented")
        for row in range(len(self.nodes)):
            first = self.node_start[self.nodes[row]]
            after = self.node_end[self.nodes[row]]
            chars: cython.double = 0.01
            longest: cython.Py_ssize_t = 0
            longest_link: cython.Py_ssize_t = 0
            link: cython.Py_ssize_t = 0
            any_roles: cython.Py_ssize_t = 0
            for atom in range(first, after):
                element = self.atom_element[atom]
                size = len(self.atom_text[atom])
                chars += size
                any_roles |= self.roles[element]
                if self.roles[element] & _STRONG:
                    strong_share[row] += size
                if self.roles[element] & _EMPHASIS:
                    emphasised_share[row] += size
                if size > longest:
                    longest = size
                    self.main_element[row] = element
                if size > longest_link and self.roles[element] & _LINK:
                    longest_link = size
                    link = element
            strong_share[row] /= chars
            emphasised_share[row] /= chars
            opens_strong[row] = self.roles[self.atom_element[first]] & _STRONG != 0
            closes_with_link[row] = self.roles[self.atom_element[after - 1]] & _LINK != 0
            has_time[row] = any_roles & _TIME != 0
            links_to_profile[row] = any_roles & _PROFILE != 0
            # Chinese paragraphs open with two wide spaces, which their captions lack.
            if self.atom_text[first]:
                self.is_indented[row] = self.raw_strings[self.atom_string[first]].find("\u3000\u3000", 0, 16) >= 0
            self._note_link(row, link)

    @cython.cfunc
    def _note_link(self, row: cython.Py_ssize_t, element: cython.Py_ssize_t) -> None:
        while element and self.tag[element] != _LINK_TAG:
            element = self.parent[element]
        href: str = ""
        if element:
            href = self.objects[element].attr("href") or ""
        self.hrefs.append(href)
        self.link_string[row] = self._number_of(href)

    def read_ancestors(self, columns: Columns) -> Markup:
        """Goes through the elements around each line's longest piece."""
        is_centred: FloatView = columns.add("is_centred")
        is_right_aligned: FloatView = columns.add("is_right_aligned")
        own_elements: FloatView = columns.add("own_elements")
        key_array = int_zeros(2, len(self.nodes))
        keys: IntTable = key_array.data
        for row in range(len(self.nodes)):
            element = self.main_element[row]
            block = element
            while block and not self.is_block[self.tag[block]]:
                block = self.parent[block]
            looks: cython.Py_ssize_t = 0
            style: cython.uint = (self.path[element] + (self.is_indented[row] > 0)) & _LOW_32_BITS
            while self.ancestors[row] < _MAX_ANCESTORS and not self._holds_container(element):
                looks |= self._read_element(element)
                style = (style * _KEY_MULTIPLIER + self.attributes[element, 0]) & _LOW_32_BITS
                style = (style * _KEY_MULTIPLIER + self.attributes[element, 1]) & _LOW_32_BITS
                self.ancestors[row] += 1
                element = self.parent[element]
            is_centred[row] = looks & _CENTRED != 0
            is_right_aligned[row] = looks & _RIGHT_ALIGNED != 0
            own_elements[row] = self.ancestors[row] * 0.25
            keys[0, row] = style
            keys[1, row] = self.path[block] ^ self.attributes[block, 0] << 16
        return Markup(self._bags(), *key_array)

    @cython.cfunc
    def _holds_container(self, element: cython.Py_ssize_t) -> cython.bint:
        starts_before: cython.bint = self.start[element] <= self.node_start[self.container]
        return starts_before and self.node_end[self.container] <= self.end[element]

    @cython.cfunc
    def _read_element(self, element: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Notes its attributes, and gives its looks."""
        looks: cython.Py_ssize_t = self.looks[element]
        if looks:
            return looks
        attribute = self.objects[element].attr
        classes: str = attribute("class") or ""
        style: str = attribute("style") or ""
        align: str = ""
        self.attributes[element, 0] = self._number_of(classes)
        self.attributes[element, 1] = self._number_of(style)
        if self.is_block[self.tag[element]]:
            self.attributes[element, 2] = self._number_of(attribute("id"))
            align = attribute("align") or ""
        if align or style:
            align = (align + style).lower().replace(" ", "")
        looks = _READ
        if self.tag[element] == _CENTER_TAG or "center" in align or "center" in classes:
            looks |= _CENTRED
        elif align.startswith("right") or "align:right" in align or "text-right" in classes:
            looks |= _RIGHT_ALIGNED
        self.looks[element] = looks
        return looks

    @cython.cfunc
    def _number_of(self, string: str | None) -> cython.Py_ssize_t:
        if not string:
            return 0
        number: cython.Py_ssize_t = self.string_numbers.get(string, 0)
        if not number:
            number = len(self.strings)
            self.string_numbers[string] = number
            self.strings.append(string[:_MAX_ATTRIBUTE_CHARS])
        return number

    def _bags(self) -> Bags:
        words = split_words(self.strings, camel_case=True)
        self.hashes = words.hashes.data
        self.word_offsets = words.offsets.data
        max_tokens = _MAX_ATTRIBUTE_WORDS + _MAX_ANCESTORS * (1 + _ATTRIBUTES * _MAX_ATTRIBUTE_WORDS)
        token_array = np.empty(len(self.nodes) * max_tokens, np.uint32)
        weight_array = np.empty(len(token_array), np.float32)
        offset_array = int_zeros(len(self.nodes) + 1)
        offsets: IntView = offset_array.data
        self.tokens = token_array.data
        weights: FloatView = weight_array.data
        self.weights = weights
        self.filled = 0
        for row in range(len(self.nodes)):
            self._add_words(self.link_string[row], _LINK_SALT)
            element = self.main_element[row]
            for _ in range(self.ancestors[row]):
                self.tokens[self.filled] = self.tag[element]
                self.weights[self.filled] = 0.5
                self.filled += 1
                for attribute in range(_ATTRIBUTES):
                    self._add_words(self.attributes[element, attribute], 0)
                element = self.parent[element]
            offsets[row + 1] = self.filled
        return Bags(token_array[: self.filled].copy(), weight_array[: self.filled].copy(), offset_array)

    @cython.cfunc
    def _add_words(self, string: cython.Py_ssize_t, salt: cython.uint) -> None:
        first = self.word_offsets[string]
        after = min(self.word_offsets[string + 1], first + _MAX_ATTRIBUTE_WORDS)
        for word in range(first, after):
            self.tokens[self.filled] = self.hashes[word] ^ salt
            self.weights[self.filled] = 1 / sqrt(after - first)
            self.filled += 1

"""Walks the DOM into the columns of an `Outline`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

import cython
import numpy as np
from turbohtml import Element, Node, Text

from newsloom.errors import InputError
from newsloom.page.arrays import Ints, int_zeros, where
from newsloom.page.outline import Elements, Outline
from newsloom.page.tags import IS_BLOCK, IS_IMAGE, NUMBER, ROLES_OF, TagRole
from newsloom.reasons import Reason

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
else:
    from newsloom.page.arrays import ByteView, IntView

MAX_DOM_NODES = 400_000
"""Elements and texts. The parser reopens unclosed tags, so that a page can have many more of these than it has tags."""

_HIDING_STYLES = re.compile("display: ?none|DISPLAY: none")
_HIDDEN = cython.declare(cython.Py_ssize_t, TagRole.HIDDEN.value)
_PROFILE = cython.declare(cython.Py_ssize_t, TagRole.PROFILE.value)
_LINK_TAG = cython.declare(cython.Py_ssize_t, NUMBER["a"])
_TIME_TAG = cython.declare(cython.Py_ssize_t, NUMBER["time"])
_PATH_MULTIPLIER = cython.declare(cython.size_t, 1_000_003)
_PATH_MASK = cython.declare(cython.size_t, np.iinfo(np.intp).max)


def read_outline(root: Element, parts: Sequence[Element]) -> Outline:
    """The outline of `root` with `parts` as its only children; of the whole page if `root` is one of the parts."""
    walk: _Walk = _Walk(_dom_nodes(root, _outermost(root, parts)))
    walk.read_nodes()
    walk.inherit(root)
    walk.place_atoms()
    return walk.outline()


def _dom_nodes(root: Element, tops: Sequence[Element]) -> list[Node]:
    nodes: list[Node] = [root]
    for top in tops:
        if top != root:
            nodes.append(top)
        nodes.extend(islice(top.descendants, MAX_DOM_NODES))
        if len(nodes) > MAX_DOM_NODES:
            raise InputError(Reason.PAGE_TOO_COMPLEX, nodes=MAX_DOM_NODES)
    return nodes


def _outermost(root: Element, parts: Sequence[Element]) -> list[Element]:
    """The parts that are in no other, in document order."""
    given = set(parts)
    if root in given:
        return [root]
    tops = {part for part in given if given.isdisjoint(part.ancestors)}
    tags = tuple({top.tag for top in tops})
    return [element for element in root.iter_elements(tags) if element in tops]


@cython.cfunc
def _is_profile_url(href: str) -> cython.bint:
    if "aut" in href and ("author" in href or "autor" in href):
        return True
    if "/p" in href and ("/profil" in href or "/people/" in href):
        return True
    return "/staff/" in href or href.startswith("mailto:")


@cython.final
@cython.cclass
class _Walk:
    """The columns while they are filled. An *item* is an element or a text that is not blank."""

    nodes: list[Node]
    strings: list[str]

    objects: list[Element]
    index: dict[Element, int]
    tag: IntView
    parent: IntView
    depth: IntView
    path: IntView
    roles: IntView
    start: IntView
    end: IntView
    has_content: IntView

    item_text: list[str]
    item_element: IntView
    item_string: IntView

    atom_text: list[str]
    atom_element: IntView
    atom_string: IntView

    columns: dict[str, Ints]

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.strings = []
        self.objects = []
        self.index = {}
        self.item_text = []
        self.atom_text = []
        self.columns = {}
        self.tag = self._column("tag")
        self.parent = self._column("parent")
        self.depth = self._column("depth")
        self.path = self._column("path")
        self.roles = self._column("roles")
        self.start = self._column("start")
        self.end = self._column("end")
        self.has_content = self._column("has_content")
        self.item_element = self._column("item_element")
        self.item_string = self._column("item_string")
        self.atom_element = self._column("atom_element")
        self.atom_string = self._column("atom_string")

    def _column(self, name: str) -> memoryview:
        self.columns[name] = int_zeros(len(self.nodes))
        return self.columns[name].data

    def read_nodes(self) -> None:
        """Lists the items, with each element's tag and parent."""
        tag_numbers: dict[str, int] = NUMBER
        # Looked up once here, and not for every node.
        text_type = Text
        element_type = Element
        # Counting children is quicker than asking each node for its parent.
        unread_children: IntView = int_zeros(len(self.nodes)).data
        element: cython.Py_ssize_t = 0
        for node in self.nodes:
            while element and not unread_children[element]:
                element = self.parent[element]
            unread_children[element] -= 1
            item = len(self.item_text)
            if type(node) is text_type:
                data: str = node.data
                self.strings.append(data)
                stripped: str = data.strip()
                if not stripped:
                    continue
                self.has_content[element] = True
                self.item_text.append(stripped)
                self.item_string[item] = len(self.strings) - 1
                self.item_element[item] = element
            elif type(node) is element_type:
                parent = element
                element = len(self.objects)
                unread_children[element] = len(node)
                self.parent[element] = parent
                self.tag[element] = tag_numbers.get(node.tag, 0)
                self.index[node] = element
                self.objects.append(node)
                self.item_text.append("")
                self.item_string[item] = len(self.strings)
                self.item_element[item] = element

    def inherit(self, root: Element) -> None:
        """Passes depth, path and roles down the tree, and passes up whether there is a text or an image."""
        for hidden in root.select("[hidden],[style*=none]"):
            is_hidden = hidden.attr("hidden") is not None or _HIDING_STYLES.search(hidden.attr("style") or "")
            if is_hidden and hidden in self.index:
                place: cython.Py_ssize_t = self.index[hidden]
                self.roles[place] = _HIDDEN

        roles_of: IntView = ROLES_OF.data
        for element in range(1, len(self.objects)):
            parent = self.parent[element]
            tag = self.tag[element]
            self.depth[element] = self.depth[parent] + 1
            self.roles[element] |= self.roles[parent] | roles_of[tag]
            if tag == _LINK_TAG and _is_profile_url(self.objects[element].attr("href") or ""):
                self.roles[element] |= _PROFILE
            path: cython.size_t = self.path[parent]
            self.path[element] = (path * _PATH_MULTIPLIER + tag + 1) & _PATH_MASK

        is_image: ByteView = IS_IMAGE.view(np.uint8).data
        for element in range(len(self.objects) - 1, 0, -1):
            if self.has_content[element] or is_image[self.tag[element]]:
                self.has_content[self.parent[element]] = True

    def place_atoms(self) -> None:
        """Lists the atoms, and finds the span of them that each element covers."""
        is_image: ByteView = IS_IMAGE.view(np.uint8).data
        atom: cython.Py_ssize_t = 0
        for item in range(len(self.item_text)):
            text: str = self.item_text[item]
            element = self.item_element[item]
            if not text:
                self.start[element] = atom
                self.end[element] = atom
                tag = self.tag[element]
                counts_if_empty: cython.bint = tag in (_LINK_TAG, _TIME_TAG)
                if not (is_image[tag] or (counts_if_empty and not self.has_content[element])):
                    continue
            self.atom_text.append(text)
            self.atom_element[atom] = element
            self.atom_string[atom] = self.item_string[item]
            atom += 1
            self.end[element] = atom

        for element in range(len(self.objects) - 1, 0, -1):
            parent = self.parent[element]
            if self.end[element] > self.end[parent]:
                self.end[parent] = self.end[element]

    def _line_breaks(self) -> Ints:
        """1 before each atom that begins a line, and after the last atom."""
        break_array = int_zeros(len(self.atom_text) + 1)
        breaks: IntView = break_array.data
        is_block: ByteView = IS_BLOCK.view(np.uint8).data
        for element in range(len(self.objects)):
            if is_block[self.tag[element]] or self.parent[element] == 0:
                breaks[self.start[element]] = 1
                breaks[self.end[element]] = 1
        return break_array

    def outline(self) -> Outline:
        """The columns, cut to their lengths."""
        size = len(self.objects)
        atoms = len(self.atom_text)
        elements = Elements(
            objects=self.objects,
            index=self.index,
            tag=self.columns["tag"][:size],
            parent=self.columns["parent"][:size],
            start=self.columns["start"][:size],
            end=self.columns["end"][:size],
            depth=self.columns["depth"][:size],
            path=self.columns["path"][:size],
            roles=self.columns["roles"][:size],
        )
        breaks = self._line_breaks()
        return Outline(
            elements=elements,
            strings=self.strings,
            atom_text=self.atom_text,
            atom_string=self.columns["atom_string"][:atoms],
            atom_element=self.columns["atom_element"][:atoms],
            atom_line=breaks[:-1].cumsum() - 1,
            line_bounds=where(breaks != 0),
        )

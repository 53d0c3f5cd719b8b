"""The DOM as columns.

An *atom* is a text node that is not blank, a picture, or a link or time element with nothing in it. Every element
covers a span of atoms, and so does every *line*: a run of text between block boundaries and `<br>`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, repeat
from operator import attrgetter
from typing import cast

import numpy as np
from turbohtml import Element, Node, Text

from newsloom.page.arrays import Ints, Mask, ints, prefix_sums, where
from newsloom.page.tags import IS_BLOCK, IS_IMAGE, NUMBER, ROLES_OF, TagRole, numbers_of
from newsloom.page.words import mix_hash

_ELEMENT, _TEXT = 1, 2
_TYPES: dict[type, int] = {Element: _ELEMENT, Text: _TEXT}
_MARKED = {
    TagRole.HIDDEN: '[hidden],[style*="display:none"],[style*="display: none"],[style*="DISPLAY: none"]',
    TagRole.PROFILE: 'a[href*="autor"],a[href*="author"],a[href*="/profil"],a[href*="/people/"],a[href*="/staff/"],'
    'a[href^="mailto:"]',
}


@dataclass(frozen=True)
class Elements:
    """A column for each property, in document order. The root is first, and is its own parent."""

    objects: list[Element]
    index: dict[Element, int]
    tag: Ints
    parent: Ints
    start: Ints
    end: Ints
    depth: Ints
    path: Ints
    """A hash of the tags from the root down."""
    roles: Ints


@dataclass(frozen=True)
class Outline:
    elements: Elements
    strings: list[str]
    """The text of every text node, blank ones too."""
    atom_text: list[str]
    atom_string: Ints
    """For each atom, how many of the strings come before it."""
    atom_element: Ints
    """The element that the atom is, or is directly in."""
    atom_line: Ints
    line_bounds: Ints
    """Line `i` has the atoms from `line_bounds[i]` up to `line_bounds[i + 1]`."""

    @cached_property
    def has_text(self) -> Mask:
        return np.fromiter(map(bool, self.atom_text), bool)

    def erase(self, atoms: Ints) -> None:
        """Blanks these atoms' text, for all that is read afterwards."""
        for atom in atoms[self.has_text[atoms]].tolist():
            self.atom_text[atom] = self.strings[self.atom_string.item(atom)] = ""

    def raw_text(self, start: int, end: int) -> str:
        """The text of these atoms with the page's own white space."""
        last = self.atom_string.item(end - 1) + bool(self.atom_text[end - 1])
        return "".join(self.strings[self.atom_string.item(start) : last])


def read_outline(root: Element, parts: Sequence[Element] | None = None) -> Outline:
    """With `parts`, those elements stand as the root's only children."""
    tops = [root] if parts is None else _outermost(root, parts)
    nodes: list[Node] = [] if tops == [root] else [root]
    for top in tops:
        nodes.append(top)
        nodes += top.descendants
    types = ints(map(_TYPES.get, map(type, nodes), repeat(0)))
    is_element, is_text = types == _ELEMENT, types == _TEXT
    objects = cast(list[Element], list(compress(nodes, is_element.tolist())))
    index = dict(zip(objects, count()))
    strings = list(chain.from_iterable(top.strings for top in tops))
    stripped = list(map(str.strip, strings))
    is_atom = np.zeros(len(nodes), bool)
    is_atom[is_text] = np.fromiter(map(bool, stripped), bool)
    # Half of all nodes are blank text, which changes no span wherever it is counted.
    is_placed, holder = is_element | is_atom, np.zeros(len(nodes), np.intp)
    holder[is_placed] = ints(map(index.get, map(attrgetter("parent"), compress(nodes, is_placed.tolist())), repeat(0)))
    place = where(is_element)
    after = _last_descendants(place[holder])[place] + 1
    tag = numbers_of(map(attrgetter("tag"), objects))

    is_atom[place[IS_IMAGE[tag]]] = True
    before = prefix_sums(is_atom)
    is_atom[place[((tag == NUMBER["a"]) | (tag == NUMBER["time"])) & (before[place] == before[after])]] = True
    before = prefix_sums(is_atom)
    start, end = before[place], before[after]

    atoms = where(is_atom)
    atom_string = prefix_sums(is_text)[atoms]
    stripped.append("")
    atom_text = list(map(stripped.__getitem__, np.where(is_text[atoms], atom_string, -1).tolist()))
    atom_element = np.where(is_text[atoms], holder[atoms], prefix_sums(is_element)[atoms])
    breaks: Mask = np.zeros(len(atoms) + 1, bool)
    parent = holder[place]
    is_block = IS_BLOCK[tag] | (parent == 0)
    breaks[start[is_block]] = breaks[end[is_block]] = True

    roles = ROLES_OF[tag]
    for role, selector in _MARKED.items():
        roles[ints(index[each] for each in root.select(selector) if each in index)] |= role.value
    elements = Elements(objects, index, tag, parent, start, end, *_inherit(parent, after, place, tag, roles))
    return Outline(elements, strings, atom_text, atom_string, atom_element, breaks[:-1].cumsum() - 1, where(breaks))


def _outermost(root: Element, parts: Sequence[Element]) -> list[Element]:
    """The parts that are in no other, in document order."""
    given = set(parts)
    tops = {part for part in given if given.isdisjoint(part.ancestors)}
    if root in tops:
        return [root]
    return list(filter(tops.__contains__, root.iter_elements(tuple({top.tag for top in tops}))))


def _last_descendants(parent: Ints) -> Ints:
    last = np.arange(len(parent))
    np.maximum.at(last, parent, last.copy())
    while ((further := last[last]) != last).any():
        last = further
    return last


def _inherit(parent: Ints, after: Ints, place: Ints, tag: Ints, roles: Ints) -> tuple[Ints, Ints, Ints]:
    """Depth, path and roles from the root down. Each round doubles the reach, so nesting costs little."""
    depth = np.arange(len(place)) - np.sort(after).searchsorted(place, "right")
    path = mix_hash(tag + depth * 256).astype(np.int64)
    path[0] = 0
    above = parent
    for _ in range(int(depth.max()).bit_length()):
        path, roles, above = path + path[above], roles | roles[above], above[above]
    return depth, path, roles

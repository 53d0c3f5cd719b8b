"""The DOM as columns.

An *atom* is a text node that is not blank, an image, or a link or time element with nothing in it. Every element
covers a span of atoms, and so does every *line*: a run of text between block boundaries and `<br>`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Ints, Mask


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
        """Whether each atom is text, and not an image or an empty element."""
        return np.fromiter(map(bool, self.atom_text), bool)

    def erase(self, atoms: Ints) -> None:
        """Blanks these atoms' text, for all that is read afterwards."""
        for atom in atoms[self.has_text[atoms]].tolist():
            self.atom_text[atom] = ""
            self.strings[self.atom_string.item(atom)] = ""

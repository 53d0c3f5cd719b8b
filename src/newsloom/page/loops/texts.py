"""Reads the text of spans of atoms."""

from __future__ import annotations

import cython

from newsloom.page.outline import Outline
from newsloom.text.invisible import without_invisible

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
else:
    from newsloom.page.arrays import IntView


@cython.final
@cython.cclass
class TextReader:
    """A *span* is the atoms from `start` up to `end`."""

    strings: list[str]
    atom_text: list[str]
    atom_string: IntView
    atom_element: IntView
    atom_line: IntView
    line_bounds: IntView
    roles: IntView

    def __init__(self, outline: Outline) -> None:
        self.strings = outline.strings
        self.atom_text = outline.atom_text
        self.atom_string = outline.atom_string.data
        self.atom_element = outline.atom_element.data
        self.atom_line = outline.atom_line.data
        self.line_bounds = outline.line_bounds.data
        self.roles = outline.elements.roles.data

    def text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        """The span's text, with its white space collapsed and its lines joined by a space."""
        if end == start + 1:
            return _collapsed(self.atom_text[start])
        lines = [
            self._raw_text(max(start, self.line_bounds[line]), min(end, self.line_bounds[line + 1]))
            for line in range(self.atom_line[start], self.atom_line[end - 1] + 1)
        ]
        return _collapsed(" ".join(lines).strip())

    @cython.cfunc
    def _raw_text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        """With the page's own white space."""
        after = self.atom_string[end - 1]
        if self.atom_text[end - 1]:
            after += 1
        return "".join(self.strings[self.atom_string[start] : after])

    def pieces(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> list[str]:
        """The span's text, cut wherever an element begins or ends."""
        return [_collapsed(text) for text in self.atom_text[start:end] if text]

    def marked_pieces(
        self, spans: list[tuple[int, int]], text: str, roles: cython.Py_ssize_t
    ) -> list[tuple[int, int, int]]:
        """The start and end in `text`, which was made of these spans, and the element of each piece with a role."""
        found = []
        offset: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        for start, end in spans:
            for atom in range(start, end):
                piece: str = _collapsed(self.atom_text[atom])
                if not piece.isascii():
                    piece = without_invisible(piece)
                place = text.find(piece, offset)
                if not piece or place < 0:
                    continue
                offset = place + len(piece)
                element = self.atom_element[atom]
                if self.roles[element] & roles:
                    found.append((place, offset, element))
        return found

    def has_any(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, roles: cython.Py_ssize_t) -> bool:
        """Whether some atom of the span has one of these roles."""
        any_roles: cython.Py_ssize_t = 0
        for atom in range(start, end):
            any_roles |= self.roles[self.atom_element[atom]]
        return any_roles & roles != 0


@cython.cfunc
def _collapsed(stripped: str) -> str:
    # Every kind of white space but the plain one is unprintable, and most text has none to collapse.
    if stripped.isprintable() and "  " not in stripped:
        return stripped
    return " ".join(stripped.split())

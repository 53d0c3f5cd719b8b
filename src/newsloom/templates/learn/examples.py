"""A page as an example to learn from: what the network made of it, in the forms that learning asks for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from turbohtml import Element

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.clusters import may_be_body
from newsloom.page import Page
from newsloom.page.arrays import Floats, Mask, where


@dataclass(frozen=True, eq=False)
class Example:
    """One page, labelled by the network. Its arrays have a value for each line."""

    draft: Draft

    @property
    def page(self) -> Page:
        return self.draft.page

    @property
    def root(self) -> Element:
        return self.page.source.root

    @cached_property
    def is_body(self) -> Mask:
        """Whether the network took the line for body."""
        is_body = np.zeros(len(self.length), bool)
        is_body[self.draft.body.lines] = True
        return is_body

    @cached_property
    def length(self) -> Floats:
        """One more than the line's words, so that a line of signs counts; 0 if it cannot be body."""
        return (self.page.features.length[self.page.graph.line_nodes] + 1) * may_be_body(self.page)

    @cached_property
    def texts(self) -> dict[int, str]:
        """The text of each line that can be body."""
        graph = self.page.graph
        return {line: graph.text(graph.line_nodes.item(line)) for line in where(self.length > 0).tolist()}

    @cached_property
    def is_under_image(self) -> Mask:
        """Whether the line's first words come straight after an image."""
        graph, outline = self.page.graph, self.page.graph.outline
        text_atoms = where(outline.has_text)
        lines, first_atoms = np.unique(outline.atom_line[text_atoms], return_index=True)
        is_under_image = np.zeros(len(self.length), bool)
        is_under_image[lines] = np.isin(text_atoms[first_atoms] - 1, outline.elements.start[graph.pictures])
        return is_under_image

    @cached_property
    def lines_of(self) -> dict[Element, slice]:
        """The shown elements that hold anything, in document order, each with the lines that begin in it."""
        outline = self.page.graph.outline
        elements = outline.elements
        shown = elements.index[self.page.source.facts]
        numbers = where(elements.end[:shown] > elements.start[:shown])
        first_lines = outline.line_bounds.searchsorted(elements.start[numbers]).tolist()
        end_lines = outline.line_bounds.searchsorted(elements.end[numbers]).tolist()
        holders = (elements.objects[number] for number in numbers.tolist())
        return dict(zip(holders, map(slice, first_lines, end_lines), strict=True))

"""Finds the lines that are an image's caption."""

from __future__ import annotations

from collections.abc import Mapping

from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.tags import IS_IMAGE, TagRole
from newsloom.records import LineRole

# A box with more text than a long caption and its credit is a part of the page, and not the image's own.
_MAX_CAPTION_WORDS = 120
# Between an image and its caption stand at most a line break and an empty link or two.
_MAX_EMPTY_LINES = 3
_NO_CAPTION = (TagRole.CONTROL | TagRole.FACT).value
# A box that has one of these beside the image is the article's header, or a teaser.
_NEVER_CAPTIONS = {LineRole.STANDFIRST, LineRole.BIO, LineRole.ADVERT}


class Captions:
    """Gives each image its caption. The images are asked for in the page's order."""

    def __init__(self, page: Page, body_lines: Ints, other_lines: Mapping[int, LineRole]) -> None:
        self._page = page
        self._body_lines = set(body_lines.tolist())
        self._roles = other_lines
        self.used_lines: set[int] = set()
        """The lines that some image has taken."""

    def text_for(self, image: int) -> str | None:
        """The text in the image's own box; or else the caption that is a plain line under it, or over it."""
        graph = self._page.graph
        line = graph.outline.atom_line.item(graph.outline.elements.start.item(image))
        lines = self._in_box(graph.element_node.item(image)) or self._beside(line, 1) or self._beside(line, -1)
        self.used_lines.update(lines)
        distinct_texts = dict.fromkeys(graph.text(graph.line_nodes.item(each)) for each in sorted(lines))
        return " ".join(text for text in distinct_texts if text) or None

    def _in_box(self, image_node: int) -> list[int]:
        graph, length = self._page.graph, self._page.features.length
        box = image_node
        while box and not length.item(box):
            box = graph.parent.item(box)
        if length.item(box) > _MAX_CAPTION_WORDS:
            return []
        atom_line = graph.outline.atom_line
        lines = range(atom_line.item(graph.start.item(box)), atom_line.item(graph.end.item(box) - 1) + 1)
        tags = {line: graph.roles.item(graph.line_nodes.item(line)) for line in lines}
        marked = [line for line in lines if tags[line] & TagRole.CAPTION.value]
        if marked:
            return marked
        has_headline = any(roles & TagRole.H1.value for roles in tags.values())
        if has_headline or not self._body_lines.isdisjoint(lines):
            return []
        return [line for line in lines if not tags[line] & _NO_CAPTION and self._roles.get(line) not in _NEVER_CAPTIONS]

    def _beside(self, image_line: int, step: int) -> list[int]:
        """The run of free caption lines that starts at the image and goes down the page, or with a step of -1, up."""
        graph, length = self._page.graph, self._page.features.length
        line = image_line
        for _ in range(_MAX_EMPTY_LINES):
            if length.item(graph.line_nodes.item(line)):
                break
            line += step
            if not 0 <= line < len(graph.line_nodes) or self._has_image(line):
                return []
        run: list[int] = []
        while self._roles.get(line) is LineRole.CAPTION and line not in self.used_lines:
            if run and self._has_image(line):
                break
            run.append(line)
            line += step
        return run

    def _has_image(self, line: int) -> bool:
        outline = self._page.graph.outline
        elements = outline.atom_element[outline.line_bounds.item(line) : outline.line_bounds.item(line + 1)]
        return any(IS_IMAGE[outline.elements.tag[elements]].tolist())

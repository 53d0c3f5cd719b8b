"""Where a node stands in relation to an article's headline and body, and what its markup calls it."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from newsloom.extraction.fields.ranking import Ranking
from newsloom.models.content import Head
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.tags import TagRole

# Room for a standfirst, a picture with its caption and a row of buttons between a headline and its byline.
_LINES_BELOW_HEADLINE = 6
_LINES_ABOVE_HEADLINE = 3
# Credits stand in the body's first or last lines, or just outside them.
_END_LINES = 3
_COMMENT_BOX = "[class*=omment],[id*=omment],[itemtype$=Comment],[class*=pinglun]"
# A standfirst, a byline and a time.
_DATELINE_LINES = 3
# A time and a byline stand together, perhaps with a label or a job title between them.
_NEIGHBOUR_LINES = 2
# A field's probability is often shared by a few nodes.
_MIN_LIKELY_PROBABILITY = 0.2
# A shown headline gets little where the metadata has the same.
_MIN_HEADLINE_PROBABILITY = 0.02
CAPTION_ROLES = (TagRole.CAPTION | TagRole.FIGURE | TagRole.QUOTE).value
"""A name or a date with one of these roles is most often that of a picture or a quoted post."""
_FACT = TagRole.FACT.value
_NO_CREDIT = (TagRole.FACT | TagRole.H1 | TagRole.CAPTION | TagRole.NAV).value
_NO_DATELINE = (TagRole.FACT | TagRole.CAPTION | TagRole.FIGURE | TagRole.NAV).value
_MARGIN = (TagRole.NAV | TagRole.ASIDE | TagRole.FOOTER).value


class Places:
    """The parts of one page in which its fields are usually found."""

    def __init__(self, page: Page, ranking: Ranking, body_lines: Ints, comment_lines: Collection[int]) -> None:
        self._comment_lines = comment_lines
        self._graph = page.graph
        self._ranking = ranking
        self._likely_by_head: dict[Head, list[int]] = {}
        self._has_body = len(body_lines) > 0
        self._body_start: int = body_lines.item(0) if self._has_body else 0
        self._body_end: int = body_lines.item(-1) if self._has_body else 0

    @cached_property
    def _headline(self) -> int:
        """The line of the likeliest headline that is shown, or else the body's first."""
        for node, probability in self._ranking.best(Head.TITLE):
            if probability >= _MIN_HEADLINE_PROBABILITY and self._is_shown(node):
                return self.line_of(node)
        return self._body_start

    def line_of(self, node: int) -> int:
        """The number of the line in which the node begins."""
        line: int = self._graph.outline.atom_line.item(self._graph.start.item(node))
        return line

    def line_node_of(self, node: int) -> int:
        """The node of the whole line in which the node begins."""
        line_node: int = self._graph.line_nodes.item(self.line_of(node))
        return line_node

    def place_of(self, node: int) -> str:
        """The name of the part of the page that has the node."""
        roles = self._graph.roles.item(node)
        line = self.line_of(node)
        if roles & _FACT:
            return "in_metadata"
        if -_LINES_ABOVE_HEADLINE <= line - self._headline <= _LINES_BELOW_HEADLINE:
            return "at_headline"
        if roles & _MARGIN and not roles & TagRole.ARTICLE.value:
            return "in_margin"
        if self._headline < line < self._body_start or abs(line - self._body_start) <= _END_LINES:
            return "at_body_start"
        if abs(line - self._body_end) <= _END_LINES:
            return "at_body_end"
        if line > self._body_end:
            return "after_body"
        return "in_body" if line > self._body_start else "before_headline"

    def lines_outside_article(self, node: int) -> int:
        """How far the node is above the headline or below the body."""
        if not self._is_shown(node):
            return 0
        line = self.line_of(node)
        return max(min(self._headline, self._body_start) - line, line - max(self._headline, self._body_end), 0)

    def is_beside(self, node: int, head: Head) -> bool:
        """Whether the node is in or next to a line in which the network sees another field."""
        line = self.line_of(node)
        is_near = any(abs(self.line_of(other) - line) <= _NEIGHBOUR_LINES for other in self.likely_nodes(head))
        return is_near and self._is_shown(node)

    def likely_nodes(self, head: Head) -> list[int]:
        """The shown nodes in which the network sees a field, the likeliest first."""
        if head not in self._likely_by_head:
            likely = [node for node, probability in self._ranking.best(head) if probability >= _MIN_LIKELY_PROBABILITY]
            self._likely_by_head[head] = list(filter(self._is_shown, likely))
        return self._likely_by_head[head]

    def _is_shown(self, node: int) -> bool:
        return not self._graph.roles.item(node) & _FACT

    def line_node_before(self, node: int) -> int:
        """The node of the line above the node's, which may hold its label."""
        line_node: int = self._graph.line_nodes.item(max(self.line_of(node) - 1, 0))
        return line_node

    def is_under_headline(self, node: int) -> bool:
        """Whether the node is in the first lines after the headline, and not past the body's first."""
        last_line = min(self._headline + _DATELINE_LINES, max(self._body_start, self._headline + 1))
        return self._headline < self.line_of(node) <= last_line and not self._graph.roles.item(node) & _NO_DATELINE

    def own_box(self, node: int) -> int:
        """The largest node around this one that has neither the headline nor an end of the body."""
        while node:
            parent: int = self._graph.parent.item(node)
            if any(self._holds(parent, line) for line in (self._headline, self._body_start, self._body_end)):
                break
            node = parent
        return node

    def is_with_text_alone(self, node: int) -> bool:
        """Whether the node has the body's end, but not the headline."""
        return self._holds(node, self._body_end) and not self._holds(node, self._headline)

    def _holds(self, node: int, line: int) -> bool:
        atom: int = self._graph.outline.line_bounds.item(line)
        return bool(self._graph.start.item(node) <= atom < self._graph.end.item(node))

    def closes_body(self, node: int) -> bool:
        """Whether the node is in the line that follows the body."""
        return self.line_of(node) == self._body_end + 1 and not self._graph.roles.item(node) & _NO_DATELINE

    def lines_before_body(self, node: int) -> int:
        """How many lines the node is ahead of the body. It is negative for a node after the body's start."""
        return self._body_start - self.line_of(node)

    @cached_property
    def opening_lines(self) -> list[int]:
        """The nodes of the body's first lines."""
        nodes: list[int] = self._graph.line_nodes[self._body_start : self._body_start + _END_LINES].tolist()
        return nodes

    @cached_property
    def credit_lines(self) -> list[int]:
        """The nodes of the lines around the headline and the two ends of the body."""
        lines = {
            *range(self._headline - 1, self._headline + _LINES_BELOW_HEADLINE + 1),
            *range(self._body_start - _END_LINES, self._body_start + _END_LINES),
            *range(self._body_end - _END_LINES + 1, self._body_end + _END_LINES + 1),
        }
        graph = self._graph
        nodes = graph.line_nodes[sorted(line for line in lines if 0 <= line < len(graph.line_nodes))].tolist()
        return [node for node in nodes if node and not graph.roles.item(node) & _NO_CREDIT]

    def is_in_comments(self, node: int) -> bool:
        """Whether the node reads as a comment or is in their box. One that has the article too is only named so."""
        if not self._has_body or self.line_of(node) <= self._body_start:
            return False
        if not self._is_shown(node):
            return False
        if self.line_of(node) in self._comment_lines:
            return True
        box = self._graph.holder_of(node).closest(_COMMENT_BOX)
        if box is None or box not in self._graph.outline.elements.index:
            return False
        return self.line_of(self._graph.node_of(box)) > max(self._body_start, self._headline)

    def markup_of(self, node: int) -> str:
        """The words by which the node's element and its parent are described, in lower case."""
        element = self._graph.holder_of(node)
        words = [element.attr("class"), element.attr("id"), element.attr("rel"), element.attr("itemprop")]
        words.append(self._graph.holder_of(self._graph.parent.item(node)).attr("class"))
        return " ".join(filter(None, words)).lower()

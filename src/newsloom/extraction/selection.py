"""Which nodes of a page are the parts of its article. The network makes such a selection, and so does a template."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.records import Evidence, LineRole

FIELDS = ("title", "published", "authors", "source")
"""The fields for which a node is selected. Each is also an attribute of `Article`."""


@dataclass(frozen=True, slots=True)
class SelectedField:
    """The node that gives a field its value."""

    node: int
    evidence: Evidence
    related_nodes: tuple[int, ...] = ()
    """Nodes that may complete the value, the likeliest first: co-authors' bylines, or the time given more exactly."""


@dataclass(frozen=True, slots=True)
class SelectedBody:
    """The lines and images of the article's content."""

    lines: Ints
    """Numbers of lines, in the page's order. `graph.line_nodes` gives their nodes."""
    images: tuple[int, ...]
    """Numbers of image elements in `graph.outline.elements`, in the page's order."""
    evidence: Evidence
    other_lines: Mapping[int, LineRole] = field(default_factory=dict)
    """The role of each line in and around the body that was told apart from it, in the page's order."""
    comment_lines: Collection[int] = ()
    """The lines nearby that read as readers' comments or quoted posts. Their names and times are not the article's."""


@dataclass(frozen=True, slots=True)
class Selection:
    """All that was selected in one page."""

    page: Page
    """The page whose graph the numbers refer to. A template's graph has only a part of the document."""
    body: SelectedBody
    fields: Mapping[str, SelectedField]
    """By the names in `FIELDS`. A field that the page lacks has no entry."""

"""A page as the networks and the extraction rules see it: parsed once, as one graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element

from newsloom.page.anchors import Anchors, read_anchors
from newsloom.page.document import Source, parse
from newsloom.page.features import Features
from newsloom.page.graph import Graph, build_graph


@dataclass(frozen=True)
class Page:
    """Each view is made when it is first asked for: a template needs none, and most stories never need their links."""

    source: Source
    parts: Sequence[Element] | None = None
    """The graph holds only these elements and the metadata, side by side. None stands for the whole page."""

    @classmethod
    def parse(cls, html: bytes | str, url: str | None = None, content_type: str | None = None) -> Page:
        return cls(parse(html, url, content_type))

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.source.root, None if self.parts is None else [*self.parts, self.source.facts])

    @cached_property
    def features(self) -> Features:
        return Features(self.graph)

    @cached_property
    def anchors(self) -> Anchors:
        return read_anchors(self.graph, self.source)

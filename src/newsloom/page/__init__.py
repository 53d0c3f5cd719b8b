"""A page as the networks and the extraction rules see it: parsed once, as one graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element

from newsloom.page.anchors import Anchors, read_anchors
from newsloom.page.document import Source, parse
from newsloom.page.features import Features
from newsloom.page.graph import Graph
from newsloom.page.loops.nodes import build_graph
from newsloom.page.loops.walk import read_outline


@dataclass(frozen=True)
class Page:
    """Each view is made when it is first asked for: a template needs none, and most articles never need their links."""

    source: Source
    parts: Sequence[Element] | None = None
    """The graph holds only these elements and the metadata, side by side. None stands for the whole page."""

    @classmethod
    def parse(cls, html: bytes | str, url: str | None = None, content_type: str | None = None) -> Page:
        """`content_type` is the HTTP header, for the encoding of bytes."""
        return cls(parse(html, url, content_type))

    @cached_property
    def graph(self) -> Graph:
        root = self.source.root
        parts = [root] if self.parts is None else [*self.parts, self.source.facts]
        return build_graph(read_outline(root, parts))

    @cached_property
    def features(self) -> Features:
        return Features(self.graph)

    @cached_property
    def anchors(self) -> Anchors:
        return read_anchors(self.graph, self.source)

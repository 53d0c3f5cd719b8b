"""A page as the networks and the extraction rules see it: parsed once, as one graph."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from newsloom.page.anchors import Anchors, read_anchors
from newsloom.page.document import Source, parse
from newsloom.page.features import Features, describe_nodes
from newsloom.page.graph import Graph, build_graph


@dataclass(frozen=True)
class Page:
    source: Source
    graph: Graph
    features: Features

    @classmethod
    def parse(cls, html: bytes | str, url: str | None = None, content_type: str | None = None) -> Page:
        return cls.build(parse(html, url, content_type))

    @classmethod
    def build(cls, source: Source) -> Page:
        graph = build_graph(source.root)
        return cls(source, graph, describe_nodes(graph))

    @cached_property
    def anchors(self) -> Anchors:
        """Resolved only on request: most stories never need their links."""
        return read_anchors(self.graph, self.source)

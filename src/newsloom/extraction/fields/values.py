"""Turns a node that the network chose into a value. Training uses the same rules to find the nodes to choose."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta

from newsloom.extraction.fields.bylines import BYLINE_CHARS, read_names, read_source
from newsloom.extraction.fields.language import region_of
from newsloom.extraction.fields.times import Stamp, time_reader
from newsloom.page import Page
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.urls import host_of

TIME_ATTRIBUTES = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date", "data-published")


class ValueReader:
    def __init__(self, page: Page, language: str | None, now: datetime | None = None) -> None:
        metadata, url = page.source.metadata, page.source.url
        self._graph = page.graph
        self.now = now
        self._outlets = metadata.values(Topic.SITE)
        self._read: dict[str, list[Stamp]] = {}
        self._times = time_reader(language, region_of(metadata.language, host_of(url) if url else ""))
        self.language = language

    def is_fact(self, node: int) -> bool:
        return bool(self._graph.roles[node] & TagRole.FACT.value)

    def value(self, field: str, node: int) -> str | Stamp | list[str] | None:
        if field == "title":
            return self._graph.text(node)
        return (
            self.stamp(node) if field == "published" else self.names(node) if field == "authors" else self.source(node)
        )

    def stamp(self, node: int) -> Stamp | None:
        """The time of publication in the node or, failing that, of an update."""
        return min(self.stamps(node), key=lambda stamp: stamp.is_update, default=None)

    def stamps(self, node: int) -> list[Stamp]:
        text = " ".join(self._graph.pieces(node))
        if len(text) > BYLINE_CHARS:
            return []
        shown = self.times_in(text)
        elements = () if self.is_fact(node) else reversed(self._graph.elements_of(node))
        attributes = (value for element in elements for value in map(element.attr, TIME_ATTRIBUTES) if value)
        marked = next(filter(None, (self.times_in(value[:BYLINE_CHARS]) for value in attributes)), None)
        if marked is None:
            return shown or self._times.read(text, self.now)
        # An attribute is exact where the text is rounded, relative or ambiguous. But the text says what time it is.
        close = [stamp for stamp in shown if stamp.ambiguous or abs(stamp.day - marked[0].day) <= timedelta(1)]
        exact = replace(marked[0], is_update=self._times.says_updated(text) if not close else close[0].is_update)
        return [exact] if not shown else [exact if close and stamp is close[0] else stamp for stamp in shown]

    def times_in(self, text: str) -> list[Stamp]:
        if text not in self._read:
            self._read[text] = self._times.read(text)
        return self._read[text]

    def names(self, node: int) -> list[str]:
        return read_names(self._marked(node), self.language, self._outlets)

    def source(self, node: int) -> str | None:
        cued = self.is_fact(node) and self._graph.elements_of(node)[-1].attr("id") == Topic.SOURCE.value
        return read_source(self._marked(node), self.language, cued=cued)

    def _marked(self, node: int) -> str:
        return "|".join(self._graph.pieces(node))

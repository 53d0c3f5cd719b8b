"""Reads one node as a headline, a time, names or a source. Training finds the nodes to teach by the same rules."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta

from newsloom.extraction.fields.bylines import MAX_BYLINE_CHARS, read_names, read_source
from newsloom.extraction.fields.language import language_of_body, region_of
from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.times import time_reader
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.urls import host_of

TIME_ATTRIBUTES = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date", "data-published")
# Metadata lists its most trusted places first, and the later ones are often about something else.
_MAX_DECLARED_TIMES = 3

Value = str | Stamp | list[str] | None


class ValueReader:
    """Reads the nodes of one page, and remembers the results, since selecting and assembling ask for the same."""

    def __init__(self, page: Page, language: str | None, fetched_at: datetime | None = None) -> None:
        self.page = page
        self.language = language
        self.fetched_at = fetched_at
        self._graph = page.graph
        host = host_of(page.source.url) if page.source.url else ""
        self._times = time_reader(language, region_of(page.source.metadata.language, host))
        self._stamps_by_text: dict[str, list[Stamp]] = {}
        self._stamps_by_node: dict[int, list[Stamp]] = {}
        self._stamps_by_topic: dict[Topic, list[Stamp]] = {}
        self._names_by_node: dict[int, list[str]] = {}
        self._source_by_node: dict[int, str | None] = {}

    @classmethod
    def for_body(cls, page: Page, body_lines: Ints, fetched_at: datetime | None) -> ValueReader:
        """A reader in the language of the body."""
        return cls(page, language_of_body(page, body_lines), fetched_at)

    def is_metadata(self, node: int) -> bool:
        """Whether the node is a fact that the page declares, and not text that it shows."""
        return bool(self._graph.roles.item(node) & TagRole.FACT.value)

    def value(self, field: str, node: int) -> Value:
        """What the node would give as the named field."""
        if field == "title":
            return self.title(node)
        if field == "published":
            return self.stamp(node)
        if field == "authors":
            return self.names(node)
        return self.source(node)

    def title(self, node: int) -> str:
        """The node's text as a headline."""
        return self._graph.text(node)

    def names(self, node: int) -> list[str]:
        """The authors that the node names."""
        if node not in self._names_by_node:
            site_names = self.page.source.metadata.values(Topic.SITE)
            self._names_by_node[node] = read_names(self._byline_text(node), self.language, site_names)
        return self._names_by_node[node]

    def source(self, node: int) -> str | None:
        """The outlet that the node credits."""
        if node not in self._source_by_node:
            is_declared = self.is_metadata(node) and self._graph.elements_of(node)[-1].attr("id") == Topic.SOURCE.value
            self._source_by_node[node] = read_source(self._byline_text(node), self.language, cued=is_declared)
        return self._source_by_node[node]

    def stamp(self, node: int) -> Stamp | None:
        """The time of publication in the node or, failing that, of an update."""
        return min(self.stamps(node), key=lambda stamp: stamp.is_update, default=None)

    def stamps(self, node: int) -> list[Stamp]:
        """Every time that the node gives, in its text or its attributes."""
        if node not in self._stamps_by_node:
            self._stamps_by_node[node] = self._read_stamps(node)
        return self._stamps_by_node[node]

    def declared_stamps(self, topic: Topic) -> list[Stamp]:
        """The times that the metadata gives for publication or for an update."""
        if topic not in self._stamps_by_topic:
            texts = self.page.source.metadata.values(topic)[:_MAX_DECLARED_TIMES]
            self._stamps_by_topic[topic] = [stamp for text in texts for stamp in self.times_in(text)]
        return self._stamps_by_topic[topic]

    def times_in(self, text: str) -> list[Stamp]:
        """The absolute times in a text of the page's."""
        if text not in self._stamps_by_text:
            self._stamps_by_text[text] = self._times.read(text)
        return self._stamps_by_text[text]

    def _read_stamps(self, node: int) -> list[Stamp]:
        text = " ".join(self._graph.pieces(node))
        if len(text) > MAX_BYLINE_CHARS:
            return []
        shown = self.times_in(text)
        exact = self._stamp_in_attributes(node)
        if exact is None:
            if shown or self.fetched_at is None:
                return shown
            return self._times.read(text, self.fetched_at)
        if not shown:
            return [replace(exact, is_update=self._times.says_updated(text))]
        # An attribute is exact where the text is rounded or ambiguous. But the text says what the time is of.
        for index, stamp in enumerate(shown):
            if stamp.ambiguous or abs(stamp.day - exact.day) <= timedelta(days=1):
                return [*shown[:index], replace(exact, is_update=stamp.is_update), *shown[index + 1 :]]
        return shown

    def _stamp_in_attributes(self, node: int) -> Stamp | None:
        if self.is_metadata(node):
            return None
        for element in reversed(self._graph.elements_of(node)):
            for text in filter(None, map(element.attr, TIME_ATTRIBUTES)):
                stamps = self.times_in(text[:MAX_BYLINE_CHARS])
                if stamps:
                    return stamps[0]
        return None

    def _byline_text(self, node: int) -> str:
        return "|".join(self._graph.pieces(node))

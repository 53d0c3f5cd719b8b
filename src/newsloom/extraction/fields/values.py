"""Reads one node as a headline, a time, names or a source. Training finds the nodes to teach by the same rules."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from newsloom.extraction.fields.bylines import (
    MAX_BYLINE_CHARS,
    ends_with_helper_label,
    has_source_label,
    is_outlet,
    plain,
    read_names,
    read_source,
)
from newsloom.extraction.fields.headlines import read_headline
from newsloom.extraction.fields.language import language_of_body, region_of
from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.times import TimeReader, opening_dateline, time_reader
from newsloom.extraction.fields.times.dates import is_day_first_in
from newsloom.page import Page
from newsloom.page.arrays import Ints, ints
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.text.languages import vocabulary
from newsloom.urls import host_of

TIME_ATTRIBUTES = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date", "data-published")
# Metadata lists its most trusted places first, and the later ones are often about something else.
_MAX_DECLARED_TIMES = 3
_TOPICS = {topic.value: topic for topic in Topic}
_FACT = TagRole.FACT.value
_LINK = TagRole.LINK.value
_NO_LINES = ints([])
# A pen name stands alone in its element, and is no longer than this.
_MAX_PEN_NAME_CHARS = 7
# A shorter word is in a host by chance.
_MIN_HOST_WORD_CHARS = 3
# Two words and a colon.
_LABEL_ATOMS = 3
# What marks a link to a section or a tag.
_CATEGORY_LINK = "a[rel~=tag],a[rel~=category],a[href*='/tag'],a[href*='/categor'],a[href*='/topic'],a[class*=categor]"

Value = str | Stamp | list[str] | None


class ValueReader:
    """Reads the nodes of one page, and remembers the results, since selecting and assembling ask for the same."""

    def __init__(
        self, page: Page, language: str | None, fetched_at: datetime | None = None, body_lines: Ints = _NO_LINES
    ) -> None:
        self.page = page
        self.body_lines = body_lines
        self.language = language
        self.fetched_at = fetched_at
        self._graph = page.graph
        self._host = host_of(page.source.url) if page.source.url else ""
        self._times = time_reader(language, region_of(page.source.metadata.language, self._host))
        self._declared_by_topic: dict[Topic, list[str]] = {}
        for fact in page.source.metadata.facts:
            self._declared_by_topic.setdefault(fact.topic, []).append(fact.value)
        self._stamps_by_text: dict[str, list[Stamp]] = {}
        self._stamps_by_node: dict[int, list[Stamp]] = {}
        self._stamps_by_topic: dict[Topic, list[Stamp]] = {}
        self._keys_by_topic: dict[Topic, set[str]] = {}
        self._text_by_node: dict[int, str] = {}
        self._title_by_node: dict[int, str] = {}
        self._names_by_node: dict[int, list[str]] = {}
        self._source_by_node: dict[int, str | None] = {}

    @classmethod
    def for_body(cls, page: Page, body_lines: Ints, fetched_at: datetime | None) -> ValueReader:
        """A reader in the language of the body."""
        return cls(page, language_of_body(page, body_lines), fetched_at, body_lines)

    def is_metadata(self, node: int) -> bool:
        """Whether the node is a fact that the page declares, and not text that it shows."""
        return bool(self._graph.roles.item(node) & _FACT)

    def facts(self, topic: Topic) -> list[int]:
        """The nodes of what the page declares on the topic."""
        if topic not in self._declared_by_topic:
            return []
        return [self._graph.node_of(element) for element in self.page.source.facts.select(f"#{topic.value}")]

    def topic_of(self, node: int) -> Topic | None:
        """What the node declares, or None for a node that is shown."""
        return _TOPICS.get(self._fact_attribute(node, "id"))

    def fact_name(self, node: int) -> str:
        """The places in the metadata that give the node, or "" for a node that is shown."""
        return self._fact_attribute(node, "class")

    def _fact_attribute(self, node: int, name: str) -> str:
        if not self.is_metadata(node):
            return ""
        return self._graph.holder_of(node).attr(name) or ""

    def declared(self, topic: Topic) -> list[str]:
        """What the page declares on the topic."""
        return self._declared_by_topic.get(topic, [])

    def declared_keys(self, topic: Topic) -> set[str]:
        """What the page declares on the topic, in the plain form in which texts are compared."""
        if topic not in self._keys_by_topic:
            self._keys_by_topic[topic] = set(map(plain, self.declared(topic)))
        return self._keys_by_topic[topic]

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
        if node not in self._title_by_node:
            declared = self.declared(Topic.TITLE)
            self._title_by_node[node] = read_headline(self._graph.text(node), self._graph.pieces(node), declared)
        return self._title_by_node[node]

    def names(self, node: int) -> list[str]:
        """The authors that the node names."""
        if node not in self._names_by_node:
            site_names = self.declared(Topic.SITE)
            text = self.credit_text(node)
            may_be_pen_name = len(text) <= _MAX_PEN_NAME_CHARS and text.isalnum()
            names = read_names(text, self.language, site_names, cued=may_be_pen_name)
            is_category = names and self._is_category(node) and not self._are_declared(names)
            self._names_by_node[node] = [] if is_category else names
        return self._names_by_node[node]

    def _are_declared(self, names: list[str]) -> bool:
        return self.declared_keys(Topic.AUTHOR).issuperset(map(plain, names))

    def source(self, node: int) -> str | None:
        """The outlet that the node credits."""
        if node not in self._source_by_node:
            self._source_by_node[node] = self._read_source(node)
        return self._source_by_node[node]

    def _read_source(self, node: int) -> str | None:
        topic = self.topic_of(node)
        if topic in {Topic.TITLE, Topic.SITE, Topic.SUMMARY}:
            return None
        text = self.credit_text(node)
        name = read_source(text, self.language, cued=topic is Topic.SOURCE)
        if name is None or topic is not None or has_source_label(text, self.language):
            return name
        label = self._label_before(node)
        if label:
            return name if has_source_label(f"{label}|{text}", self.language) else None
        # With no label, a name may be that of a section, a tag or a series.
        if self._graph.roles.item(node) & TagRole.H1.value or self._is_category(node):
            return None
        metadata = self.page.source.metadata
        is_topic = name in metadata.tags or name == metadata.section
        return None if is_topic and not is_outlet(name, self.language) else name

    def _label_before(self, node: int) -> str:
        """The nearest text before the node in its line that ends in a colon, unless a date stands between them."""
        outline = self._graph.outline
        start = self._graph.start.item(node)
        line_start = outline.line_bounds.item(outline.atom_line.item(start))
        for text in reversed(outline.atom_text[line_start:start]):
            if text.endswith((":", "：")):
                return text
            if any(map(str.isdecimal, text)):
                break
        return ""

    def follows_helper_label(self, node: int) -> bool:
        """Whether words such as "reviewed by" stand just before the node. Each may have an element of its own."""
        start = self._graph.start.item(node)
        before = self._graph.outline.atom_text[max(start - _LABEL_ATOMS, 0) : start]
        return ends_with_helper_label(" ".join(filter(None, before)), self.language)

    def is_site_name(self, name: str) -> bool:
        """Whether the site declares this as its name, or has it as a part of its host."""
        key = plain(name)
        return key in self.declared_keys(Topic.SITE) or key.removeprefix("the") in self._host_keys

    def shares_word_with_host(self, name: str) -> bool:
        """Whether a word of the name is a part of the site's host."""
        return any(len(word) >= _MIN_HOST_WORD_CHARS and word in self._host for word in name.lower().split())

    @cached_property
    def _host_keys(self) -> set[str]:
        host = self._host.removeprefix("www.")
        return {plain(part).removeprefix("the") for part in (host, *host.split(".")[:-1])}

    def _is_category(self, node: int) -> bool:
        """Whether the node is a link to a section or a tag. Some sites file each writer under a tag."""
        if not self._graph.roles.item(node) & _LINK:
            return False
        link = self._graph.holder_of(node).closest(_CATEGORY_LINK)
        return link is not None and link.closest("[class*=author],[class*=byline]") is None

    def says_updated(self, node: int) -> bool:
        """Whether the node is a short line with a label for the time of an update."""
        text = self.credit_text(node)
        return len(text) <= MAX_BYLINE_CHARS and self._times.cues.has_update_label(text)

    def says_today(self, node: int) -> bool:
        """Whether the node says what day it is now."""
        return self.credit_text(node)[:MAX_BYLINE_CHARS].lower().startswith(vocabulary(self.language).today_is)

    def says_published(self, node: int) -> bool:
        """Whether the node has a label for the time of publication."""
        return self._times.cues.says_published(self.credit_text(node)[:MAX_BYLINE_CHARS])

    def is_relative(self, node: int) -> bool:
        """Whether the node is no sentence, and has a time such as "2 hours ago" or "yesterday at 16:30"."""
        text = self.credit_text(node)
        if self.fetched_at is None or text.endswith((".", "。")) or self.times_in(text):
            return False
        stamp = self.stamp(node)
        return stamp is not None and (stamp.clock is not None or self._times.cues.age(text) is not None)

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
            texts = self.declared(topic)[:_MAX_DECLARED_TIMES]
            self._stamps_by_topic[topic] = [stamp for text in texts for stamp in self.times_in(text)]
        return self._stamps_by_topic[topic]

    def times_in(self, text: str) -> list[Stamp]:
        """The absolute times in a text of the page's."""
        if text not in self._stamps_by_text:
            stamps = self._times.read(text)
            if stamps and stamps[0].ambiguous:
                stamps = self._times_in_shown_order.read(text)
            self._stamps_by_text[text] = stamps
        return self._stamps_by_text[text]

    @cached_property
    def _times_in_shown_order(self) -> TimeReader:
        """The page's other dates say better than its region whether the day comes first."""
        is_day_first = is_day_first_in(" ".join(self._graph.outline.atom_text))
        if is_day_first is None:
            return self._times
        return time_reader(self.language, "GB" if is_day_first else "US")

    def _read_stamps(self, node: int) -> list[Stamp]:
        text = " ".join(self._graph.pieces(node))
        text = opening_dateline(text) or text
        if len(text) > MAX_BYLINE_CHARS:
            return []
        shown = self.times_in(text)
        exact = self._stamp_in_attributes(node)
        if exact is None:
            if shown or self.fetched_at is None:
                return shown
            return self._times.read(text, self.fetched_at)
        if not shown:
            return [replace(exact, is_update=self._times.cues.says_updated(text))]
        # An attribute is exact where the text is rounded or ambiguous. But the text says what the time is of.
        nearest = min(shown, key=lambda stamp: abs(stamp.day - exact.day))
        if not nearest.ambiguous and abs(nearest.day - exact.day) > timedelta(days=1):
            return shown
        if exact.opens(nearest.day) and nearest.clock is None:
            return shown
        zoned = nearest.zoned_across_midnight(exact) or exact
        return [replace(zoned, is_update=stamp.is_update) if stamp is nearest else stamp for stamp in shown]

    def _stamp_in_attributes(self, node: int) -> Stamp | None:
        if self.is_metadata(node):
            return None
        for element in reversed(self._graph.elements_of(node)):
            for text in filter(None, map(element.attr, TIME_ATTRIBUTES)):
                stamps = self.times_in(text[:MAX_BYLINE_CHARS])
                if stamps:
                    return stamps[0]
        return None

    def credit_text(self, node: int) -> str:
        """The node's text as the readers of bylines take it, with `|` where an element ends."""
        if node not in self._text_by_node:
            self._text_by_node[node] = "|".join(self._graph.pieces(node))
        return self._text_by_node[node]

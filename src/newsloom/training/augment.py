"""Makes new pages from labelled ones, for what the labelled pages seldom show.

Almost every labelled article is long, dated, signed and rich in metadata. A network trained on those
alone invents a date or an author where there is none, and takes the legal notice under a one-line brief for its text.

Bodies are not cut into sibling boxes here: that taught the network to take comments too, and cost 0.007 of F1 on dev.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from random import Random
from string import ascii_letters

import numpy as np
from turbohtml import Element, Text

from newsloom.evaluation.corpus import Row
from newsloom.models.content import CHOICES, Head
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, prefix_sums, where
from newsloom.page.tags import FACT, FACTS, TagRole
from newsloom.training.written import link_texts, notices

_CASELESS = str.maketrans(ascii_letters, "".join(chr(0x5D0 + letter) for letter in range(26)) * 2)
_NO_BOXES = {"html", "body", "td", "tr", "th", "tbody", "table", "li", "ul", "ol"}

# How often each change is made. Most pages stay nearly as they are, since those are what extraction meets most.
_LIST_RATE = 0.07
_NOTICE_RATE = 0.04
_UNDATED_RATE = 0.15
_RELATIVE_TIME_RATE = 0.06
_UNSIGNED_RATE = 0.15
_UNTITLED_RATE = 0.04
_BRIEF_RATE = 0.25
# Boilerplate misleads the network most where the body is short.
_BRIEF_BOILERPLATE_RATE = 0.35
_BOILERPLATE_RATE = 0.1
_PLAIN_PAGE_RATE = 0.3
_NO_METADATA_RATE = 0.5
# Within a page that is made a list, or given boilerplate.
_TEASERS_RATE = 0.6
_DEMOTED_HEADLINE_RATE = 0.8
_UNDATED_LIST_RATE = 0.7
_INSIDE_CONTAINER_RATE = 0.4

# A body with fewer lines is a brief already.
_MIN_LONG_BODY_LINES = 4
# A line with more words is a sentence, and no subheading or dateline.
_SENTENCE_WORDS = 15
# A notice is a paragraph or two.
_MAX_NOTICE_WORDS = 200
_MAX_NOTICE_HTML_CHARS = 3000
# A node with more than a date and a clock would lose other text if it were rewritten.
_MAX_TIME_WORDS = 12
# Several copies of a longer article would make training slow.
_MAX_LIST_ENTRY_WORDS = 600


def boilerplate_of(page: Page, targets: Floats) -> list[str]:
    """The markup of some small blocks of prose that are known not to be part of the article."""
    graph, features = page.graph, page.features
    if targets[:, Head.BODY].max() < 1:
        return []
    wordy = (features.length > _SENTENCE_WORDS) & (features.length < _MAX_NOTICE_WORDS)
    wordy &= features.linked < features.length / 3
    # Plain prose set under a body would teach that an article's last paragraphs are suspect.
    wordy &= sum(features.cues[cue] for cue in ("credits", "promotion", "paywall")) >= 2
    boxes = [
        elements[0] for node in _outermost(page, _free(page, targets) & wordy) if (elements := graph.elements_of(node))
    ]
    blocks = (
        f'<div class="note">{box.html}</div>' if box.tag == "p" else box.html
        for box in boxes
        if box.tag not in _NO_BOXES
    )
    return [block for block in blocks if len(block) < _MAX_NOTICE_HTML_CHARS and not block.startswith("<span")]


def in_unknown_script(page: Page) -> Page:
    """The same nodes in a script without capitals or known words, so that only markup and position are left."""
    for text in Editor(page).texts:
        text.data = text.data.translate(_CASELESS)
    return Page(page.source)


class Editor:
    """Changes a page's document in place, by the nodes of its graph."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.texts = [node for node in page.source.root.descendants if isinstance(node, Text)]

    def write(self, node: int, text: str) -> None:
        """Replaces all that the node holds, and takes the links, times and images that this leaves empty."""
        graph, outline = self.page.graph, self.page.graph.outline
        for atom in range(graph.start[node], min(graph.end[node], graph.end[0] - 1)):
            holder = outline.elements.objects[outline.atom_element[atom]]
            if outline.atom_text[atom]:
                self.texts[outline.atom_string[atom]].data = text
                text = ""
            for element in filter(None, (holder, holder.closest("a"), holder.closest("time"))):
                if element.tag in {"a", "time", "img"} and not element.text.strip():
                    element.extract()

    def erase(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            self.write(node, "")

    def erase_innermost(self, nodes: Ints) -> None:
        self.erase(np.setdiff1d(nodes, self.page.graph.parent[nodes]))

    def remove_facts(self, *topics: str) -> None:
        self.page.source.root.remove(",".join(f"{FACT}#{topic}" for topic in topics))


class Alteration(Editor):
    """One random set of changes, with the labels that go with them."""

    def __init__(self, page: Page, row: Row, targets: Floats, boilerplate: list[str], random: Random) -> None:
        super().__init__(page)
        self._row = row
        self._targets = targets
        self._boilerplate = boilerplate
        self._random = random
        self._labels = dict(row.labels)
        lines = page.graph.line_nodes
        self._body = lines[targets[lines, Head.BODY] == 1] if row.labels.get("body") else lines[:0]

    def apply(self) -> tuple[Page, Row]:
        """Changes the page, and gives it with its new labels."""
        if len(self._body) >= _MIN_LONG_BODY_LINES and self._happens(_LIST_RATE):
            entry = self._article_box()
            if entry is not None:
                self._make_list(entry)
                return Page(self.page.source), replace(self._row, labels={}, kind="section")
        is_notice = len(self._body) > 0 and self._happens(_NOTICE_RATE)
        if is_notice or self._happens(_UNDATED_RATE):
            self._leave_out(Head.PUBLISHED, "published", "published", "modified")
        elif self._happens(_RELATIVE_TIME_RATE):
            self._make_time_relative()
        if is_notice or self._happens(_UNSIGNED_RATE):
            self._leave_out(Head.AUTHOR, "authors", "author")
        if is_notice:
            self._make_notice()
        elif self._happens(_UNTITLED_RATE):
            self.erase(self._shown(Head.TITLE))
        if len(self._body) >= _MIN_LONG_BODY_LINES and not is_notice:
            is_short = self._happens(_BRIEF_RATE)
            if is_short:
                self._shorten()
            rate = _BRIEF_BOILERPLATE_RATE if is_short else _BOILERPLATE_RATE
            if self._boilerplate and self._happens(rate):
                self._add_boilerplate()
        if (len(self._body) and self._happens(_PLAIN_PAGE_RATE)) or self._row.kind != "article":
            self._thin_out()
        if is_notice or self._happens(_NO_METADATA_RATE):
            self.page.source.root.remove(f'{FACT}:not([class^="head"],[class^="host"])')
        if is_notice:
            return Page(self.page.source), replace(self._row, labels={"body": self._labels["body"]}, kind="other")
        return Page(self.page.source), replace(self._row, labels=self._labels)

    def _happens(self, rate: float) -> bool:
        return self._random.random() < rate

    def _shown(self, head: Head) -> Ints:
        return where((self._targets[:, head] == 1) & ~self.page.graph.has(TagRole.FACT) & (self.page.graph.depth > 0))

    def _leave_out(self, head: Head, label: str, *topics: str) -> None:
        graph = self.page.graph
        in_body = np.isin(graph.line_nodes[graph.outline.atom_line[graph.start]], self._body)
        if self._targets[1:, head].max() == 1 and not in_body[self._shown(head)].any():
            nodes = where((self._targets[:, head] != 0) & ~in_body & (graph.depth > 0))
            self.erase_innermost(nodes)
            self.remove_facts(*topics)
            self._labels[label] = None

    def _make_time_relative(self) -> None:
        """As on a fresh article: "3 hours ago", with the time itself in a tooltip."""
        graph, nodes = self.page.graph, self._shown(Head.PUBLISHED)
        wording = {"en": "{} hours ago", "de": "vor {} Stunden", "zh": "{}小时前"}.get(self._row.language or "")
        own = [node for node in np.setdiff1d(nodes, graph.parent[nodes]) if graph.elements_of(node)]
        if wording and own and self.page.features.length[own].max() < _MAX_TIME_WORDS:
            for node in own:
                self.write(node, wording.format(self._random.choice([2, 3, 5, 11])))
                graph.elements_of(node)[-1].attrs["title"] = self._labels["published"]
            self.remove_facts("published", "modified")

    def _make_notice(self) -> None:
        """Its text is taught as the body, since that is what shows a removed article or a wall."""
        title, text = self._random.choice(notices())
        self._labels["body"] = text
        self.erase(np.setdiff1d(where(self._targets[:, [Head.BODY, Head.PICTURE]].max(axis=1) == 1), self._body[:1]))
        self.write(self._body[0], text)
        for node in where(self._targets[:, Head.TITLE] == 1):
            self.write(node, title)

    def _article_box(self) -> Element | None:
        """The element that holds the headline and the body, if it holds little else."""
        graph, titles, node = self.page.graph, self._shown(Head.TITLE), int(self._body[-1])
        above = titles[titles < self._body[0]]
        while len(above) and node > above[-1]:
            node = int(graph.parent[node])
        is_tight = len(above) and self.page.features.length[node] < 2 * self.page.features.length[self._body].sum()
        boxes = graph.elements_of(node) if is_tight else []
        return boxes[-1] if boxes and boxes[-1].tag not in _NO_BOXES else None

    def _make_list(self, entry: Element) -> None:
        """Makes the page a list of several such articles, whole or cut short, under linked headlines."""
        random, graph = self._random, self.page.graph
        if self._happens(_TEASERS_RATE) or self.page.features.length[self._body].sum() > _MAX_LIST_ENTRY_WORDS:
            self._shorten()
        for title in self._shown(Head.TITLE):
            text = self.texts[graph.outline.atom_string[graph.start[title]]]
            if isinstance(text.parent, Element) and not text.parent.closest("a"):
                text.wrap(Element("a", {"href": "/story"}))
        if self._happens(_DEMOTED_HEADLINE_RATE):
            for heading in entry.select("h1"):
                heading.tag = "h2"
        words = re.findall(r"\w{2,9}", graph.text(self._body[0])) or [""]
        for _ in range(random.choice([2, 4, 6])):
            # The copies must not be known by their words being the same.
            copy = re.sub(r"(?<=[^>\s]{3})</", lambda _: f" {random.choice(words)}</", entry.html)
            entry.insert_adjacent_html("afterend", copy)
        self.remove_facts("title", "author", "summary")
        if self._happens(_UNDATED_LIST_RATE):
            self.remove_facts("published", "modified", "type")
        name = Text(random.choice(sorted(link_texts("sections"))))
        self.page.source.root.select(FACTS)[-1].insert(0, Element(FACT, {"class": "head", "id": "title"}, [name]))

    def _shorten(self) -> None:
        graph, body = self.page.graph, self._body
        first_sentence = int(np.argmax(self.page.features.length[body] > _SENTENCE_WORDS))
        kept = body[: first_sentence + self._random.choice([1, 1, 2, 3, 4])]
        self._labels["body"] = "\n".join(map(graph.text, kept))
        self._labels.pop("images", None)
        self.erase(graph.line_nodes[(graph.line_nodes > kept[-1]) & (graph.line_nodes <= body[-1])])
        self._body = kept

    def _add_boilerplate(self) -> None:
        """Under the body: inside its container, or beside it."""
        graph, last = self.page.graph, int(self._body[-1])
        node = last if self._happens(_INSIDE_CONTAINER_RATE) else int(graph.parent[last])
        for element in graph.elements_of(node)[-1:]:
            if element.parent is not None and element.tag not in _NO_BOXES:
                element.insert_adjacent_html("afterend", self._random.choice(self._boilerplate))

    def _thin_out(self) -> None:
        """Takes boxes away, since the corpus has few plain pages."""
        graph, share = self.page.graph, self._random.uniform(0.3, 0.95)
        free = _free(self.page, self._targets)
        if self._row.kind != "article":
            free &= graph.end - graph.start < graph.end[0] / 8
        self.erase(node for node in _outermost(self.page, free) if self._random.random() < share)


def _free(page: Page, targets: Floats) -> Mask:
    """Which shown nodes hold, and are in, nothing that is labelled as part of the article."""
    graph = page.graph
    needed = (targets[:, [Head.BODY, Head.PICTURE, *CHOICES]] == 1).any(axis=1) & (graph.depth > 0)
    atoms = graph.end[0] + 1
    open_spans = np.bincount(graph.start[needed], minlength=atoms) - np.bincount(graph.end[needed], minlength=atoms)
    before = prefix_sums(np.cumsum(open_spans) > 0)
    return np.asarray((before[graph.end] == before[graph.start]) & ~graph.has(TagRole.FACT))


def _outermost(page: Page, chosen: Mask) -> Ints:
    return where(chosen & ~chosen[page.graph.parent])

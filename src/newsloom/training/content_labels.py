"""Finds the nodes that a page's labels speak of."""

from __future__ import annotations

import re
from itertools import accumulate

import numpy as np

from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import SHINGLE, calendar_days, image_name, shingles, squashed, tokens
from newsloom.extraction.fields.values import ValueReader
from newsloom.models.content import Head
from newsloom.page import Page
from newsloom.page.arrays import Floats
from newsloom.page.images import declared_size, image_urls
from newsloom.page.tags import TagRole

UNKNOWN = -1.0
"""A target that training passes over."""

# Where less of the labelled text is in the page, the label or the saved page is at fault.
_MIN_BODY_FOUND = 0.8
# A line is body if most of it is in the labelled text, and no body if little is. Between these it is unknown.
_MIN_BODY_COVERAGE = 0.6
_MAX_OTHER_COVERAGE = 0.4
# A byline may have a line for each author. A node with more is a part of the page.
_MAX_FIELD_LINES = 6
_MAX_CREDIT_CHARS = 100
# Bounds the search for the line that another continues.
_MAX_PREDECESSORS = 40
# Of two copies of a line, the one nearer to the line before it wins. This is too little to outweigh any text.
_DISTANCE_PENALTY = 0.1
# A short line that is further than this from the body is a tag or a teaser that repeats its words.
_BODY_MARGIN_LINES = 3
# An image is not the article's if it is an icon, in pixels, or this far above or below the body.
_MAX_ICON_SIDE = 100
_MAX_LINES_ABOVE = 25
_MAX_LINES_BELOW = 6
_DIGIT = re.compile(r"\d")

_Targets = dict[int, float]


def label_nodes(page: Page, row: Row) -> Floats:
    """A row for each node and a column for each head: 1, 0 or `UNKNOWN`."""
    graph, labels = page.graph, row.labels
    targets = np.full((len(graph), len(Head)), UNKNOWN, np.float32)
    finder = _FieldFinder(page, row.language)
    for head, label, find in (
        (Head.TITLE, "title", finder.titles),
        (Head.PUBLISHED, "published", finder.times),
        (Head.AUTHOR, "authors", finder.bylines),
        (Head.SOURCE, "source", finder.sources),
    ):
        if label not in labels:
            continue
        # The root stands for a field that the page is known to lack.
        found = find(labels[label]) if labels[label] else {0: 1.0}
        if 1 in found.values():
            targets[:, head] = 0
            targets[list(found), head] = list(found.values())

    # Few pages outside Chinese have this label. One that credits an author, and no outlet anywhere, has no source.
    is_signed = targets[1:, Head.AUTHOR].max() > 0
    if "source" not in labels and row.language != "zh" and is_signed and not finder.credits_any_source():
        targets[:, Head.SOURCE] = 0
        targets[0, Head.SOURCE] = 1
    targets[1:, Head.COAUTHOR] = targets[1:, Head.AUTHOR]

    body = _label_lines(page, row, [finder.texts[node] for node in graph.line_nodes.tolist()])
    targets[graph.line_nodes, Head.BODY] = body
    if labels.get("title") and labels.get("body"):
        headlines = graph.line_nodes[targets[graph.line_nodes, Head.TITLE] == 1]
        targets[headlines, Head.BODY] = 0
    _label_images(page, row, body, targets[:, Head.PICTURE])
    return targets


class _FieldFinder:
    """Finds the nodes that give a labelled value, by the rules with which extraction reads them."""

    def __init__(self, page: Page, language: str | None) -> None:
        graph = page.graph
        self._graph = graph
        self._values = ValueReader(page, language)
        line_breaks = graph.outline.atom_line[graph.end - 1] - graph.outline.atom_line[graph.start]
        # A node that runs to the page's end holds the metadata, where each line is a fact of its own.
        max_lines = np.where(graph.end == graph.end[0], 1, _MAX_FIELD_LINES)
        self.texts = {node: graph.text(node) for node in np.flatnonzero(line_breaks < max_lines).tolist()}
        self._plain_texts = {node: squashed(text) for node, text in self.texts.items()}

    def titles(self, title: str) -> _Targets:
        wanted = squashed(title)
        holders = [node for node, text in self._plain_texts.items() if wanted in text]
        return {node: 1 for node in holders if squashed(self._values.title(node)) == wanted}

    def times(self, published: str) -> _Targets:
        days = calendar_days(published)
        targets: _Targets = {}
        for node, text in self.texts.items():
            if _DIGIT.search(text) or self._graph.roles[node] & TagRole.TIME.value:
                stamp = self._values.stamp(node)
                if stamp and any(day.isoformat() in days for day in stamp.days):
                    targets[node] = 1
        return targets

    def bylines(self, authors: list[str]) -> _Targets:
        """The nodes that give the most of the names and no other. It does no harm to choose one that gives none."""
        wanted = set(map(squashed, authors))
        counts = {}
        for node, text in self._plain_texts.items():
            if any(name in text for name in wanted):
                names = set(map(squashed, self._values.names(node)))
                if names <= wanted:
                    counts[node] = len(names)
        most = max([1, *counts.values()])
        return {node: 1 if count == most else UNKNOWN for node, count in counts.items()}

    def sources(self, source: str) -> _Targets:
        wanted = squashed(source)
        targets: _Targets = {}
        for node, text in self._plain_texts.items():
            if wanted in text:
                name = squashed(self._values.source(node))
                if not name:
                    targets[node] = UNKNOWN
                elif name == wanted:
                    targets[node] = 1
        return targets

    def credits_any_source(self) -> bool:
        short_lines = (node for node in self._graph.line_nodes.tolist() if len(self.texts[node]) < _MAX_CREDIT_CHARS)
        return any(self._values.source(node) for node in short_lines)


def _label_lines(page: Page, row: Row, lines: list[str]) -> Floats:
    """A target for each line: by the labelled body or, without one, by the passages that it has and lacks."""
    labels = row.labels
    shown = ~page.graph.has(TagRole.FACT)[page.graph.line_nodes]
    targets = np.full(len(lines), UNKNOWN, np.float32)
    words = [tokens(line) if is_shown else [] for line, is_shown in zip(lines, shown, strict=True)]
    if labels.get("body"):
        covered, found = _coverage(words, tokens(labels["body"]))
        if found >= _MIN_BODY_FOUND:
            targets[covered > _MIN_BODY_COVERAGE] = 1
            targets[covered < _MAX_OTHER_COVERAGE] = 0
            _settle_copies(words, targets, squashed(labels["body"]))
            # Most sources take paragraphs alone, so their word against a table or code amid the text is void.
            amid = np.maximum.accumulate(targets == 1) & np.maximum.accumulate(targets[::-1] == 1)[::-1]
            structured = page.graph.has(TagRole.CELL | TagRole.CODE)[page.graph.line_nodes]
            if not structured[targets == 1].any():
                targets[amid & structured] = UNKNOWN
            for passage in labels.get("optional", ()):
                targets[_coverage(words, tokens(passage))[0] > _MIN_BODY_COVERAGE] = UNKNOWN
    else:
        plain = list(map(squashed, lines))
        for key, target in (("without", 0), ("with", 1)):
            for snippet in filter(None, map(squashed, labels.get(key, ()))):
                holders = [place for place, text in enumerate(plain) if snippet in text and shown[place]]
                if len(holders) == 1 or not target:
                    targets[holders] = target
    targets[[not each for each in words]] = UNKNOWN
    return targets


def _coverage(lines: list[list[str]], truth: list[str]) -> tuple[Floats, float]:
    """The share of each line that is in the labelled text, and the share of that text which is in the page."""
    wanted = set(shingles(truth))
    stream = [word for line in lines for word in line]
    page_shingles = shingles(stream)
    hits = np.array([shingle in wanted for shingle in page_shingles] or [False], float)
    covered = np.append(0, np.cumsum(np.convolve(hits, np.ones(SHINGLE))[: len(stream)] > 0))
    bounds = np.array([0, *accumulate(map(len, lines))])
    shares = np.diff(covered[bounds]) / np.maximum(np.diff(bounds), 1)
    # A short line between an image and an advert shares no shingle with the text, though it is part of it.
    joined = f" {' '.join(truth)} "
    inside = np.flatnonzero(shares > _MIN_BODY_COVERAGE)
    for place in range(inside[0], inside[-1]) if len(inside) else ():
        if 1 < len(lines[place]) < SHINGLE and f" {' '.join(lines[place])} " in joined:
            shares[place] = max(shares[place], 0.5)
    return shares, len(wanted.intersection(page_shingles)) / max(len(wanted), 1)


def _settle_copies(lines: list[list[str]], targets: Floats, body: str) -> None:
    """Of lines that repeat the text (teasers, pull quotes, tags), keeps those that continue it in order."""
    places = np.flatnonzero(targets == 1).tolist()
    texts = ["".join(lines[place]).casefold() for place in places]
    found = [body.find(text) for text in texts]
    order = [index for index, at in enumerate(found) if at >= 0 and body.count(texts[index]) == 1]
    # For each line: the most text in a run that is in order and ends with it, and the line before it in that run.
    best: dict[int, tuple[float, int | None]] = {}
    for rank, index in enumerate(order):
        fitting = [
            each
            for each in order[max(0, rank - _MAX_PREDECESSORS) : rank]
            if found[each] + len(texts[each]) <= found[index]
        ]
        options = [(best[each][0] - _DISTANCE_PENALTY * np.log(places[index] - places[each]), each) for each in fitting]
        length, before = max(options, default=(0.0, None))
        best[index] = (length + len(texts[index]), before)
    chain = set()
    last = max(best, key=lambda index: best[index][0], default=None)
    while last is not None:
        chain.add(last)
        last = best[last][1]
    spans = [(found[index], found[index] + len(texts[index])) for index in chain]
    for index in set(order) - chain:
        if any(start < found[index] + len(texts[index]) and found[index] < end for start, end in spans):
            targets[places[index]] = 0
    if chain:
        for index, place in enumerate(places):
            outside = not places[min(chain)] - _BODY_MARGIN_LINES <= place <= places[max(chain)] + _BODY_MARGIN_LINES
            if outside and index not in order and len(lines[place]) < 3 * SHINGLE:
                targets[place] = 0


def _label_images(page: Page, row: Row, body: Floats, targets: Floats) -> None:
    graph = page.graph
    nodes = graph.element_node[graph.pictures]
    elements = [graph.outline.elements.objects[image] for image in graph.pictures.tolist()]
    if "images" in row.labels:
        variants = [url for sizes in row.labels.get("image_variants", ()) for url in sizes]
        wanted = set(map(image_name, [*row.labels["images"], *variants]))
        unsure = set(map(image_name, row.labels.get("ignore_images", ())))
        for node, element in zip(nodes.tolist(), elements, strict=True):
            names = set(map(image_name, image_urls(element)))
            targets[node] = UNKNOWN if not names or names & unsure else bool(names & wanted)
    elif row.labels.get("body") and (body == 1).any() and len(nodes):
        # Without labels, the plain cases still teach: unlinked amid the text, or far from it.
        body_lines = np.flatnonzero(body == 1)
        first, last = body_lines[0], body_lines[-1]
        line = graph.outline.atom_line[graph.start[nodes]]
        other_lines_before = np.cumsum(body == 0)
        next_body_line = body_lines[np.minimum(np.searchsorted(body_lines, line), len(body_lines) - 1)]
        # A caption may stand between the image and the text.
        is_beside_text = other_lines_before[next_body_line] - other_lines_before[line] <= 1
        # Chinese articles often open with an image.
        top = first - 1 if row.language == "zh" else first
        is_amid = (line >= top) & (line < last) & is_beside_text
        targets[nodes[is_amid & ~graph.has(TagRole.LINK)[nodes]]] = 1
        sizes = np.array(list(map(declared_size, elements)))
        is_icon = ((sizes > 0) & (sizes < _MAX_ICON_SIDE)).any(axis=1)
        targets[nodes[is_icon | (line < first - _MAX_LINES_ABOVE) | (line > last + _MAX_LINES_BELOW)]] = 0

"""Finds the nodes that a page's labels speak of."""

from __future__ import annotations

import re
from collections.abc import Callable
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
_MIN_BODY_FOUND = 0.8
"""Where less of the labelled text is in the page, the label or the saved page is at fault."""
_MAX_LINES_A_FIELD = 6
_DIGIT = re.compile(r"\d")


def label_nodes(page: Page, row: Row) -> Floats:
    """A row for each node and a column for each head: 1, 0 or `UNKNOWN`."""
    graph, labels = page.graph, row.labels
    targets = np.full((len(graph), len(Head)), UNKNOWN, np.float32)
    line = graph.outline.atom_line
    breaks = line[graph.end - 1] - line[graph.start]
    small = np.flatnonzero(breaks < np.where(graph.end == graph.end[0], 1, _MAX_LINES_A_FIELD))
    texts = {node: graph.text(node) for node in small.tolist()}
    plain = {node: squashed(text) for node, text in texts.items()}
    values = ValueReader(page, row.language)

    def choose(head: Head, label: str, judge: Callable[[], dict[int, float]]) -> None:
        judged = {} if label not in labels else judge() if labels[label] else {0: 1.0}
        if 1 in judged.values():
            targets[:, head] = 0
            targets[list(judged), head] = list(judged.values())

    def titles() -> dict[int, float]:
        title = squashed(labels["title"])
        return {node: 1 for node, text in plain.items() if text == title}

    def times() -> dict[int, float]:
        days = calendar_days(labels["published"])
        dated = (node for node, text in texts.items() if _DIGIT.search(text) or graph.roles[node] & TagRole.TIME.value)
        return {node: 1 for node in dated if (stamp := values.stamp(node)) and days & set(map(str, stamp.days))}

    def bylines() -> dict[int, float]:
        """The nodes that give the most of the names and no other. It does no harm to choose one that gives none."""
        truth = set(map(squashed, labels["authors"]))
        named = (node for node, text in plain.items() if any(name in text for name in truth))
        read = {node: set(map(squashed, values.names(node))) for node in named}
        right = {node: len(names) for node, names in read.items() if names <= truth}
        most = max([1, *right.values()])
        return {node: 1 if count == most else UNKNOWN for node, count in right.items()}

    def sources() -> dict[int, float]:
        truth = squashed(labels["source"])
        read = {node: squashed(values.source(node)) for node, text in plain.items() if truth in text}
        return {node: 1 if name else UNKNOWN for node, name in read.items() if name in {truth, ""}}

    choose(Head.TITLE, "title", titles)
    choose(Head.PUBLISHED, "published", times)
    choose(Head.AUTHOR, "authors", bylines)
    choose(Head.SOURCE, "source", sources)
    if "source" not in labels and row.language != "zh" and targets[1:, Head.AUTHOR].max() > 0:
        # Few pages outside Chinese have this label. One that credits a writer, and no outlet anywhere, has none.
        credits = (node for node in graph.line_nodes.tolist() if len(texts[node]) < 100 and values.source(node))
        if next(credits, None) is None:
            targets[:, Head.SOURCE] = np.arange(len(graph)) == 0
    targets[1:, Head.COAUTHOR] = targets[1:, Head.AUTHOR]
    lines = [texts[node] for node in graph.line_nodes.tolist()]
    targets[graph.line_nodes, Head.BODY] = body = _label_lines(page, row, lines)
    if labels.get("title") and labels.get("body"):
        targets[graph.line_nodes[targets[graph.line_nodes, Head.TITLE] == 1], Head.BODY] = 0
    _label_images(page, row, body, targets[:, Head.PICTURE])
    return targets


def _label_lines(page: Page, row: Row, lines: list[str]) -> Floats:
    labels, shown = row.labels, ~page.graph.has(TagRole.FACT)[page.graph.line_nodes]
    targets = np.full(len(lines), UNKNOWN, np.float32)
    words = [tokens(line) if is_shown else [] for line, is_shown in zip(lines, shown, strict=True)]
    if labels.get("body"):
        covered, found = _coverage(words, tokens(labels["body"]))
        if found >= _MIN_BODY_FOUND:
            targets[:] = np.where(covered > 0.6, 1, np.where(covered < 0.4, 0, UNKNOWN))
            _settle_copies(words, targets, squashed(labels["body"]))
            # Most sources take paragraphs alone, so their word against a table or code amid the text is void.
            amid = np.maximum.accumulate(targets == 1) & np.maximum.accumulate(targets[::-1] == 1)[::-1]
            structured = page.graph.has(TagRole.CELL | TagRole.CODE)[page.graph.line_nodes]
            if not structured[targets == 1].any():
                targets[amid & structured] = UNKNOWN
            for passage in labels.get("optional", ()):
                targets[_coverage(words, tokens(passage))[0] > 0.6] = UNKNOWN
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
    wanted, stream = set(shingles(truth)), [word for line in lines for word in line]
    page_shingles = shingles(stream)
    hits = np.array([shingle in wanted for shingle in page_shingles] or [False], float)
    covered = np.append(0, np.cumsum(np.convolve(hits, np.ones(SHINGLE))[: len(stream)] > 0))
    bounds = np.array([0, *accumulate(map(len, lines))])
    shares = np.diff(covered[bounds]) / np.maximum(np.diff(bounds), 1)
    # A short line between a picture and an advert shares no shingle with the text, though it is part of it.
    joined, inside = f" {' '.join(truth)} ", np.flatnonzero(shares > 0.6)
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
    best: dict[int, tuple[float, int | None]] = {}
    for rank, index in enumerate(order):
        fitting = [each for each in order[max(0, rank - 40) : rank] if found[each] + len(texts[each]) <= found[index]]
        options = [(best[each][0] - 0.1 * np.log(places[index] - places[each]), each) for each in fitting]
        length, before = max(options, default=(0.0, None))
        best[index] = (length + len(texts[index]), before)
    chain, last = set(), max(best, key=lambda index: best[index][0], default=None)
    while last is not None:
        chain.add(last)
        last = best[last][1]
    spans = [(found[index], found[index] + len(texts[index])) for index in chain]
    for index in set(order) - chain:
        if any(start < found[index] + len(texts[index]) and found[index] < end for start, end in spans):
            targets[places[index]] = 0
    if chain:
        for index, place in enumerate(places):
            outside = not places[min(chain)] - 3 <= place <= places[max(chain)] + 3
            if outside and index not in order and len(lines[place]) < 3 * SHINGLE:
                targets[place] = 0


def _label_images(page: Page, row: Row, body: Floats, targets: Floats) -> None:
    graph = page.graph
    pictures = graph.pictures
    nodes, elements = graph.element_node[pictures], [graph.outline.elements.objects[each] for each in pictures.tolist()]
    if "images" in row.labels:
        variants = [url for sizes in row.labels.get("image_variants", ()) for url in sizes]
        wanted = set(map(image_name, [*row.labels["images"], *variants]))
        unsure = set(map(image_name, row.labels.get("ignore_images", ())))
        for node, element in zip(nodes.tolist(), elements, strict=True):
            names = set(map(image_name, image_urls(element)))
            targets[node] = UNKNOWN if not names or names & unsure else bool(names & wanted)
    elif row.labels.get("body") and len(inside := np.flatnonzero(body == 1)) and len(nodes):
        # Without labels, the plain cases still teach: unlinked amid the text, or far from it.
        line = graph.outline.atom_line[graph.start[nodes]]
        sizes = np.array(list(map(declared_size, elements)))
        tiny = ((sizes > 0) & (sizes < 100)).any(axis=1)
        others = np.cumsum(body == 0)
        near = inside[np.minimum(np.searchsorted(inside, line), len(inside) - 1)]
        amid = (line >= inside[0] - (row.language == "zh")) & (line < inside[-1]) & (others[near] - others[line] <= 1)
        targets[nodes[amid & ~graph.has(TagRole.LINK)[nodes]]] = 1
        targets[nodes[tiny | (line < inside[0] - 25) | (line > inside[-1] + 6)]] = 0

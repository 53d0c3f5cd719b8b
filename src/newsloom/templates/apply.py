"""Reads a page by one layout's selectors. Only the selected parts of the page are made into a graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

import numpy as np
from turbohtml import Element

from newsloom.extraction.assemble import Draft, draft_article, values_of
from newsloom.extraction.body.clusters import Body, may_be_body
from newsloom.extraction.fields.values import ValueReader
from newsloom.models import Models
from newsloom.models.content import Head, Reading, read_content
from newsloom.page import Page
from newsloom.page.arrays import Mask, where
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.records import Evidence, Supplier
from newsloom.templates.schema import FACT_MARK, Layout

HEADS = {"title": Head.TITLE, "published": Head.PUBLISHED, "authors": Head.AUTHOR, "source": Head.SOURCE}
BOXES = ":is(div,section,aside,nav,form,header,footer,p,ul,ol,dl,table):is([class],[id],[hidden])"
"""What a site wraps its widgets in."""

_TOPICS = {"title": Topic.TITLE, "published": Topic.PUBLISHED, "authors": Topic.AUTHOR, "source": Topic.SOURCE}
_CUES = {"authors": ("by", "roles"), "source": ("source", "agencies", "outlets")}
_CREDIT_WORDS = 25
_CLOSING_LINES = 3
_MAX_MATCHES = 12
_CAPTION_CHARS = 800
_KEEP_UNKNOWN = 0.3
_MAX_LINKED = 0.8
_TITLE_CHARS = 300


def select_article(source: Source, layout: Layout, models: Models, fetched_at: datetime | None) -> Draft | None:
    """None if the page fails the layout's checks."""
    root = source.root
    bodies = [root.select(selector) for selector in layout.body]
    if not any(bodies) or (layout.most_bodies and not 0 < len(bodies[0]) <= layout.most_bodies):
        return None
    boxes = [box for found in bodies for box in found]
    matches = {name: field_elements(source, name, selectors) for name, selectors in layout.fields.items()}
    pictures = selected(root, layout.pictures)
    fields = (element for found in matches.values() for element in found)
    parts = [*boxes, *fields, *map(_with_caption, pictures), *selected(root, layout.context)]
    # Only learning has tried how little the network needs to see.
    needs_all = not layout.is_learned and len(matches) < len(HEADS)
    page = Page(source, None if needs_all else parts)
    graph = page.graph

    in_article = atoms_in(graph, boxes) & ~atoms_in(
        graph, (e for box in boxes for e in selected(box, layout.leave_out))
    )
    lines = _body_lines(page, in_article, layout)
    doubtful = _doubtful_lines(page, boxes, lines, layout)
    if doubtful.any() or any(_may_have(name, page, lines, layout) for name in HEADS.keys() - matches.keys()):
        probabilities = read_content(models.content_for(page), page).probabilities
        lines &= ~doubtful | (probabilities[Head.BODY, graph.line_nodes] >= _KEEP_UNKNOWN)
    else:
        probabilities = np.zeros((len(Head), len(graph)), np.float32)
        probabilities[list(HEADS.values()), 0] = 1
    atoms = graph.outline.elements.start[graph.pictures]
    probabilities[Head.PICTURE, graph.element_node[graph.pictures]] = (in_article | atoms_in(graph, pictures))[atoms]

    body = Body(where(lines), layout.confidence)
    values = values_of(page, body, fetched_at)
    for name, elements in matches.items():
        nodes = nodes_with_values(values, name, graph, elements)
        probabilities[HEADS[name]] = 0
        probabilities[HEADS[name], nodes[:1] or 0] = 1
        if name == "authors":
            probabilities[Head.COAUTHOR] = 0
            probabilities[Head.COAUTHOR, nodes] = 1
    draft = draft_article(page, Reading(probabilities, 1.0), body, values)
    article, nodes = draft.article, graph.line_nodes[draft.lines].tolist()
    length, linked = page.features.length[nodes].sum(), page.features.linked[nodes].sum()
    is_whole = all(getattr(article, name) for name in layout.required) and len(article.title or "") <= _TITLE_CHARS
    if not is_whole or linked >= _MAX_LINKED * length:
        return None
    evidence = Evidence(Supplier.TEMPLATE, layout.confidence)
    supplied = {name: evidence for name in ["body", *matches] if name in article.evidence}
    return replace(draft, article=replace(article, evidence={**article.evidence, **supplied}))


def selected(holder: Element, selectors: Sequence[str]) -> list[Element]:
    return holder.select(",".join(selectors)) if selectors else []


def unknown_boxes(holder: Element, known: Sequence[str], *, children_only: bool = False) -> list[Element]:
    others = f":not({','.join(known)})" if known else ""
    return holder.select(f"{':scope > ' if children_only else ''}{BOXES}{others}")


def field_elements(source: Source, name: str, selectors: Sequence[str]) -> list[Element]:
    """What the selectors match, in the order of the selectors."""

    def matched(selector: str) -> list[Element]:
        if not selector.startswith(FACT_MARK):
            return source.root.select(selector)[:_MAX_MATCHES]
        return [element for element, names in facts_of(source, name) if selector[1:] in names]

    return [element for selector in selectors for element in matched(selector)]


def facts_of(source: Source, name: str) -> Iterator[tuple[Element, list[str]]]:
    """The metadata that may give a field, each with the words that name it."""
    for fact, element in zip(source.metadata.facts, source.facts.children, strict=False):
        if fact.topic is _TOPICS[name] and isinstance(element, Element):
            yield element, fact.name.split()


def nodes_with_values(values: ValueReader, name: str, graph: Graph, elements: Iterable[Element]) -> list[int]:
    """A field has one value. Only writers may have a node each."""
    nodes = dict.fromkeys(node for element in elements if (node := graph.node_of(element)))
    giving = (node for node in nodes if values.value(name, node))
    return list(giving) if name == "authors" else [first] if (first := next(giving, None)) else []


def atoms_in(graph: Graph, elements: Iterable[Element]) -> Mask:
    known, inside = graph.outline.elements, np.zeros(len(graph.outline.atom_line), bool)
    for place in map(known.index.__getitem__, elements):
        inside[known.start.item(place) : known.end.item(place)] = True
    return inside


def lines_in(graph: Graph, atoms: Mask) -> Mask:
    """The lines that have all their text among these atoms."""
    line, has_text = graph.outline.atom_line, graph.outline.has_text
    return np.asarray((np.bincount(line, has_text & ~atoms) == 0) & (np.bincount(line, atoms) > 0))


def is_left_out(text: str, patterns: Sequence[str]) -> bool:
    """Case does not count."""
    whole, beginnings = _folded(tuple(patterns))
    return (folded := text.casefold()) in whole or folded.startswith(beginnings)


@lru_cache(maxsize=256)
def _folded(patterns: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    folded = frozenset(map(str.casefold, patterns))
    return folded, tuple(each[:-1] for each in folded if each.endswith("*"))


def _body_lines(page: Page, in_article: Mask, layout: Layout) -> Mask:
    graph, outline = page.graph, page.graph.outline
    lines = np.bincount(outline.atom_line, in_article & outline.has_text) > 0
    lines &= may_be_body(page) & ~graph.has(TagRole.CONTROL | TagRole.NOSCRIPT)[graph.line_nodes]
    outline.erase(where(lines[outline.atom_line] & ~in_article))
    for line in where(lines).tolist() if layout.leave_out_text else ():
        lines[line] = not is_left_out(graph.text(graph.line_nodes.item(line)), layout.leave_out_text)
    return lines


def _doubtful_lines(page: Page, boxes: list[Element], lines: Mask, layout: Layout) -> Mask:
    """Those in boxes that learning never met, and closing lines that read like a credit or a teaser."""
    if layout.known_parts is None:
        return np.zeros_like(lines)
    graph, features = page.graph, page.features
    doubtful = lines_in(
        graph, atoms_in(graph, (each for box in boxes for each in unknown_boxes(box, layout.known_parts)))
    )
    closing = where(lines)[1:][-_CLOSING_LINES:]
    nodes = graph.line_nodes[closing]
    is_teaser = (features.cues["promotion"][nodes] > 0) & (features.linked[nodes] > 0) & ~graph.has(TagRole.ITEM)[nodes]
    doubtful[closing] |= (is_teaser | (features.cues["helpers"][nodes] > 0)) & (features.length[nodes] < _CREDIT_WORDS)
    return doubtful & lines & ~graph.has(TagRole.CODE)[graph.line_nodes]


def _may_have(name: str, page: Page, body_lines: Mask, layout: Layout) -> bool:
    """Whether it is worth asking the network for a field. Within the body, a credit is cued, and short or at an end."""
    if name not in _CUES or layout.context or not layout.is_learned or any(facts_of(page.source, name)):
        return True
    nodes = page.graph.line_nodes[body_lines]
    is_cued = sum(page.features.cues[cue][nodes] for cue in _CUES[name]) > 0
    is_placed = page.features.length[nodes] < _CREDIT_WORDS
    is_placed[:2] = is_placed[-2:] = True
    return bool(np.any(is_cued & is_placed))


def _with_caption(picture: Element) -> Element:
    box = picture
    while not box.text.strip() and isinstance(box.parent, Element) and len(box.parent.text) < _CAPTION_CHARS:
        box = box.parent
    return box

"""What a template's selectors and text patterns match in a page. Applying and learning share these rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from turbohtml import Element

from newsloom.extraction.body.clusters import may_be_body
from newsloom.extraction.fields.stamp import Exactness
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import SelectedBody
from newsloom.page import Page
from newsloom.page.arrays import Mask, where
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.records import LineRole
from newsloom.templates.credits import labelled_credit
from newsloom.templates.schema import FACT_MARK, LABELLED_LINE

BOXES = ":is(div,section,aside,nav,form,header,footer,p,ul,ol,dl,table):is([class],[id],[hidden])"
"""What a site wraps its widgets in."""

TOPICS = {"title": Topic.TITLE, "published": Topic.PUBLISHED, "authors": Topic.AUTHOR, "source": Topic.SOURCE}
# Enough for a box for each author. It bounds the work that a loose selector such as `a` makes.
_MAX_FIELD_MATCHES = 12
_NO_TEXT = (TagRole.CONTROL | TagRole.NOSCRIPT).value


def select_all(holder: Element, selectors: Sequence[str]) -> list[Element]:
    """The elements within `holder` that any of the selectors matches, in the page's order."""
    return holder.select(",".join(selectors)) if selectors else []


def unknown_boxes(holder: Element, known: Sequence[str], *, children_only: bool = False) -> list[Element]:
    """The boxes within `holder` that none of the `known` selectors matches."""
    selector = BOXES
    if known:
        selector += f":not({','.join(known)})"
    if children_only:
        selector = f":scope > {selector}"
    return holder.select(selector)


def field_elements(source: Source, field: str, selectors: Sequence[str]) -> list[Element]:
    """What a field's selectors match, in the order of the selectors."""
    elements = []
    for selector in selectors:
        if selector.startswith(FACT_MARK):
            name = selector.removeprefix(FACT_MARK)
            elements += [element for element, names in facts_of(source, field) if name in names]
        else:
            elements += source.root.select(selector)[:_MAX_FIELD_MATCHES]
    return elements


def facts_of(source: Source, field: str) -> Iterator[tuple[Element, list[str]]]:
    """The elements of the metadata that may give a field, each with the words that name it."""
    for fact, element in zip(source.metadata.facts, source.facts.children, strict=False):
        if fact.topic is TOPICS[field] and isinstance(element, Element):
            yield element, fact.name.split()


def field_nodes(values: ValueReader, field: str, selectors: Sequence[str]) -> list[int]:
    """The nodes that a field's selectors give it. A labelled line comes after all that the others match."""
    nodes = nodes_with_values(values, field, field_elements(values.page.source, field, selectors))
    if nodes or LABELLED_LINE not in selectors:
        return nodes
    line = labelled_credit(field, values)
    return [] if line is None else [line]


def nodes_with_values(values: ValueReader, field: str, elements: Iterable[Element]) -> list[int]:
    """The node of the first element that gives the field a value. For authors, those of all such elements."""
    nodes: list[int] = []
    for element in elements:
        node = values.page.graph.node_of(element)
        if node and node not in nodes and values.value(field, node):
            nodes.append(node)
            if field != "authors":
                break
    return nodes


def most_exact_time(values: ValueReader, node: int) -> int:
    """The node or, if it has a local time, that of the metadata which gives the same day's time in a zone."""
    shown = values.stamp(node)
    if shown is None or shown.clock is None or shown.exactness is Exactness.ZONED_TIME:
        return node
    for element, _ in facts_of(values.page.source, "published"):
        fact = values.page.graph.node_of(element)
        declared = values.stamp(fact)
        if (
            declared
            and declared.exactness is Exactness.ZONED_TIME
            and declared.day == shown.day
            and not declared.is_midnight
        ):
            return fact
    return node


def atoms_in(graph: Graph, elements: Iterable[Element]) -> Mask:
    """For each atom, whether it is within one of the elements."""
    table = graph.outline.elements
    inside = np.zeros(len(graph.outline.atom_line), bool)
    for element in elements:
        # A template's graph has only a part of the page.
        number = table.index.get(element)
        if number is not None:
            inside[table.start.item(number) : table.end.item(number)] = True
    return inside


def images_in(graph: Graph, atoms: Mask) -> tuple[int, ...]:
    """The image elements among these atoms."""
    return tuple(graph.pictures[atoms[graph.outline.elements.start[graph.pictures]]].tolist())


def body_lines(page: Page, body_atoms: Mask, leave_out_text: Sequence[str]) -> tuple[Mask, list[int]]:
    """For each line, whether it is body; and the lines that are left out for their text.

    A left-out phrase within a line of the body is erased from the page's graph.
    """
    graph, outline = page.graph, page.graph.outline
    is_body = np.bincount(outline.atom_line, body_atoms & outline.has_text) > 0
    is_body &= may_be_body(page)
    is_body &= graph.roles[graph.line_nodes] & _NO_TEXT == 0
    outline.erase(where(is_body[outline.atom_line] & ~body_atoms))
    lines = where(is_body).tolist() if leave_out_text else []
    notices = [line for line in lines if is_left_out(graph.text(graph.line_nodes.item(line)), leave_out_text)]
    is_body[notices] = False
    return is_body, notices


def with_notices(body: SelectedBody, notices: Sequence[int]) -> SelectedBody:
    """Keeps lines that were left out for their text beside the body, as boilerplate unless they have another role."""
    if not notices:
        return body
    roles = dict.fromkeys(notices, LineRole.BOILERPLATE) | dict(body.other_lines)
    return replace(body, other_lines=dict(sorted(roles.items())))


def lines_in(graph: Graph, atoms: Mask) -> Mask:
    """For each line, whether it has all its text among these atoms."""
    atom_line = graph.outline.atom_line
    has_atom_inside = np.bincount(atom_line, atoms) > 0
    has_text_outside = np.bincount(atom_line, graph.outline.has_text & ~atoms) > 0
    return np.asarray(has_atom_inside & ~has_text_outside)


def is_left_out(text: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern is the whole text or, with a closing *, its beginning. Case does not count."""
    whole_texts, beginnings = _folded(tuple(patterns))
    folded = text.casefold()
    return folded in whole_texts or folded.startswith(beginnings)


@lru_cache(maxsize=256)
def _folded(patterns: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    folded = frozenset(map(str.casefold, patterns))
    return folded, tuple(pattern.removesuffix("*") for pattern in folded if pattern.endswith("*"))

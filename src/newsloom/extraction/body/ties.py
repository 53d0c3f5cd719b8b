"""Keeps the lines that the text around them vouches for, whatever the role network makes of their wording.

A link to a download reads like a teaser, and a line of code like no sentence at all.
"""

from __future__ import annotations

from functools import cache

from turbohtml import Element

from newsloom.page import Page
from newsloom.page.arrays import Ints, Mask, where
from newsloom.page.tags import TagRole
from newsloom.text.languages import every_language

_CODE = TagRole.CODE.value
_ITEM = TagRole.ITEM.value
# Fewer words outside links are a label, or a link to a page of corrections.
_MIN_CORRECTION_WORDS = 5
_COLONS = (":", "：")


def tied_lines(page: Page, is_doubted: Mask, is_text: Mask) -> list[int]:
    """Those of the doubted lines that are code, or belong to a list of the text. The masks are over all lines."""
    graph = page.graph
    lines = where(is_doubted)
    tied = []
    verdicts: dict[Element, bool] = {}
    for line, tags in zip(lines.tolist(), graph.roles[graph.line_nodes[lines]].tolist(), strict=True):
        if tags & _CODE:
            tied.append(line)
        elif tags & _ITEM and (listing := _list_of(page, line)) is not None:
            if listing not in verdicts:
                verdicts[listing] = _is_list_of_text(page, listing, is_text)
            if verdicts[listing]:
                tied.append(line)
    return tied


def correction_lines(page: Page, lines: Ints) -> list[int]:
    """Those of these lines that say that the article was corrected or retracted. They read like legal notices."""
    graph, features = page.graph, page.features
    found = []
    for line, node in zip(lines.tolist(), graph.line_nodes.take(lines).tolist(), strict=True):
        if features.length.item(node) - features.linked.item(node) < _MIN_CORRECTION_WORDS:
            continue
        text = graph.text(node).lower()
        if any(map(text.__contains__, _correction_phrases())):
            found.append(line)
    return found


@cache
def _correction_phrases() -> tuple[str, ...]:
    return every_language().corrections


def _list_of(page: Page, line: int) -> Element | None:
    """The list in which the line begins an item. An item with many lines may hold a whole article, strays and all."""
    item = page.graph.holder_of(page.graph.line_nodes.item(line)).closest("li")
    if item is None or _lines_of(page, item).start != line:
        return None
    return item.parent if isinstance(item.parent, Element) else None


def _is_list_of_text(page: Page, listing: Element, is_text: Mask) -> bool:
    """Whether one of its items is text, or a line of the text introduces it."""
    lines = _lines_of(page, listing)
    if is_text[lines].any():
        return True
    before = lines.start - 1
    if before < 0 or not is_text[before]:
        return False
    return page.graph.text(page.graph.line_nodes.item(before)).endswith(_COLONS)


def _lines_of(page: Page, element: Element) -> slice:
    """Empty for an element that is outside a template's partial graph."""
    outline = page.graph.outline
    number = outline.elements.index.get(element)
    if number is None:
        return slice(0, 0)
    start, end = outline.elements.start.item(number), outline.elements.end.item(number)
    return slice(outline.atom_line.item(start), outline.atom_line.item(end - 1) + 1)

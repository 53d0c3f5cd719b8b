"""Finds the links and the emphasis within a block's text."""

from __future__ import annotations

from urllib.parse import quote

from turbohtml import Element

from newsloom.page.graph import Graph
from newsloom.page.tags import TagRole
from newsloom.records.blocks import Span
from newsloom.urls import resolve

_LINK = TagRole.LINK.value
_STRONG = TagRole.STRONG.value
_EMPHASIS = TagRole.EMPHASIS.value
INLINE_ROLES = _LINK | _STRONG | _EMPHASIS
# What a URL may hold as it is. Brackets and quotes are not among them, since they would end a Markdown link.
_URL_MARKS = "%/:=&?~+!$,;@*#"


def read_spans(graph: Graph, lines: list[tuple[int, int]], text: str, base: str | None) -> tuple[Span, ...]:
    """The linked and emphasised stretches of `text`, which was made of the lines with these starts and ends."""
    elements = graph.outline.elements
    spans: list[Span] = []
    for start, end, number in graph.texts.marked_pieces(lines, text, INLINE_ROLES):
        roles = elements.roles.item(number)
        element = elements.objects[number]
        url = _link_around(element, base) if roles & _LINK else None
        strong = bool(roles & _STRONG)
        # The role is also that of small print.
        emphasis = bool(roles & _EMPHASIS) and element.closest("i,em") is not None
        if not (url or strong or emphasis):
            continue
        if spans:
            last = spans[-1]
            is_alike = last.url == url and last.strong == strong and last.emphasis == emphasis
            if is_alike and text[last.end : start] in ("", " "):
                spans[-1] = Span(last.start, end, url, strong, emphasis)
                continue
        spans.append(Span(start, end, url, strong, emphasis))
    return tuple(spans)


def _link_around(element: Element, base: str | None) -> str | None:
    """An absolute http, https or mailto URL. A link within the page leads nowhere once the text is out of it."""
    link = element if element.tag == "a" else element.closest("a")
    href = (link.attr("href") or "").strip() if link else ""
    if not href or href.startswith("#"):
        return None
    if href[:7].lower() == "mailto:":
        return "mailto:" + quote(href[7:], _URL_MARKS)
    url = resolve(href, base)
    fragment = href.partition("#")[2]
    if url and fragment:
        return f"{url}#{quote(fragment, _URL_MARKS)}"
    return url

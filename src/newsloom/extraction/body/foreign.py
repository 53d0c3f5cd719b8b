"""Finds what is written like an article and is not this one: a consent dialog, the next article, another's gallery."""

from __future__ import annotations

from dataclasses import replace

from turbohtml import Element

from newsloom.extraction.selection import SelectedBody
from newsloom.page import Page
from newsloom.page.arrays import Ints, where
from newsloom.page.graph import Graph
from newsloom.page.tags import TagRole

_CONSENT_WORDS = ("consent", "cookie", "gdpr", "privacy")
_DIALOG = ",".join(
    [
        "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]",
        *(f"[{name}*={word} i]" for name in ("id", "class") for word in _CONSENT_WORDS),
    ]
)
_LINKED_HEADING = (TagRole.HEADING | TagRole.LINK).value
# With fewer, the box around a headline is a page's header, and no article of its own.
_MIN_ARTICLE_LINES = 2


def page_behind_dialog(page: Page, body_lines: Ints, headline: int) -> Page | None:
    """The page without the dialog in which the body begins or ends, if there is one. `headline` is a node."""
    if page.parts is not None or not len(body_lines):
        return None
    graph = page.graph
    for line in (body_lines.item(0), body_lines.item(-1)):
        dialog = graph.holder_of(graph.line_nodes.item(line)).closest(_DIALOG)
        if dialog is None:
            continue
        # A page's wrapper may be named for its state of consent, and some sites open the article itself in a dialog.
        has_headline = headline and not graph.has(TagRole.FACT)[headline] and _holds(graph, dialog, headline)
        if not has_headline and dialog.find("h1") is None and dialog.tag not in {"html", "body"}:
            return Page(page.source, [part for part in _all_but(dialog) if part != page.source.facts])
    return None


def _holds(graph: Graph, element: Element, node: int) -> bool:
    elements = graph.outline.elements
    number = elements.index[element]
    return bool(elements.start[number] <= graph.start[node] < elements.end[number])


def _all_but(element: Element) -> list[Element]:
    others = []
    while isinstance(element.parent, Element):
        others += [child for child in element.parent.children if isinstance(child, Element) and child != element]
        element = element.parent
    return others


def without_other_articles(page: Page, body: SelectedBody) -> SelectedBody:
    """The body less the next article of an endless scroll, and less the images of a box that leads to another page."""
    if not len(body.lines):
        return body
    graph = page.graph
    tags = graph.roles.take(graph.line_nodes)
    end = _next_article_line(page, body.lines, tags)
    if end is not None:
        end_atom = graph.start.item(graph.line_nodes.item(end))
        body = replace(
            body,
            lines=body.lines[body.lines < end],
            images=tuple(image for image in body.images if graph.outline.elements.start[image] < end_atom),
            other_lines={line: role for line, role in body.other_lines.items() if line < end},
        )
    if not body.images:
        return body
    first, last = body.lines.item(0), body.lines.item(-1)
    headings = where(tags[first:last] & _LINKED_HEADING == _LINKED_HEADING) + first
    boxes = [_teaser_box(graph, line, body.lines) for line in headings.tolist() if line not in body.lines]
    starts = graph.outline.elements.start
    own = [image for image in body.images if not any(starts.item(image) in box for box in boxes)]
    return body if len(own) == len(body.images) else replace(body, images=tuple(own))


def _next_article_line(page: Page, lines: Ints, tags: Ints) -> int | None:
    """The line of a second headline within the body, where each of the two has a box with its own text."""
    graph = page.graph
    headlines = where(tags[: lines.item(-1) + 1] & TagRole.H1.value != 0)
    before = headlines[headlines <= lines.item(0)]
    if not len(before) or len(before) == len(headlines):
        return None
    first = graph.line_nodes.item(before.item(-1))
    atoms = graph.start[graph.line_nodes[lines]]
    for line in headlines[len(before) :].tolist():
        second = graph.line_nodes.item(line)
        articles = [graph.holder_of(node).closest("article") for node in (first, second)]
        are_apart = articles[0] is not None and articles[1] is not None and not _holds(graph, articles[0], second)
        if not are_apart and page.features.peers[first] != page.features.peers[second]:
            continue
        box = first
        while graph.end[graph.parent[box]] <= graph.start[second]:
            box = graph.parent.item(box)
        if (atoms < graph.end[box]).sum() >= _MIN_ARTICLE_LINES:
            return int(line)
    return None


def _teaser_box(graph: Graph, heading_line: int, body_lines: Ints) -> range:
    """The atoms of the largest box around a heading that has none of the body, if the heading leads off the page."""
    box = graph.line_nodes.item(heading_line)
    link = graph.holder_of(box).closest("a")
    if link is None or (link.attr("href") or "#").startswith(("#", "javascript:")):
        return range(0)
    after = body_lines.searchsorted(heading_line)
    atom_before, atom_after = graph.start[graph.line_nodes[body_lines[after - 1 : after + 1]]].tolist()
    while atom_before < graph.start[graph.parent[box]] and graph.end[graph.parent[box]] <= atom_after:
        box = graph.parent.item(box)
    return range(graph.start.item(box), graph.end.item(box))

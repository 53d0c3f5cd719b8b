"""A page with its chosen nodes marked, made harmless so that it can be shown."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from turbohtml import Element, Text

from newsloom.extraction.assemble import Draft
from newsloom.extraction.by_network import draft_by_network, read_article
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.tags import FACT, FACTS, TagRole
from newsloom.records import Article
from newsloom.templates.schema import Template
from newsloom.templates.verify import Fit, first_fit, read_with_template

_MARK = "newsloom-mark"
_KEPT_ATTRIBUTES = {"id", "class", "alt", "colspan", "rowspan"}
_REMOVED = f"{FACTS},meta,link,base,object,embed,applet,frame,math,source,track,input,canvas"
_RAW_TEXT = "noscript,xmp,plaintext,listing,dialog,details,marquee"
"""Their content would be hidden, or parsed otherwise the second time."""
_HEAD = (
    "<!doctype html><meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'self'\">"
    '<link rel="stylesheet" href="/static/inspected.css">'
)


@dataclass(frozen=True)
class Inspection:
    article: Article
    places: dict[str, str]
    """For each field: a CSS selector, or the name of the metadata."""
    document: str
    """For a sandboxed frame. It has no script, style or address of the page's."""


def inspect_page(page: Page, template: Template | None, models: Models, fetched_at: datetime | None) -> Inspection:
    """The page is spoiled for any further reading."""
    draft = None
    result = read_with_template(page, template, models, fetched_at) if template else None
    if template and result and result.fit in {Fit.FITS, Fit.CONFIRMED}:
        draft = first_fit(page.source, template, models, fetched_at)[1]
    article = result.article if result else read_article(page, models, fetched_at)
    draft = draft or draft_by_network(page, models, fetched_at)[0]
    graph = draft.page.graph
    nodes = {name: [node] for name, node in draft.nodes.items() if node}
    nodes = {"body": graph.line_nodes[draft.lines].tolist()} | nodes
    places = {name: _place(draft, each) for name, each in nodes.items() if each}
    _harmless(page.source.root, *_marks(draft, nodes))
    return Inspection(article, places, _HEAD + page.source.root.html)


def _place(draft: Draft, nodes: list[int]) -> str:
    graph = draft.page.graph
    node = nodes[0]
    while graph.end[node] < graph.end[nodes[-1]]:
        node = graph.parent.item(node)
    element = graph.holder_of(node)
    if graph.roles[node] & TagRole.FACT.value:
        return f"@{(element.select_one(FACT) or element).attr('class')}"
    return element.css_path()


def _marks(draft: Draft, nodes: dict[str, list[int]]) -> tuple[dict[Text, str], set[Element]]:
    """The texts of each field, and the pictures. Where a line holds several fields, the shortest node has the text."""
    graph, root = draft.page.graph, draft.page.source.root
    outline, known = graph.outline, graph.outline.elements.index
    is_whole = len(known) == 1 + len(root.select("*"))
    texts = [
        each
        for each in root.descendants
        if isinstance(each, Text) and each.parent in known and (is_whole or each.parent != root)
    ]
    spans = sorted(
        ((node, name) for name in nodes for node in nodes[name]),
        key=lambda pair: graph.start[pair[0]] - graph.end[pair[0]],
    )
    marked = {
        texts[outline.atom_string[atom]]: name
        for node, name in spans
        for atom in range(graph.start[node], graph.end[node])
        if outline.atom_text[atom]
    }
    return marked, {outline.elements.objects[outline.atom_element[atom]] for atom in draft.image_atoms if atom >= 0}


def _harmless(root: Element, marked: dict[Text, str], pictures: set[Element]) -> None:
    for element in [root, *root.select("*")]:
        for name in set(element.attrs) - _KEPT_ATTRIBUTES:
            del element.attrs[name]
    for picture in root.select("img"):
        picture.attrs["alt"] = (picture.attr("alt") or "img")[:40]
    for picture in pictures:
        picture.attrs["data-field"] = "images"
    for text, name in marked.items():
        text.wrap(Element(_MARK, {"data-field": name}))
    root.remove(_REMOVED)
    root.strip_tags(_RAW_TEXT)

"""A page with its selected nodes marked, made harmless so that the console can show it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

import nh3
from turbohtml import Element, Text

from newsloom.extraction.assemble import Draft
from newsloom.extraction.by_network import draft_by_network
from newsloom.extraction.classify import Rejection
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.graph import Graph
from newsloom.page.tags import FACT, FACTS, TagRole
from newsloom.records import Article, Supplier
from newsloom.templates.apply import apply_template
from newsloom.templates.read import read_page
from newsloom.templates.schema import Template

_MARK_TAG = "newsloom-mark"
_MARK_ATTRIBUTE = "data-field"
# Images are not loaded, so each is shown as a short label.
_MAX_ALT_CHARS = 40
# The selectors that the inspector offers must hold in the real page, so every tag that only gives structure stays.
_STRUCTURE_TAGS = {"main", "section", "address", "picture", "font", "big", "tfoot", "menu", "form", "fieldset"}
_STRUCTURE_TAGS |= {"legend", "label", "button"}
# A closed `details` would hide its content.
_SHOWN_TAGS = (nh3.ALLOWED_TAGS | _STRUCTURE_TAGS | {_MARK_TAG}) - {"details"}
_SHOWN_ATTRIBUTES = {"*": {"id", "class", "alt", "colspan", "rowspan", _MARK_ATTRIBUTE}}
_HEAD = (
    "<!doctype html><meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'self'\">"
    '<link rel="stylesheet" href="/static/inspected.css">'
)


@dataclass(frozen=True)
class Inspection:
    """An article, and where in its page each field was found."""

    article: Article
    places: dict[str, str]
    """For each field: a CSS selector, or the name of the metadata."""
    document: str
    """For a sandboxed frame. It has no script, style or URL of the page's."""

    @property
    def verdict(self) -> Message:
        """Whether the page is news, or what else it is."""
        rejection = Rejection.of_kind(self.article.kind)
        return Message(rejection.value) if rejection else Message("news")


def inspect_page(page: Page, template: Template | None, models: Models, fetched_at: datetime | None) -> Inspection:
    """Reads and marks the page. The marks spoil it for any further reading."""
    article = read_page(page, models, template, fetched_at)
    draft = _draft_of(article, page, template, models, fetched_at)
    graph = draft.page.graph
    nodes_by_field = {"body": graph.line_nodes[draft.body.lines].tolist()}
    for name, field in draft.selection.fields.items():
        if name in draft.article.evidence:
            nodes_by_field[name] = [field.node]
    places = {name: _place_of(graph, nodes) for name, nodes in nodes_by_field.items() if nodes}
    _mark(draft, nodes_by_field)
    return Inspection(article, places, _HEAD + _cleaned(page.source.root))


def _draft_of(
    article: Article, page: Page, template: Template | None, models: Models, fetched_at: datetime | None
) -> Draft:
    """The draft that the article was made of."""
    body_evidence = article.evidence.get("body")
    if template and body_evidence and body_evidence.supplier is Supplier.TEMPLATE:
        reading = apply_template(page.source, template, models, fetched_at)
        if reading is not None:
            return reading.draft
    return draft_by_network(page, models, fetched_at).draft


def _place_of(graph: Graph, nodes: list[int]) -> str:
    """The selector of the smallest element that holds the nodes, or the name of the metadata that they are."""
    node = nodes[0]
    while graph.end[node] < graph.end[nodes[-1]]:
        node = graph.parent.item(node)
    element = graph.holder_of(node)
    if graph.roles[node] & TagRole.FACT.value:
        fact = element.select_one(FACT) or element
        return f"@{fact.attr('class')}"
    return element.css_path()


def _mark(draft: Draft, nodes_by_field: dict[str, list[int]]) -> None:
    graph, root = draft.page.graph, draft.page.source.root
    outline = graph.outline
    texts = _text_nodes(graph, root)
    # Where a line holds several fields, the shortest node comes last, and so has the text.
    named_nodes = [(node, name) for name, nodes in nodes_by_field.items() for node in nodes]
    named_nodes.sort(key=lambda pair: graph.start[pair[0]] - graph.end[pair[0]])
    field_of_text = {}
    for node, name in named_nodes:
        for atom in range(graph.start[node], graph.end[node]):
            if outline.atom_text[atom]:
                field_of_text[texts[outline.atom_string[atom]]] = name

    # The page's own attributes of this name would pass for marks.
    for element in root.select(f"[{_MARK_ATTRIBUTE}]"):
        del element.attrs[_MARK_ATTRIBUTE]
    for text, name in field_of_text.items():
        text.wrap(Element(_MARK_TAG, {_MARK_ATTRIBUTE: name}))
    for atom in draft.body.image_atoms:
        outline.elements.objects[outline.atom_element[atom]].attrs[_MARK_ATTRIBUTE] = "images"
    for image in root.select("img"):
        image.attrs["alt"] = (image.attr("alt") or "img")[:_MAX_ALT_CHARS]


def _text_nodes(graph: Graph, root: Element) -> list[Text]:
    """The text nodes that the graph was built from. A template's graph has only some of the page's."""
    holders = set(graph.outline.elements.index)
    is_whole_page = len(holders) == 1 + len(root.select("*"))
    if not is_whole_page:
        holders.discard(root)
    return [node for node in root.descendants if isinstance(node, Text) and node.parent in holders]


def _cleaned(root: Element) -> str:
    # The sanitiser would read the content of `noscript` as text, and show its markup.
    root.strip_tags("noscript")
    # A custom element does nothing without scripts, and may be a step of a selector.
    custom_tags = {element.tag for element in root.select("*") if "-" in element.tag} - {FACTS}
    return nh3.clean(
        root.html,
        tags=_SHOWN_TAGS | custom_tags,
        clean_content_tags={FACTS, "script", "style"},
        attributes=_SHOWN_ATTRIBUTES,
        link_rel=None,
    )

"""What is read from a page, as an article and as a list of links, and where in the page each part is."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from newsloom.extraction.assemble import Draft
from newsloom.extraction.classify import Rejection, is_list_by_url, is_mostly_article_links, is_surely_article
from newsloom.extraction.links import Link, group_links, score_links
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.tags import FACT, TagRole
from newsloom.records import Article, Kind, Links
from newsloom.server.marked_page import PageMarker
from newsloom.templates.apply import apply_template, is_read_by_template
from newsloom.templates.read import read_page
from newsloom.templates.schema import Template
from newsloom.templates.verify import draft_with_corrections
from newsloom.urls import is_home, origin_of

# For the links of a pasted page that names no URL at all. The name is reserved, and is never fetched.
_UNKNOWN_ORIGIN = "https://unknown.invalid"


@dataclass(frozen=True)
class Inspection:
    article: Article
    links: Links
    is_list: bool
    """Whether it is a home or section page, whose reading as an article means little."""
    metadata_names: dict[str, str]
    """For each field that the page does not show: the metadata that gave it, as a template names it."""
    document: str
    """The marked page."""


def verdict_on(article: Article) -> Message:
    """Whether the page is news, or what else it is."""
    rejection = Rejection.of_kind(article.kind)
    return Message(rejection.value) if rejection else Message("news")


def inspect_page(page: Page, template: Template | None, models: Models, fetched_at: datetime | None) -> Inspection:
    """Reads and marks the page. The marks spoil it for any further reading."""
    marker = PageMarker(page.source)
    linking_page, url = _with_url(page)
    scored = score_links(linking_page, url, models)
    links = group_links(url, scored)
    kinds = dict.fromkeys(links.articles, "article") | dict.fromkeys(links.sections, "section")
    if links.next_page:
        kinds[links.next_page] = "next_page"
    marker.mark_links(kinds, linking_page.source.base)

    article = read_page(page, models, template, fetched_at)
    drafts = _drafts_of(article, page, template or Template(()), models, fetched_at)
    _mark_roles(marker, drafts)
    _mark_body(marker, drafts[0])
    metadata_names = _mark_fields(marker, article, drafts)
    return Inspection(article, links, _is_list(page, article, scored), metadata_names, marker.document())


def _with_url(page: Page) -> tuple[Page, str]:
    """A page without a URL is taken to be of the site that it links to most."""
    url = page.source.url
    if url is None:
        origins = Counter(map(origin_of, page.anchors.urls))
        has_relative_links = len(page.anchors.nodes) < len(page.source.root.select("a[href]")) / 2
        url = (_UNKNOWN_ORIGIN if has_relative_links or not origins else origins.most_common(1)[0][0]) + "/"
    return Page(replace(page.source, url=url, base=page.source.base or url)), url


def _is_list(page: Page, article: Article, links: list[Link]) -> bool:
    """By the rules that a crawl follows."""
    url = page.source.url
    if url and (is_home(url) or is_list_by_url(url, page.source.metadata, lambda: links)):
        return True
    if is_surely_article(url or _UNKNOWN_ORIGIN, article, lambda: links):
        return False
    return article.kind is not Kind.NEWS and is_mostly_article_links(links)


def _drafts_of(
    article: Article, page: Page, template: Template, models: Models, fetched_at: datetime | None
) -> list[Draft]:
    """The draft that gave the article its body, and then the network's, which may have overruled a field."""
    by_network = draft_with_corrections(page, template, models, fetched_at).draft
    reading = apply_template(page.source, template, models, fetched_at) if is_read_by_template(article) else None
    return [reading.draft, by_network] if reading else [by_network]


def _mark_roles(marker: PageMarker, drafts: list[Draft]) -> None:
    """A template does not say what the lines that it leaves out are, so the network's word is shown for those."""
    for draft in reversed(drafts):
        graph = draft.page.graph
        for line, role in draft.selection.body.other_lines.items():
            marker.mark_role(role, graph, graph.line_nodes.item(line))


def _mark_body(marker: PageMarker, draft: Draft) -> None:
    graph = draft.page.graph
    marker.mark_field("body", graph, graph.line_nodes[draft.body.lines].tolist())
    marker.mark_images(graph, draft.body.image_atoms)


def _mark_fields(marker: PageMarker, article: Article, drafts: list[Draft]) -> dict[str, str]:
    """Gives the names of the metadata for those fields that have no place in the shown page."""
    places = {}
    for draft in reversed(drafts):
        for name, field in draft.selection.fields.items():
            value = getattr(article, name)
            if value and value == getattr(draft.article, name):
                places[name] = (draft.page.graph, field.node)

    def length(name: str) -> int:
        graph, node = places[name]
        return int(graph.end[node] - graph.start[node])

    metadata_names = {}
    # Where a line holds several fields, the shortest node comes last, and so has the text.
    for name in sorted(places, key=length, reverse=True):
        graph, node = places[name]
        if graph.roles[node] & TagRole.FACT.value:
            holder = graph.holder_of(node)
            metadata_names[name] = f"@{(holder.select_one(FACT) or holder).attr('class')}"
        else:
            marker.mark_field(name, graph, [node])
    return metadata_names

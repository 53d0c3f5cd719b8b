"""From the chosen nodes and lines of a page to an article, whether the network or a template chose them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from newsloom.extraction.body.blocks import compose
from newsloom.extraction.body.clusters import Body
from newsloom.extraction.body.images import choose_images
from newsloom.extraction.body.paywall import cut_at_paywall
from newsloom.extraction.fields.choose import FieldReader
from newsloom.extraction.fields.language import language_of
from newsloom.extraction.fields.values import ValueReader
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.records import Article, Evidence, Supplier
from newsloom.urls import site_of


@dataclass(frozen=True)
class Draft:
    """An article whose kind and next page are still open, with where in the page it was found."""

    article: Article
    page: Page
    values: ValueReader
    lines: Ints
    image_atoms: tuple[int, ...]
    nodes: dict[str, int]


def values_of(page: Page, body: Body, fetched_at: datetime | None) -> ValueReader:
    graph = page.graph
    sample = (graph.line_nodes[body.lines[:4]] if len(body.lines) else graph.line_nodes[:40]).tolist()
    return ValueReader(page, language_of(" ".join(map(graph.text, sample)), page.source.metadata.language), fetched_at)


def draft_article(page: Page, reading: Reading, body: Body, values: ValueReader) -> Draft:
    source, graph = page.source, page.graph
    fields = FieldReader(page, reading, values)
    title, published, authors, outlet = fields.title(), fields.published(), fields.authors(), fields.source()
    modified = fields.modified(published)
    lines = body.lines[graph.line_nodes[body.lines] != title.node] if title else body.lines
    lines, paywalled = cut_at_paywall(page, lines, values.language)
    pictures = choose_images(page, reading.probabilities[Head.PICTURE], lines)
    chosen = {"title": title, "published": published, "modified": modified, "authors": authors, "source": outlet}
    evidence = {name: choice.evidence for name, choice in chosen.items() if choice}
    if len(lines):
        evidence["body"] = Evidence(Supplier.NETWORK, body.confidence)
    article = Article(
        url=source.url,
        canonical_url=source.metadata.canonical_url,
        title=title.value if title else None,
        source=outlet.value if outlet else None,
        section=source.metadata.section,
        language=values.language,
        published=published.value.isoformat() if published else None,
        modified=modified.value.isoformat() if modified else None,
        authors=authors.value if authors else (),
        blocks=compose(graph, lines, pictures),
        paywalled=paywalled,
        site=site_of(source.url) if source.url else None,
        fetched_at=values.now,
        evidence=evidence,
    )
    return Draft(
        article, page, values, lines, tuple(pictures), {name: choice.node for name, choice in chosen.items() if choice}
    )

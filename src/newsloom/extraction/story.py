"""Reads one page into an article."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from newsloom.addresses import site_of
from newsloom.extraction.clusters import decode_body
from newsloom.extraction.composition import compose
from newsloom.extraction.embedded import embedded_story, with_embedded
from newsloom.extraction.fields import FieldReader
from newsloom.extraction.kinds import is_roll, judge_page
from newsloom.extraction.language import language_of
from newsloom.extraction.links import find_next_page
from newsloom.extraction.paywall import cut_at_paywall
from newsloom.extraction.pictures import choose_pictures
from newsloom.extraction.values import ValueReader
from newsloom.models import Models
from newsloom.models.content import Head, read_content
from newsloom.page import Page
from newsloom.records import Article, Evidence, Kind, Supplier

_THIN_WORDS = 60
"""Below this, the story may be in the page's scripts instead."""


def read_article(page: Page, models: Models, fetched_at: datetime | None = None) -> Article:
    source, graph = page.source, page.graph
    reading = read_content(models.content, page)
    body = decode_body(page, reading.chances[Head.BODY])
    sample = (graph.line_nodes[body.lines[:4]] if len(body.lines) else graph.line_nodes[:40]).tolist()
    language = language_of(" ".join(map(graph.text, sample)), source.metadata.language)
    values = ValueReader(page, language, fetched_at)
    fields = FieldReader(page, reading, values, fetched_at)
    title, published, authors, outlet = fields.title(), fields.published(), fields.authors(), fields.source()
    modified = fields.modified(published)
    if title:
        body = replace(body, lines=body.lines[graph.line_nodes[body.lines] != title.node])
    lines, paywalled = cut_at_paywall(page, body.lines, language)
    body = replace(body, lines=lines)
    words = float(page.features.length[graph.line_nodes[body.lines]].sum())
    pictures = choose_pictures(page, reading.chances[Head.PICTURE], body.lines)
    chosen = {"title": title, "published": published, "modified": modified, "authors": authors, "source": outlet}
    evidence = {name: choice.evidence for name, choice in chosen.items() if choice}
    if len(body.lines):
        evidence["body"] = Evidence(Supplier.NETWORK, body.confidence)
    article = Article(
        url=source.url,
        canonical_url=source.metadata.canonical_url,
        title=title.value if title else None,
        source=outlet.value if outlet else None,
        section=source.metadata.section,
        language=language,
        published=published.value.isoformat() if published else None,
        modified=modified.value.isoformat() if modified else None,
        authors=authors.value if authors else (),
        blocks=compose(graph, body.lines, pictures),
        paywalled=paywalled,
        site=site_of(source.url) if source.url else None,
        fetched_at=fetched_at,
        evidence=evidence,
    )
    story_chance = reading.story * (0.05 if is_roll(page, body.lines) else 1)
    thin = words < _THIN_WORDS or body.confidence < 0.2
    if thin and not article.paywalled and (embedded := embedded_story(source)):
        fuller = with_embedded(article, embedded, page)
        if len(fuller.body) > 1.5 * len(article.body) or (body.confidence < 0.2 and fuller.body):
            article, story_chance = fuller, max(story_chance, 0.9)
    verdict = judge_page(page, article, story_chance, models)
    next_page = find_next_page(page, models, body_lines=body.lines if story_chance >= 0.3 else None)
    return replace(
        article,
        kind=verdict.kind,
        next_page=next_page,
        incomplete=verdict.kind is Kind.NEWS and next_page is not None,
        evidence={**article.evidence, "kind": Evidence(Supplier.CLASSIFIER, verdict.confidence)},
    )

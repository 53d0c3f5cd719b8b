"""Reads one page into an article with the network."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from newsloom.extraction.assemble import Draft, draft_article, values_of
from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.body.embedded import embedded_article, with_embedded
from newsloom.extraction.classify import classify_page
from newsloom.extraction.links import find_next_page
from newsloom.extraction.listing import lists_articles
from newsloom.models import Models
from newsloom.models.content import Head, read_content
from newsloom.models.noise import article_logit
from newsloom.page import Page
from newsloom.records import Article, Evidence, Kind, Supplier

_THIN_WORDS = 60
"""Below this, the story may be in the page's scripts instead."""


def draft_by_network(page: Page, models: Models, fetched_at: datetime | None) -> tuple[Draft, float]:
    """With the chance that the page is built like a story."""
    reading = read_content(weights := models.content_for(page), page)
    body = decode_body(page, reading.probabilities[Head.BODY])
    draft = draft_article(page, reading, body, values_of(page, body, fetched_at))
    draft = replace(draft, article=replace(draft.article, read_by=f"model {weights['version']}"))
    return draft, reading.story * (0.05 if lists_articles(page, draft.lines, body.confidence) else 1)


def read_article(page: Page, models: Models, fetched_at: datetime | None = None) -> Article:
    draft, article_probability = draft_by_network(page, models, fetched_at)
    article, lines = draft.article, draft.lines
    confidence = article.evidence["body"].confidence if len(lines) else 0
    thin = page.features.length[page.graph.line_nodes[lines]].sum() < _THIN_WORDS or confidence < 0.2
    if thin and not article.paywalled and (embedded := embedded_article(page.source)):
        fuller = with_embedded(article, embedded, page)
        if len(fuller.body) > 1.5 * len(article.body) or (confidence < 0.2 and fuller.body):
            article, article_probability = fuller, max(article_probability, 0.98)
    verdict = classify_page(article, article_probability, article_logit(models.noise, page.features.tokens), models)
    next_page = find_next_page(page, models, body_lines=lines if article_probability >= 0.3 else None)
    return replace(
        article,
        kind=verdict.kind,
        next_page=next_page,
        incomplete=verdict.kind is Kind.NEWS and next_page is not None,
        evidence={**article.evidence, "kind": Evidence(Supplier.CLASSIFIER, verdict.confidence)},
    )

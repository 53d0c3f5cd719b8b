"""Reads a page with its site's template, checks the result, and turns to the network where it does not hold."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from itertools import islice

from turbohtml import Element

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.paywall import may_be_teaser
from newsloom.extraction.by_network import read_article
from newsloom.extraction.classify import classify_page
from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.links import may_have_pages
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.document import Source
from newsloom.page.metadata import Topic
from newsloom.records import Article, Evidence, Kind, Supplier
from newsloom.templates.apply import is_left_out, select_article, selected, unknown_boxes
from newsloom.templates.density import densest_text
from newsloom.templates.frames import frame_share
from newsloom.templates.schema import Layout, Template
from newsloom.text.similarity import containment, similarity

SAMPLE_EVERY = 20
_STRANGER_CHARS = 300
_SAME_BODY = 0.7
_SURE = 0.8
_ARTICLE_PROBABILITY = 0.99
"""That a page which fits is built like a story. Its text may still be a job advert's."""


class Fit(Enum):
    FITS = auto()
    CONFIRMED = auto()
    """It fits, and the network has read the page too."""
    MISFIT = auto()
    CONTRADICTED = auto()
    """It seemed to fit, and the network and text density say otherwise."""


@dataclass(frozen=True)
class TemplateReading:
    article: Article
    fit: Fit


def read_with_template(
    page: Page, template: Template, models: Models, fetched_at: datetime | None = None, *, compare: bool = False
) -> TemplateReading:
    """`compare` has the network read the page even if nothing is in doubt and it is not in the sample."""
    source = page.source
    layout, draft = first_fit(source, template, models, fetched_at)
    if layout is None or draft is None:
        return TemplateReading(read_article(page, models, fetched_at), Fit.MISFIT)
    article = replace(draft.article, read_by=f"template {template.version or ''}".strip())
    verdict = classify_page(article, _ARTICLE_PROBABILITY, 0, models)
    if verdict.kind is Kind.NEWS:
        evidence = {**article.evidence, "kind": Evidence(Supplier.CLASSIFIER, verdict.confidence)}
        article = replace(article, kind=Kind.NEWS, evidence=evidence)
        if not (compare or _is_sampled(article) or _is_in_doubt(source, layout, article)):
            return TemplateReading(article, Fit.FITS)
    other = read_article(page, models, fetched_at)
    # A template that a person wrote has no learned checks, and its word stands.
    if layout.is_learned and contradicts(source, _less_boilerplate(other, source, layout), article):
        return TemplateReading(other, Fit.CONTRADICTED)
    if article.kind is not Kind.NEWS:
        article = replace(article, kind=other.kind, evidence={**article.evidence, "kind": other.evidence["kind"]})
    incomplete = article.kind is Kind.NEWS and other.next_page is not None
    paywalled = article.paywalled or other.paywalled
    article = replace(article, next_page=other.next_page, incomplete=incomplete, paywalled=paywalled)
    return TemplateReading(article, Fit.CONFIRMED)


def first_fit(
    source: Source, template: Template, models: Models, fetched_at: datetime | None
) -> tuple[Layout, Draft] | tuple[None, None]:
    """The page's frame picks the layout."""
    shares = [(frame_share(layout.frame_selectors, source.root), layout) for layout in template.layouts]
    for share, layout in sorted(shares, key=lambda pair: -pair[0]):
        if share and (draft := select_article(source, layout, models, fetched_at)):
            return layout, draft
    return None, None


def contradicts(source: Source, network: Article, templated: Article) -> bool:
    """The network alone cannot overrule a template, since the template is there to mend the network's mistakes."""

    def is_sure(name: str) -> bool:
        return name in network.evidence and network.evidence[name].confidence >= _SURE

    def is_declared(title: str | None) -> bool:
        return bool(title) and any(plain(title or "") in plain(each) for each in source.metadata.values(Topic.TITLE))

    if is_sure("title") and is_declared(network.title) and not is_declared(templated.title):
        own, other = plain(templated.title or ""), plain(network.title or "")
        if own not in other and other not in own:
            return True
    if not is_sure("body") or similarity(network.body, templated.body) >= _SAME_BODY:
        return False
    dense = densest_text(source)
    if containment(dense, network.body) < 0.5:
        return False
    # Either it misses the story, or it has much that neither of the others has.
    is_cut = containment(dense, templated.body) < 0.5 or containment(network.body, templated.body) < _SAME_BODY
    return is_cut or containment(templated.body, network.body) < 0.5


def _less_boilerplate(article: Article, source: Source, layout: Layout) -> Article:
    """On a brief, the network and text density both take the longest notice for the story."""
    parts = (part for box in selected(source.root, layout.body) for part in selected(box, layout.leave_out))
    left_out = plain("".join(part.text for part in parts))
    own = (each for each in article.blocks if not is_left_out(each.text, layout.leave_out_text))
    return replace(article, blocks=tuple(each for each in own if plain(each.text) not in left_out))


def _is_sampled(article: Article) -> bool:
    """By its text, so that a page is always read the same way."""
    return zlib.crc32(article.body[:200].encode(errors="replace")) % SAMPLE_EVERY == 0


def _is_in_doubt(source: Source, layout: Layout, article: Article) -> bool:
    """Whether the story may go on elsewhere: on another page, behind a paywall, or in a new box beside the body."""
    boxes = selected(source.root, layout.body)
    holder = boxes[-1].parent
    if may_have_pages(source) or not isinstance(holder, Element):
        return True
    strangers = [] if layout.known_parts is None else unknown_boxes(holder, layout.known_parts, children_only=True)
    prose = (sum(len(p.text) for p in each.iter_elements("p")) for each in strangers if each not in boxes)
    after = (sibling.text[:500] for each in (boxes[-1], holder) for sibling in islice(each.next_siblings, 6))
    return any(chars > _STRANGER_CHARS for chars in prose) or may_be_teaser(article, after)

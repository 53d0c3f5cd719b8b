"""Reads a page with its site's template, checks the result, and turns to the network where it does not hold."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from newsloom.extraction.assemble import assemble
from newsloom.extraction.by_network import draft_by_network, finish_reading
from newsloom.extraction.classify import classify_templated_page, with_kind_of
from newsloom.extraction.fields.bylines import plain
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.document import Source
from newsloom.page.metadata import Topic
from newsloom.records import Article, Kind
from newsloom.templates.apply import apply_template
from newsloom.templates.corrections import corrected
from newsloom.templates.density import densest_text
from newsloom.templates.doubts import may_go_on
from newsloom.templates.matching import is_left_out, select_all
from newsloom.templates.schema import Layout, Template
from newsloom.text.similarity import containment, similarity

SAMPLE_EVERY = 20
"""The network also reads one page in so many. That notices a drift soon, and costs little of a template's speed."""

MIN_SAME_BODY_SIMILARITY = 0.7
"""Two readings of one body differ by a caption or a closing line, and still share this much."""

# A template is there to mend the network's mistakes, so only a network that is sure may speak against it.
_MIN_OVERRULING_CONFIDENCE = 0.8
_SAMPLE_KEY_CHARS = 200


class Fit(Enum):
    """How a page went with its site's template."""

    FITS = auto()
    CONFIRMED = auto()
    """It fits, and the network has read the page too."""
    MISFIT = auto()
    CONTRADICTED = auto()
    """It seemed to fit, but the network and a second witness say otherwise."""


@dataclass(frozen=True)
class TemplateReading:
    """An article, read by the template if it fits and otherwise by the network."""

    article: Article
    fit: Fit


def read_with_template(
    page: Page, template: Template, models: Models, fetched_at: datetime | None = None, *, compare: bool = False
) -> TemplateReading:
    """Reads the page. `compare` has the network read it too, even if nothing is in doubt."""
    source = page.source
    reading = apply_template(source, template, models, fetched_at)
    if reading is None:
        return TemplateReading(read_by_network(page, template, models, fetched_at), Fit.MISFIT)
    layout = reading.layout
    article = classify_templated_page(reading.draft.article, models)
    needs_network = compare or article.kind is not Kind.NEWS or _is_sampled(article)
    if not needs_network and not may_go_on(source, layout, article):
        return TemplateReading(article, Fit.FITS)

    by_network = read_by_network(page, template, models, fetched_at)
    # A template that a person wrote has no learned checks, and its word stands.
    if layout.is_learned and _contradicts(source, layout, by_network, article):
        return TemplateReading(by_network, Fit.CONTRADICTED)
    if article.kind is not Kind.NEWS:
        article = with_kind_of(article, by_network)
    article = replace(
        article,
        next_page=by_network.next_page,
        incomplete=article.kind is Kind.NEWS and by_network.next_page is not None,
        paywalled=article.paywalled or by_network.paywalled,
    )
    return TemplateReading(article, Fit.CONFIRMED)


def read_by_network(page: Page, template: Template, models: Models, fetched_at: datetime | None) -> Article:
    """The network's reading, with the user's corrections."""
    reading = draft_by_network(page, models, fetched_at)
    if template.corrections:
        draft = reading.draft
        selection = corrected(draft.selection, draft.values, template.corrections)
        reading = replace(reading, draft=assemble(selection, draft.values, draft.article.read_by))
    return finish_reading(reading, models)


def _is_sampled(article: Article) -> bool:
    """Sampling goes by the text, so that a page is always read in the same way."""
    return zlib.crc32(article.body[:_SAMPLE_KEY_CHARS].encode(errors="replace")) % SAMPLE_EVERY == 0


def _contradicts(source: Source, layout: Layout, by_network: Article, by_template: Article) -> bool:
    """The network alone cannot overrule a template. The page's metadata or text density must side with it."""
    if _is_sure(by_network, "title") and _has_wrong_title(source, by_template.title or "", by_network.title or ""):
        return True
    if not _is_sure(by_network, "body"):
        return False
    return _has_wrong_body(source, by_template.body, _body_without_boilerplate(by_network, source, layout))


def _is_sure(article: Article, field: str) -> bool:
    return field in article.evidence and article.evidence[field].confidence >= _MIN_OVERRULING_CONFIDENCE


def _has_wrong_title(source: Source, template_title: str, network_title: str) -> bool:
    """Whether the two headlines are unrelated, and the metadata has only the network's."""
    own, other = plain(template_title), plain(network_title)
    if own in other or other in own:
        return False
    declared = [plain(title) for title in source.metadata.values(Topic.TITLE)]
    return any(other in title for title in declared) and not any(own in title for title in declared)


def _has_wrong_body(source: Source, template_body: str, network_body: str) -> bool:
    if template_body == network_body or similarity(network_body, template_body) >= MIN_SAME_BODY_SIMILARITY:
        return False
    densest = densest_text(source)
    if not _is_mostly_in(densest, network_body):
        return False
    misses_article = not _is_mostly_in(densest, template_body)
    is_cut_short = containment(network_body, template_body) < MIN_SAME_BODY_SIMILARITY
    has_much_else = not _is_mostly_in(template_body, network_body)
    return misses_article or is_cut_short or has_much_else


def _is_mostly_in(part: str, whole: str) -> bool:
    return containment(part, whole) >= 0.5


def _body_without_boilerplate(article: Article, source: Source, layout: Layout) -> str:
    """On a brief, the network and text density both take the longest notice for the article."""
    parts = [part for box in select_all(source.root, layout.body) for part in select_all(box, layout.leave_out)]
    left_out = plain("".join(part.text for part in parts))
    texts = (block.text for block in article.blocks if not is_left_out(block.text, layout.leave_out_text))
    return "\n\n".join(text for text in texts if plain(text) not in left_out)

"""Reads a page with its site's template, checks the result, and turns to the network where it does not hold."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from newsloom.extraction.assemble import assemble
from newsloom.extraction.by_network import NetworkReading, draft_by_network, finish_reading
from newsloom.extraction.classify import classify_templated_page, with_kind_of
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article, Kind
from newsloom.templates.apply import LayoutReading, apply_template
from newsloom.templates.corrections import corrected
from newsloom.templates.doubts import may_go_on, may_lack_field
from newsloom.templates.judge import is_misread, judge
from newsloom.templates.lessons import Lesson
from newsloom.templates.schema import Corrections, Template
from newsloom.templates.tally import Outcome

SAMPLE_EVERY = 20
"""The network also reads one page in so many. That notices a drift soon, and costs little of a template's speed."""

_SAMPLE_KEY_CHARS = 200
_OVERRULED = (Outcome.LOST, Outcome.FILLED_IN)


class Fit(Enum):
    """How a page went with its site's template."""

    FITS = auto()
    CONFIRMED = auto()
    """It fits, and the network has read the page too."""
    MISFIT = auto()
    CONTRADICTED = auto()
    """It seemed to fit, but the network and a second witness say otherwise."""


@dataclass(frozen=True)
class Comparison:
    """How one of a template's layouts did against the network, on a page that was taken as a sample."""

    version: int | None
    layout_number: int
    outcomes: Mapping[str, Outcome]


@dataclass(frozen=True)
class TemplateReading:
    """An article, read by the template if it fits and otherwise by the network."""

    article: Article
    fit: Fit
    comparison: Comparison | None = None
    lesson: Lesson | None = None
    """Set while the site has no template."""

    @property
    def fits(self) -> bool:
        return self.fit in (Fit.FITS, Fit.CONFIRMED)


def read_with_template(
    page: Page, template: Template, models: Models, fetched_at: datetime | None = None, *, compare: bool = False
) -> TemplateReading:
    """Reads the page. `compare` has the network read it too, even if nothing is in doubt."""
    reading = apply_template(page.source, template, models, fetched_at)
    if reading is None:
        return TemplateReading(
            finish_reading(draft_with_corrections(page, template, models, fetched_at), models), Fit.MISFIT
        )
    layout, draft = reading.layout, reading.draft
    corrections = template.corrections
    article = classify_templated_page(draft.article, page.source, models)
    is_sample = compare or _is_sampled(article)
    if not is_sample and article.kind is Kind.NEWS and not _is_in_doubt(reading, corrections):
        return TemplateReading(article, Fit.FITS)

    network_reading = draft_with_corrections(page, template, models, fetched_at)
    by_network = finish_reading(network_reading, models)
    outcomes = judge(layout, draft, network_reading.draft)
    outcomes = {part: each for part, each in outcomes.items() if not corrections.covers(part)}
    # Pages in doubt are where a template is likeliest to lose, so they would not be a fair sample.
    comparison = Comparison(template.version, template.layouts.index(layout), outcomes) if is_sample else None
    # A template that a person wrote has no learned checks, and its word stands.
    if layout.is_learned:
        if is_misread(layout, draft, by_network):
            return TemplateReading(by_network, Fit.CONTRADICTED, comparison)
        lost = [part for part, outcome in outcomes.items() if outcome in _OVERRULED and part != "body"]
        article = _with_fields_of(article, by_network, lost)
    if article.kind is not Kind.NEWS:
        article = with_kind_of(article, by_network)
    article = replace(
        article,
        next_page=by_network.next_page,
        incomplete=article.kind is Kind.NEWS and by_network.next_page is not None,
        paywalled=article.paywalled or by_network.paywalled,
    )
    return TemplateReading(article, Fit.CONFIRMED, comparison)


def _is_in_doubt(reading: LayoutReading, corrections: Corrections) -> bool:
    layout, draft = reading.layout, reading.draft
    if may_go_on(draft.page.source, layout, draft.article):
        return True
    learned_fields = [name for name in layout.fields if layout.is_learned and not corrections.covers(name)]
    return any(may_lack_field(name, draft, layout) for name in learned_fields)


def draft_with_corrections(
    page: Page, template: Template, models: Models, fetched_at: datetime | None
) -> NetworkReading:
    """The network's reading, with the user's corrections."""
    reading = draft_by_network(page, models, fetched_at)
    if not template.corrections:
        return reading
    draft = reading.draft
    selection = corrected(draft.selection, draft.values, template.corrections)
    return replace(reading, draft=assemble(selection, draft.values, draft.article.read_by))


def _with_fields_of(article: Article, other: Article, names: list[str]) -> Article:
    evidence = {name: each for name, each in article.evidence.items() if name not in names}
    evidence |= {name: each for name, each in other.evidence.items() if name in names}
    return replace(article, evidence=evidence, **{name: getattr(other, name) for name in names})


def _is_sampled(article: Article) -> bool:
    """Sampling goes by the text, so that a page is always read in the same way."""
    return zlib.crc32(article.body[:_SAMPLE_KEY_CHARS].encode(errors="replace")) % SAMPLE_EVERY == 0

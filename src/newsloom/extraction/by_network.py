"""Reads a page with the content network, which needs to know nothing of the site."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from newsloom.extraction.assemble import Draft, assemble
from newsloom.extraction.body.foreign import page_behind_dialog, without_other_articles
from newsloom.extraction.body.roles import with_roles
from newsloom.extraction.body.select import select_body
from newsloom.extraction.classify import classify_page, with_verdict, without_guessed_text
from newsloom.extraction.fields.select import select_fields
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.listing import lists_articles
from newsloom.extraction.paging import find_next_page
from newsloom.extraction.selection import SelectedBody, Selection
from newsloom.models import Models, is_shipped
from newsloom.models.content import Head, Reading, read_content
from newsloom.models.network import Weights
from newsloom.models.noise import article_logit
from newsloom.page import Page
from newsloom.records import Article, Kind

# The network takes a list of whole articles for one of them, so its word then counts for little.
_LISTING_FACTOR = 0.05
# A body of less than a paragraph or two, or a guessed one, may be a shell whose article is in the page's scripts.
_MIN_SHOWN_WORDS = 60
_MIN_SHOWN_CONFIDENCE = 0.2
# Scripts often repeat what the page shows, with a caption or two. That is no reason to prefer them.
_MIN_EMBEDDED_GAIN = 1.5
# A page whose scripts hold a text under the page's own title is all but surely an article.
_EMBEDDED_ARTICLE_PROBABILITY = 0.98
# Below this the page is taken for a list, whose next page need not share its URL.
_MIN_PAGED_ARTICLE_PROBABILITY = 0.3


@dataclass(frozen=True, slots=True)
class NetworkReading:
    """What the network made of a page, before the verdict on its kind."""

    draft: Draft
    article_probability: float
    """That the page is built like an article."""


def read_article(page: Page, models: Models, fetched_at: datetime | None = None) -> Article:
    """The article in the page, with its kind and its next page."""
    return finish_reading(draft_by_network(page, models, fetched_at), models)


def finish_reading(reading: NetworkReading, models: Models) -> Article:
    """The drafted article, with its kind and its next page."""
    page, article = reading.draft.page, reading.draft.article
    article_probability = reading.article_probability
    from_scripts = _read_from_scripts(reading.draft)
    if from_scripts is not None:
        article = from_scripts
        article_probability = max(article_probability, _EMBEDDED_ARTICLE_PROBABILITY)

    markup_logit = article_logit(models.noise, page.features.tokens)
    article = with_verdict(article, classify_page(article, page.source, article_probability, markup_logit, models))
    if from_scripts is None:
        article = without_guessed_text(article)
    is_undated_noise = article.kind is not Kind.NEWS and not article.published
    is_list = article_probability < _MIN_PAGED_ARTICLE_PROBABILITY or is_undated_noise
    next_page = find_next_page(page, models, body_lines=None if is_list else reading.draft.body.lines)
    if next_page is None:
        return article
    return replace(article, next_page=next_page, incomplete=article.kind is Kind.NEWS)


def draft_by_network(page: Page, models: Models, fetched_at: datetime | None) -> NetworkReading:
    """Runs the network, selects the article's parts by its output, and assembles them."""
    weights = models.content_for(page)
    output = read_content(weights, page)
    body = select_body(page, output)
    # What a user has taught a network as body stays so.
    is_taught = not is_shipped(weights)
    if not is_taught:
        page, output, body = _behind_any_dialog(weights, page, output, body)
    body = with_roles(page, body, models, output, keep_lines=is_taught)
    if not is_taught:
        body = without_other_articles(page, body)
    values = ValueReader.for_body(page, body.lines, fetched_at)
    selection = Selection(page, body, select_fields(output, values, comment_lines=body.comment_lines))
    draft = assemble(selection, values, read_by=f"model {weights['version']}")
    article_probability = output.story
    if lists_articles(page, draft.body.lines, body.evidence.confidence):
        article_probability *= _LISTING_FACTOR
    return NetworkReading(draft, article_probability)


def _behind_any_dialog(
    weights: Weights, page: Page, output: Reading, body: SelectedBody
) -> tuple[Page, Reading, SelectedBody]:
    """A dialog's prose draws the network away from a short article, so such a page is read again without it."""
    behind = page_behind_dialog(page, body.lines, int(output.probabilities[Head.TITLE].argmax()))
    if behind is not None:
        output_behind = read_content(weights, behind)
        body_behind = select_body(behind, output_behind)
        # With nothing behind it the dialog is a wall, and its text is what shows that.
        if body_behind.evidence.confidence >= _MIN_SHOWN_CONFIDENCE:
            return behind, output_behind, body_behind
    return page, output, body


def _read_from_scripts(draft: Draft) -> Article | None:
    """The article as the page's scripts hold it, if that is better than what the page shows."""
    page, shown = draft.page, draft.article
    is_guess = "body" not in shown.evidence or shown.evidence["body"].confidence < _MIN_SHOWN_CONFIDENCE
    is_short = page.features.length[page.graph.line_nodes[draft.body.lines]].sum() < _MIN_SHOWN_WORDS
    if shown.paywalled or not (is_guess or is_short):
        return None
    # Few pages get here, and a run without this module starts sooner.
    from newsloom.extraction.embedded import find_embedded_article, find_untitled_article, with_embedded

    embedded = find_embedded_article(page.source)
    # A home page renders paragraphs too, but has no headline with a date.
    if embedded is None and shown.title and shown.published:
        embedded = find_untitled_article(page.source)
    if embedded is None:
        return None
    article = with_embedded(shown, embedded, page)
    # A brief that is surely shown gives way to an untitled text only if that text continues it.
    continues_shown = any(block.text in article.body for block in shown.blocks if block.text)
    if not (embedded.title or is_guess or continues_shown):
        return None
    is_fuller = len(article.body) > _MIN_EMBEDDED_GAIN * len(shown.body)
    if is_fuller or (is_guess and article.body):
        return article
    return None

"""Decides whether a text or a page is news."""

from __future__ import annotations

import math

import numpy as np

from newsloom.models import Models
from newsloom.models.noise import KINDS, kind_probabilities, own_logit
from newsloom.page import Page
from newsloom.page.arrays import Ints, prefix_sums, where
from newsloom.page.tags import TagRole
from newsloom.records import Article, Kind, Verdict
from newsloom.urls import resolve, site_of, url_key

_NEWS = KINDS.index(Kind.NEWS)
_HEADING_LINES = 8
_ROLL_ENTRIES = 3
_ENTRY_WORDS = 12
_UNSURE_BODY = 0.65
# Chosen on dev.
_TEXT_WEIGHT, _DATED, _MAX_FOR, _NEWS_LOGIT = 0.6, 1.5, 2.0, 4.0


def classify_text(text: str, title: str | None, models: Models) -> Verdict:
    if not (text.strip() or (title or "").strip()):
        return Verdict(Kind.OTHER, 1.0)
    probabilities = kind_probabilities(models.noise, text, title).astype(float) + 1e-30
    probabilities[_NEWS] *= math.exp(min(own_logit(models.noise, text, title), 50))
    probabilities /= probabilities.sum()
    best = (
        _NEWS
        if probabilities[_NEWS] >= 0.5
        else max(range(len(KINDS)), key=lambda kind: probabilities[kind] * (kind != _NEWS))
    )
    return Verdict(KINDS[best], float(probabilities[best]))


def is_roll(page: Page, body_lines: Ints, confidence: float) -> bool:
    """Whether the page lists stories with their texts or their teasers, as a blog's front does."""
    if not len(body_lines):
        return False
    return (confidence < _UNSURE_BODY and _has_teasers(page, body_lines)) or _is_one_of_several(page, body_lines)


def _has_teasers(page: Page, body_lines: Ints) -> bool:
    """Whether headlines that are links, all marked up alike, stand among the text."""
    features, nodes = page.features, page.graph.line_nodes[max(0, body_lines[0] - 3) : body_lines[-1] + 1]
    headlines = nodes[(features.linked[nodes] >= 0.9 * features.length[nodes]) & (features.length[nodes] >= 4)]
    return len(headlines) >= _ROLL_ENTRIES and np.bincount(features.peers[headlines]).max() >= _ROLL_ENTRIES


def _is_one_of_several(page: Page, body_lines: Ints) -> bool:
    """Whether the text's heading links away, and has peers with texts of their own."""
    graph, url = page.graph, page.source.url
    above = graph.line_nodes[max(0, body_lines[0] - _HEADING_LINES) : body_lines[0] + 1]
    headings = above[graph.roles[above] & TagRole.HEADING.value != 0]
    if url is None or not len(headings) or not graph.roles[heading := headings[-1]] & TagRole.LINK.value:
        return False
    link = graph.outline.elements.objects[graph.outline.atom_element[graph.end[heading] - 1]].closest("a")
    target = resolve(link.attr("href") or "", page.source.base) if link else None
    own = {url_key(each) for each in (url, page.source.metadata.canonical_url) if each}
    if target is None or url_key(target) in own or site_of(target) != site_of(url):
        return False
    # A short one is a story's link to its section.
    features, lines = page.features, graph.line_nodes
    peers = where(features.peers[lines] == features.peers[heading])
    if len(peers) < _ROLL_ENTRIES or features.length[lines[peers]].mean() <= 3:
        return False
    prose = prefix_sums((features.length - features.linked)[lines])
    return bool(np.median(np.diff(prose[peers])) >= _ENTRY_WORDS)


def classify_page(article: Article, article_probability: float, markup_logit: float, models: Models) -> Verdict:
    """Adds up the logits of three witnesses, the page's build, its markup and its text, and counts a date."""
    if not (body := article.body):
        return Verdict(Kind.OTHER, 1.0)
    probabilities = kind_probabilities(models.noise, body, article.title).tolist()
    text_probability = probabilities.pop(_NEWS)
    # A blog's lists have the markup and the words of its stories, so those two can do more against a page than for it.
    logit = (
        _logit(article_probability)
        + min(markup_logit, _MAX_FOR)
        + min(_TEXT_WEIGHT * _logit(text_probability), _MAX_FOR)
        + _DATED * bool(article.published)
        + own_logit(models.noise, body, article.title)
        - _NEWS_LOGIT
    )
    news = 1 / (1 + math.exp(min(-logit, 50)))
    if news >= 0.5:
        return Verdict(Kind.NEWS, news)
    noise = [kind for kind in KINDS if kind is not Kind.NEWS][probabilities.index(max(probabilities))]
    return Verdict(noise if text_probability < 0.5 else Kind.OTHER, 1 - news)


def _logit(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))

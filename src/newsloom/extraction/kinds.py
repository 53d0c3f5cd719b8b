"""Decides whether a text or a page is news."""

from __future__ import annotations

import math

import numpy as np

from newsloom.addresses import key_of, resolve, site_of
from newsloom.models import Models
from newsloom.models.noise import KINDS, kind_chances, own_logit
from newsloom.page import Page
from newsloom.page.arrays import Ints, running_total, where
from newsloom.page.tags import Role
from newsloom.records import Article, Kind, Verdict

_NEWS = KINDS.index(Kind.NEWS)
_HEADING_LINES = 8
_ROLL_ENTRIES = 3
_ENTRY_WORDS = 12
_UNSURE_BODY = 0.65
# Chosen on dev.
_TEXT_WEIGHT, _DATED, _MOST_FOR, _NEWS_LOGIT = 0.6, 1.5, 2.0, 4.0


def judge_text(text: str, title: str | None, models: Models) -> Verdict:
    if not (text.strip() or (title or "").strip()):
        return Verdict(Kind.OTHER, 1.0)
    chances = kind_chances(models.noise, text, title).astype(float) + 1e-30
    chances[_NEWS] *= math.exp(min(own_logit(models.noise, text, title), 50))
    chances /= chances.sum()
    best = _NEWS if chances[_NEWS] >= 0.5 else max(range(len(KINDS)), key=lambda kind: chances[kind] * (kind != _NEWS))
    return Verdict(KINDS[best], float(chances[best]))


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
    headings = above[graph.roles[above] & Role.HEADING.value != 0]
    if url is None or not len(headings) or not graph.roles[heading := headings[-1]] & Role.LINK.value:
        return False
    link = graph.outline.elements.objects[graph.outline.atom_element[graph.end[heading] - 1]].closest("a")
    target = resolve(link.attr("href") or "", page.source.base) if link else None
    own = {key_of(each) for each in (url, page.source.metadata.canonical_url) if each}
    if target is None or key_of(target) in own or site_of(target) != site_of(url):
        return False
    # A short one is a story's link to its section.
    features, lines = page.features, graph.line_nodes
    peers = where(features.peers[lines] == features.peers[heading])
    if len(peers) < _ROLL_ENTRIES or features.length[lines[peers]].mean() <= 3:
        return False
    prose = running_total((features.length - features.linked)[lines])
    return bool(np.median(np.diff(prose[peers])) >= _ENTRY_WORDS)


def judge_page(article: Article, story_chance: float, markup_logit: float, models: Models) -> Verdict:
    """Adds up the logits of three witnesses, the page's build, its markup and its text, and counts a date."""
    if not (body := article.body):
        return Verdict(Kind.OTHER, 1.0)
    chances = kind_chances(models.noise, body, article.title).tolist()
    text_chance = chances.pop(_NEWS)
    # A blog's lists have the markup and the words of its stories, so those two can do more against a page than for it.
    logit = (
        _logit(story_chance)
        + min(markup_logit, _MOST_FOR)
        + min(_TEXT_WEIGHT * _logit(text_chance), _MOST_FOR)
        + _DATED * bool(article.published)
        + own_logit(models.noise, body, article.title)
        - _NEWS_LOGIT
    )
    news = 1 / (1 + math.exp(min(-logit, 50)))
    if news >= 0.5:
        return Verdict(Kind.NEWS, news)
    noise = [kind for kind in KINDS if kind is not Kind.NEWS][chances.index(max(chances))]
    return Verdict(noise if text_chance < 0.5 else Kind.OTHER, 1 - news)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))

"""Decides whether a text or a page is news."""

from __future__ import annotations

import math

from newsloom.addresses import key_of, resolve, site_of
from newsloom.models import Models
from newsloom.models.noise import KINDS, kind_chances, story_logit
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.tags import Role
from newsloom.records import Article, Kind, Verdict

_NEWS = KINDS.index(Kind.NEWS)
_HEADING_LINES = 8
_ROLL_ENTRIES = 3
# Chosen on dev.
_TEXT_WEIGHT, _DATED, _MOST_FOR, _NEWS_LOGIT = 0.6, 1.5, 2.0, 3.0


def judge_text(text: str, title: str | None, models: Models) -> Verdict:
    if not (text.strip() or (title or "").strip()):
        return Verdict(Kind.OTHER, 1.0)
    chances = kind_chances(models.noise, text, title)
    best = _NEWS if chances[_NEWS] >= 0.5 else max(range(len(KINDS)), key=lambda kind: chances[kind] * (kind != _NEWS))
    return Verdict(KINDS[best], float(chances[best]))


def is_roll(page: Page, body_lines: Ints) -> bool:
    """Whether the text is one of several on a list, as on a blog's front: its heading links away, and has peers."""
    graph, url = page.graph, page.source.url
    above = (
        graph.line_nodes[max(0, body_lines[0] - _HEADING_LINES) : body_lines[0] + 1] if len(body_lines) else body_lines
    )
    headings = above[graph.roles[above] & Role.HEADING.value != 0]
    if url is None or not len(headings) or not graph.roles[heading := headings[-1]] & Role.LINK.value:
        return False
    link = graph.outline.elements.objects[graph.outline.atom_element[graph.end[heading] - 1]].closest("a")
    target = resolve(link.attr("href") or "", page.source.base) if link else None
    own = {key_of(each) for each in (url, page.source.metadata.canonical_url) if each}
    if target is None or key_of(target) in own or site_of(target) != site_of(url):
        return False
    # A short one is a story's link to its section.
    peers = page.features.peers == page.features.peers[heading]
    return bool(peers.sum() >= _ROLL_ENTRIES and page.features.length[peers].mean() > 3)


def judge_page(page: Page, article: Article, story_chance: float, models: Models) -> Verdict:
    """Adds up the logits of three witnesses, the text, the markup and the content network, and counts a date."""
    if not (body := article.body):
        return Verdict(Kind.OTHER, 1.0)
    chances = kind_chances(models.noise, body, article.title).tolist()
    text_chance = chances.pop(_NEWS)
    # A blog's lists have the markup and the words of its stories, so those two can do more against a page than for it.
    logit = (
        _logit(story_chance)
        + min(story_logit(models.noise, page.features.tokens), _MOST_FOR)
        + min(_TEXT_WEIGHT * _logit(text_chance), _MOST_FOR)
        + _DATED * bool(article.published)
        - _NEWS_LOGIT
    )
    news = 1 / (1 + math.exp(min(-logit, 50)))
    if news >= 0.5:
        return Verdict(Kind.NEWS, news)
    noise = [kind for kind in KINDS if kind is not Kind.NEWS][chances.index(max(chances))]
    return Verdict(noise if text_chance < 0.5 else Kind.OTHER, 1 - news)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))

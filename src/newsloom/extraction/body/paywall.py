"""Recognises the teaser of a paywalled article, and finds where its text gives way to the offer to subscribe."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.graph import Graph
from newsloom.page.tags import TagRole
from newsloom.records import Article
from newsloom.text.languages import any_of, vocabulary

# A teaser is a few paragraphs at most. A longer text is taken to be whole, whatever the page declares.
_MAX_TEASER_WORDS = 300
# Generous, so that the quick look misses no teaser.
_MAX_TEASER_CHARS = 8 * _MAX_TEASER_WORDS
# An offer follows the teaser closely. One that is further down is the footer's.
_OFFER_REACH_LINES = 12
# A longer line is a paragraph that happens to mention subscribing.
_MAX_OFFER_LINE_WORDS = 60
# Where more text follows an offer, it stands in the middle of an article and withholds nothing.
_MAX_OFFER_WORDS = 3 * _MAX_OFFER_LINE_WORDS
_BESIDE_THE_ARTICLE = (TagRole.NAV | TagRole.ASIDE | TagRole.FACT | TagRole.HIDDEN).value


def may_be_teaser(article: Article, texts_after: Iterable[str]) -> bool:
    """A quick look, for when only the article's own part of the page has been read."""
    if len(article.body) >= _MAX_TEASER_CHARS:
        return False
    return any(_offer_pattern(article.language).search(text) for text in texts_after)


def cut_at_paywall(page: Page, lines: Ints, language: str | None) -> tuple[Ints, bool]:
    """The body's lines less any offer to subscribe, and whether they are only a teaser."""
    is_declared = page.source.metadata.paywalled
    if not len(lines):
        return lines, is_declared
    graph, length = page.graph, page.features.length
    first_line = int(lines[0])
    body_words = length[graph.line_nodes[lines]].sum()
    if body_words >= _MAX_TEASER_WORDS + _MAX_OFFER_WORDS:
        return lines, False
    reach = graph.line_nodes[first_line + 1 : lines[-1] + _OFFER_REACH_LINES]
    for node in page.features.with_cue("paywall", reach[length[reach] < _MAX_OFFER_LINE_WORDS]):
        if not _is_offer(page, node, language):
            continue
        teaser = lines[lines < _first_line_of_offer(graph, node, first_line)]
        teaser_words = length[graph.line_nodes[teaser]].sum()
        if teaser_words < _MAX_TEASER_WORDS and body_words - teaser_words < _MAX_OFFER_WORDS:
            return teaser, True
    return lines, is_declared and bool(body_words < _MAX_TEASER_WORDS)


def _is_offer(page: Page, node: int, language: str | None) -> bool:
    if page.graph.roles[node] & _BESIDE_THE_ARTICLE:
        return False
    return bool(_offer_pattern(language).search(page.graph.text(node)))


def _first_line_of_offer(graph: Graph, node: int, first_body_line: int) -> int:
    """The offer is the largest box around its words that does not hold the article's opening."""
    atom_line = graph.outline.atom_line
    while atom_line[graph.start[graph.parent[node]]] > first_body_line:
        node = graph.parent[node]
    return int(atom_line[graph.start[node]])


@lru_cache(maxsize=64)
def _offer_pattern(language: str | None) -> re.Pattern[str]:
    return re.compile(any_of(vocabulary(language).paywall), re.IGNORECASE)

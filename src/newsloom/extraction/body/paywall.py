"""Tells a paywalled teaser, and where its text gives way to the offer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from newsloom.page import Page
from newsloom.page.arrays import Ints, where
from newsloom.page.tags import TagRole
from newsloom.records import Article
from newsloom.text.languages import any_of, vocabulary

TEASER_WORDS = 300
_OFFER_LINES = 12
_OFFER_WORDS = 60
_BESIDE = TagRole.NAV | TagRole.ASIDE | TagRole.FACT | TagRole.HIDDEN


@lru_cache(maxsize=64)
def _offer_words(language: str | None) -> re.Pattern[str]:
    return re.compile(any_of(vocabulary(language).paywall), re.IGNORECASE)


def may_be_teaser(article: Article, texts_after: Iterable[str]) -> bool:
    """A quick look, for when only the story's own part of the page has been read."""
    return len(article.body) < 8 * TEASER_WORDS and any(map(_offer_words(article.language).search, texts_after))


def cut_at_paywall(page: Page, lines: Ints, language: str | None) -> tuple[Ints, bool]:
    """The body's lines less any offer to subscribe, and whether they are only a teaser."""
    graph, length = page.graph, page.features.length[page.graph.line_nodes]
    if not len(lines):
        return lines, page.source.metadata.paywalled
    cued = (page.features.cues["paywall"] > 0)[graph.line_nodes] & (length < _OFFER_WORDS)
    for line in where(cued[: lines[-1] + _OFFER_LINES]).tolist():
        node = graph.line_nodes[line]
        if (
            line > lines[0]
            and not graph.roles[node] & _BESIDE.value
            and _offer_words(language).search(graph.text(node))
        ):
            # The offer is the largest box around those words that does not hold the story's opening.
            while graph.outline.atom_line[graph.start[graph.parent[node]]] > lines[0]:
                node = graph.parent[node]
            teaser = lines[lines < graph.outline.atom_line[graph.start[node]]]
            # An offer in the middle of a long story withholds nothing.
            if length[lines].sum() - length[teaser].sum() < 3 * _OFFER_WORDS and length[teaser].sum() < TEASER_WORDS:
                return teaser, True
    return lines, page.source.metadata.paywalled and bool(length[lines].sum() < TEASER_WORDS)

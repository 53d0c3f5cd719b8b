"""Compares a stored article with what its URL shows now, to tell a correction from what must not replace it."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cache

from newsloom.records import Article
from newsloom.text.languages import any_of, every_language
from newsloom.text.tokens import words_of

# Two reports on one subject share up to about half of their words in order. A correction keeps far more.
_MIN_KEPT_SHARE = 0.6
# Shorter runs of words are shared by any two texts.
_MIN_RUN_WORDS = 3
# A correction may strike out a closing phrase. Where more is gone from the end, the site has cut the text.
_MAX_LOST_ENDING_WORDS = 8
# "This article is no longer available. Return to the home page."
_MAX_NOTICE_WORDS = 60
# A retraction gives its grounds, and may quote the article's opening.
_MAX_RETRACTION_WORDS = 400

_CONTENT_FIELDS = ("title", "body", "authors", "source", "published")


def has_same_content(one: Article, other: Article) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in _CONTENT_FIELDS)


class TextComparison:
    def __init__(self, stored: Article, fresh: Article) -> None:
        self._stored = stored
        self._fresh = fresh
        self._old_words = words_of(stored.body)
        self._new_words = words_of(fresh.body)
        matches = SequenceMatcher(None, self._old_words, self._new_words).get_matching_blocks()
        min_size = min(_MIN_RUN_WORDS, len(self._old_words))
        self._runs = [run for run in matches if run.size and run.size >= min_size]

    @property
    def is_correction(self) -> bool:
        """Whether the page is the same article, and lacks nothing that the stored one has."""
        stored = self._stored
        fresh = self._fresh
        if (fresh.incomplete and not stored.incomplete) or (fresh.paywalled and not stored.paywalled):
            return False
        if (stored.title and not fresh.title) or (stored.published and not fresh.published):
            return False
        return self.shows_article and not self._is_cut

    @property
    def shows_article(self) -> bool:
        """Whether most of the stored text is still on the page."""
        if not self._old_words:
            return self._stored.title == self._fresh.title
        return self._kept_words >= _MIN_KEPT_SHARE * len(self._old_words)

    @property
    def is_notice(self) -> bool:
        """Whether the page says that the article was taken down, or has only a few other words in its place."""
        if self.shows_article or self._fresh.paywalled or len(self._new_words) > _MAX_RETRACTION_WORDS:
            return False
        text = _headline_and_body(self._fresh)
        if _removal_phrases().search(text) and not _removal_phrases().search(_headline_and_body(self._stored)):
            return True
        is_teaser = self._kept_words > 2 * _MIN_RUN_WORDS or _offer_phrases().search(text)
        is_other_article = self._fresh.published and self._fresh.title != self._stored.title
        return len(self._new_words) <= _MAX_NOTICE_WORDS and not is_teaser and not is_other_article

    @property
    def _kept_words(self) -> int:
        return sum(run.size for run in self._runs)

    @property
    def _is_cut(self) -> bool:
        """Whether the text's end is gone, with nothing in its place, or only an offer to subscribe."""
        if not self._runs:
            return False
        last = self._runs[-1]
        lost = len(self._old_words) - (last.a + last.size)
        new_ending = self._new_words[last.b + last.size :]
        if lost <= min(_MAX_LOST_ENDING_WORDS, len(self._old_words) // 4):
            return False
        if len(new_ending) < lost / 2:
            return True
        old_lines = {block.text for block in self._stored.blocks}
        return any(_offer_phrases().search(block.text) for block in self._fresh.blocks if block.text not in old_lines)


def _headline_and_body(article: Article) -> str:
    return f"{article.title or ''}\n{article.body}"


@cache
def _removal_phrases() -> re.Pattern[str]:
    return re.compile(any_of(every_language().removed), re.IGNORECASE)


@cache
def _offer_phrases() -> re.Pattern[str]:
    known = every_language()
    return re.compile(any_of((*known.paywall, *known.offers)), re.IGNORECASE)

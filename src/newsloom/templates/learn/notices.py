"""Finds the notices that a site puts at the ends of its articles. They change over the years, so this is repeated."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from newsloom.text.similarity import containment
from newsloom.text.tokens import words_of

# Reports that follow one matter may close with the same background, but seldom this many.
_MIN_ARTICLES = 5
# A notice may be followed by a credit or another notice.
_CLOSING_BLOCKS = 3
# A shorter closing line that recurs may be the articles' own formula.
_MIN_WORDS = 20
# Wordings of one notice open alike. Sentences of different reports share a shorter opening, such as a speaker's name.
_OPENING_CHARS = 60
# Figures and dates in a notice are brought up to date. A formulaic report differs in more.
_MIN_SHARED_TEXT = 0.7
_MIN_CLOSING_SHARE = 0.9


Paragraphs = tuple[str | None, list[str]]
"""An article's headline and paragraphs."""


def closing_notices(articles: Iterable[Paragraphs]) -> list[str]:
    """Patterns for `leave_out_text`: the paragraphs that close many articles, and stand nowhere else in them."""
    closing: dict[str, list[str]] = defaultdict(list)
    elsewhere: dict[str, int] = defaultdict(int)
    for texts in _paragraphs_of_distinct(articles):
        for place, text in enumerate(texts):
            opening = text[:_OPENING_CHARS].casefold()
            if place >= max(1, len(texts) - _CLOSING_BLOCKS):
                closing[opening].append(text)
            else:
                elsewhere[opening] += 1
    return sorted(
        pattern_of(texts)
        for opening, texts in closing.items()
        if len(texts) >= max(_MIN_ARTICLES, _MIN_CLOSING_SHARE * (len(texts) + elsewhere[opening]))
        and _is_one_notice(texts)
    )


def pattern_of(texts: Sequence[str]) -> str:
    """The text if all are the same, and else their shared beginning with a closing *."""
    if len(set(texts)) == 1:
        return texts[0]
    shared = commonprefix([text.casefold() for text in texts])  # noqa: RUF071
    return f"{texts[0][: len(shared)]}*"


def _paragraphs_of_distinct(articles: Iterable[Paragraphs]) -> list[list[str]]:
    """Updates of one report share their headline or their opening, and count once."""
    seen: set[str | None] = set()
    found = []
    for title, texts in articles:
        if texts and seen.isdisjoint([title, texts[0]]):
            found.append(texts)
            seen.update([title or "", texts[0]])
    return found


def _is_one_notice(texts: list[str]) -> bool:
    commonest = max(set(texts), key=lambda text: (texts.count(text), text))
    if len(words_of(commonest)) < _MIN_WORDS:
        return False
    alike = sum(containment(text, commonest) >= _MIN_SHARED_TEXT for text in texts)
    return alike >= max(_MIN_ARTICLES, len(texts) / 2)

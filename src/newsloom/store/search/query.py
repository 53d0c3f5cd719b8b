"""A search's words and filters."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise

from newsloom.errors import InputError
from newsloom.records import Article
from newsloom.records.period import Period, as_day
from newsloom.store.search.text import LETTER, TOKEN, folded
from newsloom.urls import parse_user_url, site_of

MAX_CHARS = 500
_PIECE = re.compile(r'(?<!\S)(-)?(?:["“”„「]([^"“”」]*)["“”」]?|(\S+))|["“”„「]([^"“”」]*)["“”」]?|(\S+)')
_WORD = re.compile(LETTER)


@dataclass(frozen=True)
class Phrase:
    """One word, or several in a row."""

    text: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """For folded text. Punctuation between words does not count, except between Chinese characters."""
        tokens = list(TOKEN.finditer(folded(self.text)))
        first, last = tokens[0][0], tokens[-1][0]
        # The check on what comes before stands behind the first word, so that the search can skip to that word.
        parts = [re.escape(first), rf"(?<!{LETTER}{re.escape(first)})" * bool(_WORD.match(first))]
        for before, token in pairwise(tokens):
            words = sum(bool(_WORD.match(each[0])) for each in (before, token))
            is_tight = not words and before.end() == token.start()
            parts += [r"[^\S\n]*" if is_tight else r"(?:[^\w\n]|_)" + "*+"[words == 2], re.escape(token[0])]
        return re.compile("".join(parts) + rf"(?!{LETTER})" * bool(_WORD.match(last)))

    def is_in(self, text: str | None) -> bool:
        return self.pattern.search(folded(text or "")) is not None


@dataclass(frozen=True)
class Query:
    wanted: tuple[tuple[Phrase, ...], ...] = ()
    """A story has one phrase of each group."""
    unwanted: tuple[Phrase, ...] = ()
    site: str | None = None
    period: Period = field(default_factory=Period)
    author: Phrase | None = None
    source: Phrase | None = None
    language: str | None = None

    @classmethod
    def typed(
        cls,
        words: str | None = None,
        *,
        site: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        author: str | None = None,
        source: str | None = None,
        language: str | None = None,
    ) -> Query:
        """Anything that is empty is no filter."""
        return cls(
            *_parse(_checked(words)),
            site=site_of(parse_user_url(site)) if site and site.strip() else None,
            period=Period(as_day(since or None), as_day(until or None)),
            author=_name(author),
            source=_name(source),
            language=re.split(r"[-_]", _checked(language).lower())[0] or None,
        )

    @property
    def is_dated(self) -> bool:
        return self.period != Period()

    def matches(self, article: Article) -> bool:
        day = article.day
        if self.is_dated and (day is None or self.period.is_before(day) or self.period.is_after(day)):
            return False
        if self.site not in {None, article.site} or self.language not in {None, article.language}:
            return False
        if (self.author and not any(map(self.author.is_in, article.authors))) or (
            self.source and not self.source.is_in(article.source)
        ):
            return False
        text = folded(f"{article.title or ''}\n{article.body}") if self.wanted or self.unwanted else ""
        has_all = all(any(phrase.pattern.search(text) for phrase in group) for group in self.wanted)
        return has_all and not any(phrase.pattern.search(text) for phrase in self.unwanted)


def _checked(text: str | None) -> str:
    if text is not None and (not isinstance(text, str) or len(text) > MAX_CHARS):
        raise InputError("a search or filter must be a text of at most {max_chars} characters", max_chars=MAX_CHARS)
    return unicodedata.normalize("NFC", text or "").strip()


def _name(text: str | None) -> Phrase | None:
    if (text := _checked(text)) and not TOKEN.search(text):
        raise InputError("{text!r} has no word to search for", text=text)
    return Phrase(text) if text else None


def _parse(words: str) -> tuple[tuple[tuple[Phrase, ...], ...], tuple[Phrase, ...]]:
    groups: list[tuple[Phrase, ...]] = []
    unwanted: list[Phrase] = []
    joins = False
    for piece in _PIECE.finditer(words):
        bare = piece[3] or piece[5]
        # Chinese is typed with commas where English has spaces.
        texts = re.split("[，、；]", bare) if bare else [piece[2] or piece[4] or ""]
        if bare == "OR" and groups and not piece[1]:
            joins = True
            continue
        for phrase in (Phrase(text) for text in texts if TOKEN.search(text)):
            if piece[1]:
                unwanted.append(phrase)
            else:
                groups.append((*groups.pop(), phrase) if joins else (phrase,))
            joins = False
    if words and not groups and not unwanted:
        raise InputError("{words!r} has no word to search for", words=words)
    return tuple(groups), tuple(unwanted)

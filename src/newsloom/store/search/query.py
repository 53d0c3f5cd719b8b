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

# Longer than any headline that a user pastes, and a bound on the size of the SQL.
MAX_CHARS = 500
_PIECE = re.compile(r'(?:(?<!\S)(?P<minus>-))?(?:["“”„「](?P<quoted>[^"“”」]*)["“”」]?|(?P<bare>\S+))')
_WORD = re.compile(LETTER)
_SEPARATOR = r"(?:[^\w\n]|_)"


@dataclass(frozen=True)
class Phrase:
    """One word, or several in a row."""

    text: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """For folded text. Punctuation between words does not count, except between Chinese characters."""
        tokens = list(TOKEN.finditer(folded(self.text)))
        first = re.escape(tokens[0][0])
        parts = [first]
        if _is_word(tokens[0]):
            # The check on what comes before stands behind the first word, so that the search can skip to that word.
            parts.append(rf"(?<!{LETTER}{first})")
        for before, token in pairwise(tokens):
            parts += [_gap_pattern(before, token), re.escape(token[0])]
        if _is_word(tokens[-1]):
            parts.append(rf"(?!{LETTER})")
        return re.compile("".join(parts))

    def is_in(self, text: str | None) -> bool:
        """Whether the text has the phrase, whatever its case and accents."""
        return self.pattern.search(folded(text or "")) is not None


@dataclass(frozen=True)
class Query:
    wanted: tuple[tuple[Phrase, ...], ...] = ()
    """An article has one phrase of each group."""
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
        """Whether the article passes the filters and has the words."""
        day = article.day
        if self.is_dated and (day is None or self.period.is_before(day) or self.period.is_after(day)):
            return False
        if self.site not in {None, article.site} or self.language not in {None, article.language}:
            return False
        if self.author and not any(map(self.author.is_in, article.authors)):
            return False
        if self.source and not self.source.is_in(article.source):
            return False
        if not self.wanted and not self.unwanted:
            return True
        text = folded(f"{article.title or ''}\n{article.body}")
        has_all = all(any(phrase.pattern.search(text) for phrase in group) for group in self.wanted)
        return has_all and not any(phrase.pattern.search(text) for phrase in self.unwanted)


def _is_word(token: re.Match[str]) -> bool:
    """As against one character of a script such as Chinese."""
    return _WORD.match(token[0]) is not None


def _gap_pattern(before: re.Match[str], after: re.Match[str]) -> str:
    if _is_word(before) and _is_word(after):
        return f"{_SEPARATOR}+"
    if _is_word(before) or _is_word(after) or before.end() < after.start():
        return f"{_SEPARATOR}*"
    return r"[^\S\n]*"


def _checked(text: str | None) -> str:
    if text is not None and (not isinstance(text, str) or len(text) > MAX_CHARS):
        raise InputError("a search or filter must be a text of at most {max_chars} characters", max_chars=MAX_CHARS)
    return unicodedata.normalize("NFC", text or "").strip()


def _name(text: str | None) -> Phrase | None:
    text = _checked(text)
    if not text:
        return None
    if not TOKEN.search(text):
        raise InputError("{text!r} has no word to search for", text=text)
    return Phrase(text)


def _parse(words: str) -> tuple[tuple[tuple[Phrase, ...], ...], tuple[Phrase, ...]]:
    groups: list[tuple[Phrase, ...]] = []
    unwanted: list[Phrase] = []
    follows_or = False
    for piece in _PIECE.finditer(words):
        if piece["bare"] == "OR" and groups and not piece["minus"]:
            follows_or = True
            continue
        # Chinese is typed with commas where English has spaces.
        texts = re.split("[，、；]", piece["bare"]) if piece["bare"] else [piece["quoted"]]
        for phrase in (Phrase(text) for text in texts if TOKEN.search(text)):
            if piece["minus"]:
                unwanted.append(phrase)
            elif follows_or:
                groups[-1] += (phrase,)
            else:
                groups.append((phrase,))
            follows_or = False
    if words and not groups and not unwanted:
        raise InputError("{words!r} has no word to search for", words=words)
    return tuple(groups), tuple(unwanted)

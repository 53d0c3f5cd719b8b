"""A search's words and filters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise
from os.path import commonprefix

from newsloom.errors import InputError
from newsloom.records import Article
from newsloom.records.period import Period, as_day
from newsloom.store.search.forms import forms_of
from newsloom.store.search.text import LETTER, SIGNS, SINGLE, TOKEN, folded, tokens_of
from newsloom.urls import parse_user_url, site_of

# Longer than any headline that a user pastes, and a bound on the size of the SQL.
MAX_CHARS = 500
# More than a monitor would list by hand, and a bound on the size of the SQL too.
_MAX_SITES = 1000
# A shorter beginning of a word stands for much of the index.
_MIN_PREFIX_CHARS = 2
# Chinese is typed with commas where English has spaces, and with no spaces around OR.
_BREAK = re.compile(
    rf"""[\s，、；]+
    | (?<=[{SINGLE}])[,;] | [,;](?=[-{SINGLE}])
    | (?<=[{SINGLE}])(?=OR(?![A-Za-z])) | (?<=(?<![A-Za-z])OR)(?=[{SINGLE}])""",
    re.VERBOSE,
)
# One of several sites in a text. A comma within a path belongs to its URL.
_SITE_NAME = re.compile(r"\s*(?:https?://)?[^,;，、；/]*(?:/(?:(?![,;](?:https?:|\s))[^，、；])*)?", re.IGNORECASE)
_QUOTED = re.compile(r'["“”„「]([^"“”」]*)["“”」]?')
_MODIFIERS = re.compile(r"(?P<minus>[-－])?(?P<title>title[:：])?", re.IGNORECASE)
_WORD = re.compile(f"{LETTER}+")
_SEPARATOR = r"(?:[^\w\n]|_)"


@dataclass(frozen=True)
class Phrase:
    """One word, or several in a row."""

    text: str
    is_inflected: bool = False
    """Whether a single word also stands for its other forms."""
    is_prefix: bool = False
    """Whether the last word may go on."""
    in_title: bool = False

    @cached_property
    def words(self) -> list[str]:
        """Folded."""
        return tokens_of(self.text)

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """The words that an inflected word stands for. Other phrases have none."""
        if self.is_inflected and len(self.words) == 1:
            return forms_of(self.words[0])
        return ()

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """For folded text. Punctuation between words does not count, except between Chinese characters."""
        if len(self.forms) > 1:
            stem = commonprefix(self.forms)  # noqa: RUF071  these are no paths
            endings = "|".join(form.removeprefix(stem) for form in self.forms)
            return re.compile(f"{_first_word_pattern(stem)}(?:{endings})(?!{LETTER})")
        tokens = list(TOKEN.finditer(folded(self.text)))
        parts = [_first_word_pattern(tokens[0][0])]
        for before, token in pairwise(tokens):
            parts += [_signs_pattern(before[0]), _gap_pattern(before, token), re.escape(token[0])]
        if _is_word(tokens[-1]) and self.is_prefix:
            parts.append(f"{LETTER}*")
        elif _is_word(tokens[-1]):
            parts += [_signs_pattern(tokens[-1][0]), f"(?!{LETTER})"]
        return re.compile("".join(parts))

    def is_in(self, text: str | None) -> bool:
        """Whether the text has the phrase, whatever its case and accents."""
        return self.pattern.search(folded(text or "")) is not None


@dataclass(frozen=True)
class Query:
    wanted: tuple[tuple[Phrase, ...], ...] = ()
    """An article has one phrase of each group."""
    unwanted: tuple[Phrase, ...] = ()
    sites: tuple[str, ...] = ()
    """An article is of any of these. With none, every site will do."""
    period: Period = field(default_factory=Period)
    author: Phrase | None = None
    source: Phrase | None = None
    language: str | None = None
    originals: bool = False
    """Whether reprints are left out."""

    @classmethod
    def typed(
        cls,
        words: str | None = None,
        *,
        site: str | Iterable[str] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        author: str | None = None,
        source: str | None = None,
        language: str | None = None,
        originals: bool = False,
    ) -> Query:
        """Anything that is empty is no filter."""
        return cls(
            *_parse(_checked(words)),
            sites=_sites(site),
            period=Period(as_day(since or None), as_day(until or None)),
            author=_name(author),
            source=_name(source),
            language=re.split(r"[-_]", _checked(language).lower())[0] or None,
            originals=originals,
        )

    @property
    def is_dated(self) -> bool:
        return self.period != Period()

    @property
    def is_indexed(self) -> bool:
        """Whether the index can rule any article out."""
        return self != Query(unwanted=self.unwanted, originals=self.originals)

    def matches(self, article: Article) -> bool:
        """Whether the article passes the filters and has the words."""
        return bool(matching([self], article))

    def passes_filters(self, article: Article) -> bool:
        day = article.day
        if self.is_dated and (day is None or self.period.excludes(day)):
            return False
        if self.originals and article.near_duplicate_of:
            return False
        if self.sites and article.site not in self.sites:
            return False
        if self.language not in {None, article.language}:
            return False
        if self.author and not any(map(self.author.is_in, article.authors)):
            return False
        return not self.source or self.source.is_in(article.source)

    def has_words(self, title: str, text: str) -> bool:
        """Both are folded, and the text begins with the title."""

        def has(phrase: Phrase) -> bool:
            return phrase.pattern.search(title if phrase.in_title else text) is not None

        return all(any(map(has, group)) for group in self.wanted) and not any(map(has, self.unwanted))


def matching(queries: Iterable[Query], article: Article) -> list[Query]:
    """Those of the queries that the article matches. Its text is folded once for all of them."""
    passed = [query for query in queries if query.passes_filters(article)]
    if not any(query.wanted or query.unwanted for query in passed):
        return passed
    title = folded(article.title or "")
    text = f"{title}\n{folded(article.body)}"
    return [query for query in passed if query.has_words(title, text)]


def _is_word(token: re.Match[str]) -> bool:
    """As against one character of a script such as Chinese, or a name that ends in signs."""
    return _WORD.fullmatch(token[0]) is not None


def _first_word_pattern(word: str) -> str:
    escaped = re.escape(word)
    if not _WORD.match(word):
        return escaped
    # The check on what comes before stands behind the word, so that the search can skip to that word.
    return f"{escaped}(?<!{LETTER}{escaped})"


def _signs_pattern(word: str) -> str:
    """Keeps C from matching C++."""
    return f"(?!{SIGNS})" if re.fullmatch("[a-z]", word) else ""


def _gap_pattern(before: re.Match[str], after: re.Match[str]) -> str:
    if _is_word(before) and _is_word(after):
        return f"{_SEPARATOR}+"
    is_unspaced_run = not _WORD.match(before[0]) and not _WORD.match(after[0]) and before.end() == after.start()
    if not is_unspaced_run:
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


def _sites(typed: str | Iterable[str] | None) -> tuple[str, ...]:
    texts = [typed] if isinstance(typed, str) else typed or []
    names = [name for text in texts for name in _SITE_NAME.findall(text) if name.strip()]
    sites = tuple(dict.fromkeys(site_of(parse_user_url(name)) for name in names))
    if len(sites) > _MAX_SITES:
        raise InputError("a search can name at most {max_sites} sites", max_sites=_MAX_SITES)
    return sites


def _parse(words: str) -> tuple[tuple[tuple[Phrase, ...], ...], tuple[Phrase, ...]]:
    groups: list[tuple[Phrase, ...]] = []
    unwanted: list[Phrase] = []
    follows_or = False
    for modifiers, text, is_quoted in _pieces(words):
        if text == "OR" and groups and not is_quoted and not modifiers[0]:
            follows_or = True
            continue
        if not TOKEN.search(text):
            continue
        phrase = _phrase(text, is_quoted=is_quoted, in_title=bool(modifiers["title"]))
        if modifiers["minus"]:
            unwanted.append(phrase)
        elif follows_or:
            groups[-1] += (phrase,)
        else:
            groups.append((phrase,))
        follows_or = False
    if words and not groups and not unwanted:
        raise InputError("{words!r} has no word to search for", words=words)
    return tuple(groups), tuple(unwanted)


def _pieces(words: str) -> Iterable[tuple[re.Match[str], str, bool]]:
    """Each word or quotation, after its `-` and `title:`, and with whether it is quoted."""
    position = 0
    while position < len(words):
        modifiers = _MODIFIERS.match(words, position)
        assert modifiers is not None  # all of it is optional
        start = modifiers.end()
        if quoted := _QUOTED.match(words, start):
            yield modifiers, quoted[1], True
            position = quoted.end()
            continue
        # A break of no width has just ended the piece before, and must not end this one too.
        breaks = (each for each in _BREAK.finditer(words, start) if each.end() > start)
        end, position = next((each.span() for each in breaks), (len(words), len(words)))
        yield modifiers, words[start:end], False


def _phrase(text: str, *, is_quoted: bool, in_title: bool) -> Phrase:
    last_word = tokens_of(text)[-1]
    is_prefix = text.endswith(("*", "＊")) and _WORD.fullmatch(last_word) is not None
    if is_prefix and len(last_word) < _MIN_PREFIX_CHARS:
        raise InputError("{text!r} needs at least two letters before the *", text=text)
    return Phrase(text, is_inflected=not is_quoted and not is_prefix, is_prefix=is_prefix, in_title=in_title)

"""The terms that index an article: its words, and a hash of each pair of neighbours.

Pairs find phrases and Chinese words without positions. Two pairs may share a hash, so what the index finds is checked
against the text. Stored indexes depend on all of this: a change must raise `indexing.INDEX_VERSION`.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import numpy as np
import orjson

from newsloom.page.arrays import Ints, sorted_set
from newsloom.records import Article
from newsloom.store.search.text import hashed_tokens, hashes_of, tokens_of

_OPENING_TOKENS = 40
_OFTEN = 3
# Few hashes for pairs keep the index small. With both words also asked for, a collision seldom matters.
_PAIR_MASK = 2**15 - 1
# A longer word is indexed by its beginning. PostgreSQL refuses a term of 2 kB.
MAX_WORD_CHARS = 24
# Half of what PostgreSQL's tsvector holds.
_MAX_TERM_BYTES = 500_000
# So much of each field of an oversized article is indexed, which ranks it and stays far below that limit.
_OVERSIZED_CHARS = 5_000
_ID_BITS = 32
ID_MASK = 2**_ID_BITS - 1
_FIRST_MOMENT = datetime(1800, 1, 1)
KEYS_A_DAY = 24 * 60 << _ID_BITS


class Place(IntEnum):
    """Where a term stands. The first three rank a match, and each holds the one before it."""

    HEADLINE = 0
    PROMINENT = 1
    """In the headline or the opening, or three times."""
    TEXT = 2
    AUTHOR = 3
    SOURCE = 4


# A word's term begins with its place's letter, a fact's with "f", and a pair's is a number.
_LETTERS = "hptas"


def word_term(word: str, place: Place) -> str:
    """The term of a folded word. That of a word's beginning is the beginning of the word's term."""
    return _word_terms([word], place)


def pair_terms(words: list[str], place: Place) -> list[str]:
    """The terms of each two neighbours among folded words."""
    return _pair_terms(_pair_hashes(hashes_of(words)), place).split()


def fact(name: str, value: str = "") -> str:
    """The term of something that is true of a whole article, such as its site."""
    return f"f{zlib.crc32(f'{name} {value}'.encode(errors='replace')):x}"


OVERSIZED = fact("oversized")
"""Marks an article with too many terms to index. Every search for words reads its text."""


def article_terms(article: Article) -> str:
    """With spaces between them."""
    facts = [fact("article"), fact("site", article.site or ""), fact("language", article.language or "")]
    if article.published:
        facts.append(fact("dated"))
    fields = [article.title or "", article.body, " ".join(article.authors), article.source or ""]
    terms = _text_terms(*fields)
    if len(terms.encode()) > _MAX_TERM_BYTES:
        terms = _text_terms(*(field[:_OVERSIZED_CHARS] for field in fields))
        facts.append(OVERSIZED)
    return " ".join([terms, *facts])


def time_key(moment: datetime) -> int:
    """Orders articles by the time on the page's own clock, so that a day is a range of keys."""
    return (moment.replace(tzinfo=None) - _FIRST_MOMENT) // timedelta(minutes=1) << _ID_BITS


def article_key(article: Article, article_id: int) -> int:
    """An article with no time of its own stands where it was fetched."""
    moment = datetime.fromisoformat(article.published) if article.published else article.fetched_at
    return time_key(moment or datetime.fromtimestamp(0, UTC)) | article_id


def _text_terms(title: str, text: str, byline: str, credit: str) -> str:
    headline, authors, source = map(tokens_of, (title, byline, credit))
    headline_pairs = _pair_hashes(hashes_of(headline))
    body, body_hashes = hashed_tokens(text)
    body_pairs = _pair_hashes(body_hashes)
    frequent_words = [body[position] for position in _frequent_positions(body_hashes).tolist()]
    prominent_pairs = [headline_pairs, body_pairs[: _OPENING_TOKENS - 1], body_pairs[_frequent_positions(body_pairs)]]
    parts = [
        _word_terms(headline, Place.HEADLINE),
        _pair_terms(headline_pairs, Place.HEADLINE),
        _word_terms(headline + body[:_OPENING_TOKENS] + frequent_words, Place.PROMINENT),
        _pair_terms(np.concatenate(prominent_pairs), Place.PROMINENT),
        _word_terms(headline + body, Place.TEXT),
        _pair_terms(np.concatenate([headline_pairs, body_pairs]), Place.TEXT),
        _word_terms(authors, Place.AUTHOR),
        _word_terms(source, Place.SOURCE),
    ]
    return " ".join(parts)


def _frequent_positions(hashes: Ints) -> Ints:
    """One or more positions of each value that occurs often."""
    order = hashes.argsort()
    ordered = hashes[order]
    is_frequent = ordered[_OFTEN - 1 :] == ordered[: 1 - _OFTEN]
    positions: Ints = order[_OFTEN - 1 :][is_frequent]
    return positions


def _pair_hashes(words: Ints) -> Ints:
    return (words[:-1] * 0x01000193 >> 7 ^ words[1:]) & _PAIR_MASK


def _word_terms(words: Iterable[str], place: Place) -> str:
    letter = _LETTERS[place]
    distinct = set(words)
    if not distinct:
        return ""
    if max(map(len, distinct)) > MAX_WORD_CHARS:
        distinct = {word[:MAX_WORD_CHARS] for word in distinct}
    terms = letter + f" {letter}".join(distinct)
    # FTS5 splits at ASCII signs, so those of C++ and C# are written with their full-width forms.
    return terms.replace("+", "＋").replace("#", "＃")


def _pair_terms(hashes: Ints, place: Place) -> str:
    numbers = sorted_set(hashes + int(place) * (_PAIR_MASK + 1))
    digits = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)  # far faster than `str` on each
    return digits[1:-1].decode().replace(",", " ")

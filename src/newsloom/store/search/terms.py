"""The numbers that index a story: hashes of its words and of each pair of neighbours.

Pairs find phrases and Chinese words without positions. Two terms may share a hash, so what the index finds is checked
against the text. Stored indexes depend on all of this: a change needs a migration that builds them anew.
"""

from __future__ import annotations

import zlib
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import numpy as np

from newsloom.page.arrays import Ints, ints, sorted_set
from newsloom.records import Article
from newsloom.store.search.text import TOKEN, folded

_OPENING_TOKENS = 40
_OFTEN = 3
_WORD_MASK, _PAIR_MASK = 2**26 - 1, 2**22 - 1
"""Few hashes for pairs keep the index small. With both words also asked for, a collision seldom matters."""
_ID_BITS = 32
ID_MASK = 2**_ID_BITS - 1
_FIRST_MOMENT = datetime(1800, 1, 1)


class Place(IntEnum):
    """Where a term stands. The first three rank a match, and each holds the one before it."""

    HEADLINE = 0
    PROMINENT = 1
    """In the headline or the opening, or three times."""
    TEXT = 2
    AUTHOR = 3
    SOURCE = 4
    FACT = 5


def terms_of(text: str, place: Place) -> list[int]:
    return list(_placed(_hashes_in(text), place).tolist())


def fact(name: str, value: str = "") -> int:
    return zlib.crc32(f"{name} {value}".encode(errors="replace")) * 8 + Place.FACT


def article_terms(article: Article) -> Ints:
    tokens = TOKEN.findall(folded(article.body))
    headline, body, opening = _hashes_in(article.title or ""), np.sort(_hashes(tokens)), tokens[:_OPENING_TOKENS]
    often = body[_OFTEN - 1 :][body[_OFTEN - 1 :] == body[: 1 - _OFTEN]]
    facts = [fact("story"), fact("site", article.site or ""), fact("language", article.language or "")]
    return np.concatenate(
        [
            _placed(headline, Place.HEADLINE),
            _placed(np.concatenate([headline, _hashes(opening), often]), Place.PROMINENT),
            _placed(np.concatenate([headline, body]), Place.TEXT),
            _placed(_hashes_in(" ".join(article.authors)), Place.AUTHOR),
            _placed(_hashes_in(article.source or ""), Place.SOURCE),
            [*facts, fact("dated")] if article.published else facts,
        ]
    )


def time_key(moment: datetime) -> int:
    """Orders stories by the time on the page's own clock, so that a day is a range of keys."""
    return (moment.replace(tzinfo=None) - _FIRST_MOMENT) // timedelta(minutes=1) << _ID_BITS


def article_key(article: Article, article_id: int) -> int:
    """A story with no time of its own stands where it was fetched."""
    moment = datetime.fromisoformat(article.published) if article.published else article.fetched_at
    return time_key(moment or datetime.fromtimestamp(0, UTC)) | article_id


def _hashes_in(text: str) -> Ints:
    return _hashes(TOKEN.findall(folded(text)))


def _hashes(tokens: list[str]) -> Ints:
    words = ints(map(zlib.crc32, map(str.encode, tokens))).astype(np.int64)
    pairs = (words[:-1] * 0x01000193 >> 7 ^ words[1:]) & _PAIR_MASK
    return np.concatenate([words & _WORD_MASK | _WORD_MASK + 1, pairs])


def _placed(hashes: Ints, place: Place) -> Ints:
    return sorted_set(hashes * 8 + int(place))

"""Numbers that articles with the same headline or with shared passages have in common.

They find the few articles that are worth comparing with a new one. A change to how they are made must raise
`indexing.INDEX_VERSION`.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, union_all

from newsloom.records import Article
from newsloom.store.schema import fingerprints
from newsloom.store.search.text import hashed_tokens
from newsloom.text.tokens import without_spaces

# Shorter runs of Chinese characters are stock phrases that unrelated articles share.
_SHINGLE_WORDS = 8
# A copy with a third of an article's text has one of its 12 lowest hashes 99 times in 100.
_PASSAGE_HASHES = 12
# Texts are compared by their openings, which a sketch of a very long text would mostly miss.
_MAX_HASHED_WORDS = 10_000
# Thousands of routine notices may share a fingerprint, so only the latest with each are looked at.
_MAX_CANDIDATES = 8

_SLOTS = [f"fingerprint{number}" for number in range(_PASSAGE_HASHES)]
_LATEST = select(fingerprints.c.article_id).order_by(fingerprints.c.article_id.desc()).limit(_MAX_CANDIDATES)


def _latest_with(slot: str) -> Select[Any]:
    return select(_LATEST.where(fingerprints.c.fingerprint == bindparam(slot)).subquery())


_PASSAGE_MATCHES = union_all(*map(_latest_with, _SLOTS)).subquery()
_SHARING_MOST_PASSAGES = (
    select(_PASSAGE_MATCHES)
    .group_by(_PASSAGE_MATCHES.c.article_id)
    .order_by(func.count().desc(), _PASSAGE_MATCHES.c.article_id.desc())
    .limit(_MAX_CANDIDATES)
)
_CANDIDATES = union_all(select(_SHARING_MOST_PASSAGES.subquery()), _latest_with("headline"), _latest_with("text"))
_INSERT = insert(fingerprints)


@dataclass(frozen=True)
class Fingerprints:
    headline: int
    text: int
    """Of the whole body. Like the headline's, it is the same only within a site."""
    passages: tuple[int, ...]
    """The lowest hashes of the body's shingles: a bottom-k sketch."""

    @classmethod
    def of(cls, article: Article) -> Fingerprints:
        body = article.body
        return cls(
            _hash(f"headline {article.site} {article.title}"),
            _hash(f"text {article.site} {without_spaces(body)}"),
            _lowest_shingle_hashes(body),
        )

    def all(self) -> set[int]:
        return {self.headline, self.text, *self.passages}


def similar_ids(connection: Connection, prints: Fingerprints) -> set[int]:
    """The ids of the stored or dropped articles that may be the same as one with these fingerprints."""
    values = dict(zip_longest(_SLOTS, prints.passages))
    return set(connection.scalars(_CANDIDATES, values | {"headline": prints.headline, "text": prints.text}))


def add(connection: Connection, article_id: int, prints: Fingerprints) -> None:
    connection.execute(_INSERT, [{"fingerprint": each, "article_id": article_id} for each in prints.all()])


def remove(connection: Connection, article_id: int, *prints: Fingerprints) -> None:
    """The table has no index by article, so the rows are found by their values. One that is left over does no harm."""
    values = set().union(*(each.all() for each in prints))
    is_own = (fingerprints.c.article_id == article_id) & fingerprints.c.fingerprint.in_(values)
    connection.execute(delete(fingerprints).where(is_own))


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _lowest_shingle_hashes(body: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(np.sort(shingle_hashes(body))[:_PASSAGE_HASHES].tolist()))


def shingle_hashes(body: str) -> NDArray[np.int64]:
    """In the order of the text."""
    _, word_hashes = hashed_tokens(body)
    count = min(len(word_hashes), _MAX_HASHED_WORDS) - _SHINGLE_WORDS + 1
    if count < 1:
        return np.zeros(0, np.int64)
    hashes = np.zeros(count, np.int64)
    for offset in range(_SHINGLE_WORDS):
        # A polynomial hash, with a large odd factor that overflows and so spreads the bits.
        hashes = (hashes + word_hashes[offset : offset + count]) * 0x2545F4914F6CDD1D
    return hashes

"""Finds stored articles: a page of them by rank or by time, or all in the order in which they were stored."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select

from newsloom.errors import InputError
from newsloom.store.article_rows import article_of
from newsloom.store.articles import last_id
from newsloom.store.database import MAX_ID, Database
from newsloom.store.schema import articles
from newsloom.store.search import index
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query, matching
from newsloom.store.search.terms import ID_MASK, Place

_RANKS = (Place.HEADLINE, Place.PROMINENT, Place.TEXT)
_MARK = re.compile(r"([0-2n])-(\d{1,18})")
_MAX_AT_ONCE = 500
# Reading so many articles takes about as long as listing a common word's matches in a large store.
_MAX_READ_WITHOUT_INDEX = 1000
# A sample of this size gives the share that matches to within 6 points, 19 times in 20.
_MAX_COUNTED = 300
# Ids are scrambled by the golden ratio before sampling, since sites that take turns give them a rhythm.
_SCRAMBLE_FACTOR = 618_034
_SCRAMBLE_PRIME = 1_000_003

_WITH_IDS = select(articles).where(articles.c.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Count:
    matches: int
    is_exact: bool
    """Otherwise it is estimated from a sample."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    next: str | None
    """Where the next page begins, if there is one."""


class Finder:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(self, query: Query, limit: int, after: str | None = None, *, ranked: bool = True) -> Found:
        """First the articles with the words in their headline, then those with them in the opening or often, then
        the rest. Within each, and without words, the newest are first."""
        if limit < 1:
            raise InputError("the limit must be 1 or more, not {limit}", limit=limit)
        ranks = {str(rank.value): rank for rank in _RANKS} if ranked and query.wanted else {"n": None}
        mark = _MARK.fullmatch(after or "")
        if after and (mark is None or mark[1] not in ranks):
            raise InputError("this is not a 'next' value that the same search gave")
        hits: list[Hit] = []
        last = None
        with self._database.reading() as connection:
            for name, rank in ranks.items():
                if mark and name < mark[1]:
                    continue
                before = int(mark[2]) if mark and name == mark[1] else None
                for key, hit in _hits(connection, query, rank, before, limit + 1 - len(hits)):
                    if len(hits) == limit:
                        return Found(hits, last)
                    hits.append(hit)
                    last = f"{name}-{key}"
        return Found(hits, None)

    def count(self, query: Query) -> int:
        """How many articles match. Unless the index can tell, each that may match is read."""
        with self._database.reading() as connection:
            if index.decides(connection, query):
                return _count_keys(connection, query)
        return sum(1 for _ in self.stream(query))

    def has_at_most(self, query: Query, count: int) -> bool:
        """Whether the index names no more articles than this that may match. It stops counting there."""
        with self._database.reading() as connection:
            return connection.scalar(index.keys(connection, query).offset(count).limit(1)) is None

    def estimate(self, query: Query) -> Count:
        """As `count`, but of many articles that would have to be read, only a sample is."""
        with self._database.snapshot() as connection:
            candidates = _count_keys(connection, query)
            if index.decides(connection, query):
                return Count(candidates, is_exact=True)
            ids = _candidate_ids(connection, query)
            scrambled = ids.selected_columns[0] * _SCRAMBLE_FACTOR % _SCRAMBLE_PRIME
            sample = list(connection.scalars(ids.order_by(scrambled).limit(_MAX_COUNTED)))
            rows = connection.execute(_WITH_IDS, {"ids": sample}).mappings()
            matches = sum(1 for row in rows if query.matches(article_of(row)))
        if len(sample) == candidates:
            return Count(matches, is_exact=True)
        return Count(round(candidates * matches / len(sample)), is_exact=False)

    def stream(self, query: Query, after_id: int = 0, up_to_id: int = MAX_ID) -> Iterator[Hit]:
        """The matches with ids above `after_id` and up to `up_to_id`, by id."""
        return self.stream_each([query], after_id, up_to_id)

    def stream_each(self, queries: Sequence[Query], after_id: int = 0, up_to_id: int = MAX_ID) -> Iterator[Hit]:
        """As `stream`, with a hit for each query that an article matches. Each article is read only once.

        A short range is read without the index, so the cost of asking what is new does not grow with the store.
        """
        rows = select(articles).where(articles.c.id.between(after_id + 1, up_to_id)).order_by(articles.c.id)
        is_short = up_to_id - after_id <= _MAX_READ_WITHOUT_INDEX
        with self._database.reading() as connection:
            if len(queries) == 1 and queries[0].is_indexed and not is_short:
                rows = rows.where(articles.c.id.in_(_candidate_ids(connection, queries[0])))
            for row in connection.execute(rows.execution_options(yield_per=200)).mappings():
                article = article_of(row)
                for query in matching(queries, article):
                    yield Hit(row["id"], article, query)

    def one(self, article_id: int) -> Hit | None:
        if not 0 < article_id <= MAX_ID:
            return None
        hits = list(self.stream(Query(), article_id - 1, article_id))
        return hits[0] if hits else None

    def last_id(self) -> int:
        """No article with this id or a lower one is still to come, though several workers may be storing some."""
        with self._database.between_writes() as connection:
            return last_id(connection)


def _count_keys(connection: Connection, query: Query) -> int:
    return connection.scalar(select(func.count()).select_from(index.keys(connection, query).subquery())) or 0


def _candidate_ids(connection: Connection, query: Query) -> Select[Any]:
    keys = index.keys(connection, query).subquery()
    return select(keys.c[0].bitwise_and(ID_MASK))


def _hits(
    connection: Connection, query: Query, rank: Place | None, before: int | None, batch_size: int
) -> Iterator[tuple[int, Hit]]:
    batch_size = min(batch_size, _MAX_AT_ONCE)
    while True:
        keys = index.newest_keys(connection, query, rank, before, batch_size)
        if not keys:
            return
        rows = connection.execute(_WITH_IDS, {"ids": [key & ID_MASK for key in keys]}).mappings()
        by_id = {row["id"]: row for row in rows}
        for key in keys:
            article_id = key & ID_MASK
            if article_id not in by_id:
                continue
            article = article_of(by_id[article_id])
            if query.matches(article):
                yield key, Hit(article_id, article, query)
        if len(keys) < batch_size:
            return
        before = keys[-1]
        batch_size = min(4 * batch_size, _MAX_AT_ONCE)

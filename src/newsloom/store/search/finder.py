"""Finds stored stories: a page of them by rank or by time, or all in the order in which they were stored."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from newsloom.errors import InputError
from newsloom.store.article_rows import article_of
from newsloom.store.articles import last_id
from newsloom.store.database import Database
from newsloom.store.schema import articles
from newsloom.store.search import index
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query
from newsloom.store.search.terms import ID_MASK, Place

_RANKS = (Place.HEADLINE, Place.PROMINENT, Place.TEXT)
_MARK = re.compile(r"([0-2n])-(\d{1,18})")
_MAX_AT_ONCE = 500
# A sample of this size gives the share that matches to within 6 points, 19 times in 20.
_MAX_COUNTED = 300
# Ids are scrambled by the golden ratio before sampling, since sites that take turns give them a rhythm.
_SCRAMBLE_FACTOR = 618_034
_SCRAMBLE_PRIME = 1_000_003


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
        """First the stories with the words in their headline, then those with them in the opening or often, then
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
                before = int(mark[2]) if mark and name == mark[1] else None
                for key, hit in (
                    _hits(connection, query, rank, before, limit + 1) if not mark or name >= mark[1] else ()
                ):
                    if len(hits) == limit:
                        return Found(hits, last)
                    hits.append(hit)
                    last = f"{name}-{key}"
        return Found(hits, None)

    def count(self, query: Query) -> Count:
        """How many articles match. Where the index names many, only a sample of them is checked against the text."""
        with self._database.snapshot() as connection:
            keys = index.keys(connection, query, None).subquery()
            candidates = connection.scalar(select(func.count()).select_from(keys)) or 0
            if query == Query(sites=query.sites, period=query.period, language=query.language):
                return Count(candidates, is_exact=True)
            article_id = keys.c[0].bitwise_and(ID_MASK)
            ids = select(article_id)
            is_exact = candidates <= _MAX_COUNTED
            if not is_exact:
                ids = ids.order_by(article_id * _SCRAMBLE_FACTOR % _SCRAMBLE_PRIME).limit(_MAX_COUNTED)
            sample = list(connection.scalars(ids))
            rows = connection.execute(select(articles).where(articles.c.id.in_(sample))).mappings()
            matches = sum(1 for row in rows if query.matches(article_of(row)))
        if is_exact:
            return Count(matches, is_exact=True)
        return Count(round(candidates * matches / len(sample)), is_exact=False)

    def stream(self, query: Query, after_id: int = 0, up_to_id: int | None = None) -> Iterator[Hit]:
        with self._database.reading() as connection:
            rows = select(articles).where(
                articles.c.id.between(after_id + 1, ID_MASK >> 1 if up_to_id is None else up_to_id)
            )
            if query.originals:
                rows = rows.where(articles.c.near_duplicate_of.is_(None))
            if query != Query(originals=query.originals):
                keys = index.keys(connection, query, None).subquery()
                rows = rows.where(articles.c.id.in_(select(keys.c[0].bitwise_and(ID_MASK))))
            for row in connection.execute(rows.order_by(articles.c.id).execution_options(yield_per=200)).mappings():
                if query.matches(article := article_of(row)):
                    yield Hit(row["id"], article, query)

    def one(self, article_id: int) -> Hit | None:
        return (
            next(iter(list(self.stream(Query(), article_id - 1, article_id))), None) if 0 < article_id < 2**31 else None
        )

    def last_id(self) -> int:
        """No story with this id or a lower one is still to come, though several workers may be storing some."""
        with self._database.between_writes() as connection:
            return last_id(connection)


def _hits(
    connection: Connection, query: Query, rank: Place | None, before: int | None, most: int
) -> Iterator[tuple[int, Hit]]:
    most = min(most, _MAX_AT_ONCE)
    while True:
        found = index.keys(connection, query, rank, before)
        keys = list(connection.scalars(found.order_by(found.selected_columns[0].desc()).limit(most)))
        rows = connection.execute(select(articles).where(articles.c.id.in_([key & ID_MASK for key in keys]))).mappings()
        by_id = {row["id"]: row for row in rows}
        for key in keys:
            if (row := by_id.get(key & ID_MASK)) and query.matches(article := article_of(row)):
                yield key, Hit(key & ID_MASK, article, query)
        if len(keys) < most:
            return
        before, most = keys[-1], min(4 * most, _MAX_AT_ONCE)

"""Finds stored stories: a page of them by rank or by time, or all in the order in which they were stored."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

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

    def stream(self, query: Query, after_id: int = 0, up_to_id: int | None = None) -> Iterator[Hit]:
        with self._database.reading() as connection:
            rows = select(articles).where(
                articles.c.id.between(after_id + 1, ID_MASK >> 1 if up_to_id is None else up_to_id)
            )
            if query != Query():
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

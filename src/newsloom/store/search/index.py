"""The search index: a set of terms for each article, under a key that orders the articles by time."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Connection, Select

from newsloom.records import Article
from newsloom.store.search.expressions import expression_of, is_exact
from newsloom.store.search.postgres_index import PostgresIndex
from newsloom.store.search.query import Query
from newsloom.store.search.sqlite_index import SqliteIndex
from newsloom.store.search.terms import OVERSIZED, Place, article_key, article_terms, time_key

# Keys fit in 63 bits, and no page is read as from outside these years.
_FIRST_DAY = date(1800, 1, 1)
_LAST_DAY = date(3000, 1, 1)


def add(connection: Connection, articles: Iterable[tuple[int, Article]]) -> None:
    rows = sorted((article_key(article, article_id), article_terms(article)) for article_id, article in articles)
    if rows:
        _index_at(connection).add(rows)


def remove(connection: Connection, article_id: int, article: Article) -> None:
    _index_at(connection).remove(article_key(article, article_id), article_terms(article))


def clear(connection: Connection) -> None:
    _index_at(connection).clear()


def keys(connection: Connection, query: Query) -> Select[Any]:
    """The keys of the articles that may match, in no order."""
    index = _index_at(connection)
    return index.keys(expression_of(query, None, index.syntax), _key_range(query))


def newest_keys(connection: Connection, query: Query, rank: Place | None, before: int | None, count: int) -> list[int]:
    """The highest keys of the articles that may match. `rank` keeps to those that have the words just there."""
    index = _index_at(connection)
    within = _key_range(query)
    if before is not None:
        within = range(within.start, min(before, within.stop))
    return index.newest_keys(expression_of(query, rank, index.syntax), within, count)


def decides(connection: Connection, query: Query) -> bool:
    """Whether each of the query's `keys` is sure to match, so that no text need be read."""
    if not is_exact(query):
        return False
    return not query.wanted or not _index_at(connection).newest_keys(OVERSIZED, _key_range(query), 1)


def _index_at(connection: Connection) -> SqliteIndex | PostgresIndex:
    if connection.dialect.name == "sqlite":
        return SqliteIndex(connection)
    return PostgresIndex(connection)


def _key_range(query: Query) -> range:
    first = min(max(query.period.since or _FIRST_DAY, _FIRST_DAY), _LAST_DAY)
    last = min(max(query.period.until or _LAST_DAY, _FIRST_DAY), _LAST_DAY)
    return range(time_key(datetime.combine(first, time())), time_key(datetime.combine(last + timedelta(1), time())))

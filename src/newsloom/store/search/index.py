"""The search index: a set of terms for each story, in FTS5 on SQLite and behind a GIN index on PostgreSQL."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import orjson
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, cast, column, select, table, text
from sqlalchemy.types import UserDefinedType

from newsloom.records import Article
from newsloom.store.search.query import Phrase, Query
from newsloom.store.search.terms import Place, article_key, article_terms, fact, terms_of, time_key

TABLE = "search"
_SQLITE = table(TABLE, column("rowid", BigInteger), column(TABLE))
_POSTGRES = table(TABLE, column("key", BigInteger), column("terms"))
_ADD = {
    "sqlite": text("INSERT INTO search (rowid, terms) VALUES (:key, :terms)"),
    "postgresql": text("INSERT INTO search (key, terms) VALUES (:key, CAST(:terms AS tsvector))"),
}
_REMOVE = {
    "sqlite": text("INSERT INTO search (search, rowid, terms) VALUES ('delete', :key, :terms)"),
    "postgresql": text("DELETE FROM search WHERE key = :key"),
}
_CLEAR = {"sqlite": text("INSERT INTO search (search) VALUES ('delete-all')"), "postgresql": text("DELETE FROM search")}
_SPELLING = {"sqlite": (" AND ", " OR ", " NOT "), "postgresql": (" & ", " | ", " & !")}
_MAX_TERMS = 16
"""Of one phrase. More would narrow nothing further, and the text is checked anyway."""


def add(connection: Connection, stories: Iterable[tuple[int, Article]]) -> None:
    if rows := [_row(*story) for story in stories]:
        connection.execute(_ADD[connection.dialect.name], sorted(rows, key=lambda row: row["key"]))


def remove(connection: Connection, article_id: int, article: Article) -> None:
    connection.execute(_REMOVE[connection.dialect.name], _row(article_id, article))


def clear(connection: Connection) -> None:
    connection.execute(_CLEAR[connection.dialect.name])


def _row(article_id: int, article: Article) -> dict[str, Any]:
    digits = orjson.dumps(article_terms(article), option=orjson.OPT_SERIALIZE_NUMPY)  # far faster than `str` on each
    return {"key": article_key(article, article_id), "terms": digits[1:-1].decode().replace(",", " ")}


def keys(connection: Connection, query: Query, rank: Place | None, before: int | None = None) -> Select[Any]:
    """The keys of the stories that may match, in no order. `rank` keeps to those that have the words just there."""
    expression = _expression(query, rank, *_SPELLING[connection.dialect.name])
    key: ColumnElement[int]
    if connection.dialect.name == "sqlite":
        found = select(key := _SQLITE.c.rowid).where(_SQLITE.c[TABLE].op("MATCH")(expression or str(fact("story"))))
    elif expression:
        # The sum hides the key's own index. Given the choice, the planner would walk it and unpack every story's terms.
        key = (_POSTGRES.c.key + 0).label("key")
        found = select(key).where(_POSTGRES.c.terms.op("@@")(cast(expression, _TsQuery())))
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
    else:
        found = select(key := _POSTGRES.c.key)
    first, end = _day_key(query.period.since or date.min, 0), _day_key(query.period.until or date.max, 1)
    return found.where(key >= first, key < (end if before is None else min(before, end)))


def _day_key(day: date, days_later: int) -> int:
    """Keys fit in 63 bits, and no page is read as from outside these years."""
    return time_key(datetime.combine(min(max(day, date(1800, 1, 1)), date(3000, 1, 1)) + timedelta(days_later), time()))


class _TsQuery(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "tsquery"


def _expression(query: Query, rank: Place | None, both: str, either: str, without: str) -> str:
    def every(parts: Sequence[object]) -> str:
        return f"({both.join(map(str, parts))})"

    def phrase(each: Phrase, place: Place) -> str:
        return every(terms_of(each.text, place)[:_MAX_TERMS])

    def words(place: Place) -> str:
        return every([f"({either.join(phrase(each, place) for each in group)})" for group in query.wanted])

    facts = (("site", query.site), ("language", query.language))
    names = ((query.author, Place.AUTHOR), (query.source, Place.SOURCE))
    wanted = [
        *([words(Place.TEXT if rank is None else rank)] if query.wanted else []),
        *(fact(name, value) for name, value in facts if value),
        *(phrase(name, place) for name, place in names if name),
        *([fact("dated")] if query.is_dated else []),
    ]
    # Unwanted words are left to the check of the text: here, a hash that two words share would hide a story.
    if not wanted:
        return ""
    return every(wanted) + (without + words(Place(rank - 1)) if rank else "")

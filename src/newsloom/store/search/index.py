"""The search index: a set of terms for each story, in FTS5 on SQLite and behind a GIN index on PostgreSQL."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, cast, column, select, table, text
from sqlalchemy.types import UserDefinedType

from newsloom.records import Article
from newsloom.store.search.query import Phrase, Query
from newsloom.store.search.terms import (
    OVERSIZED,
    Place,
    article_key,
    article_terms,
    fact,
    pair_terms,
    time_key,
    word_term,
)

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
# Of one phrase. More would narrow nothing further, and the text is checked anyway.
_MAX_WORDS = 8


class _Syntax(NamedTuple):
    """How a database spells a search."""

    both: str
    either: str
    without: str
    prefix: str

    def all_of(self, parts: Iterable[str]) -> str:
        return f"({self.both.join(parts)})"

    def any_of(self, parts: Iterable[str]) -> str:
        return f"({self.either.join(parts)})"


_SYNTAX = {"sqlite": _Syntax(" AND ", " OR ", " NOT ", "*"), "postgresql": _Syntax(" & ", " | ", " & !", ":*")}


def add(connection: Connection, stories: Iterable[tuple[int, Article]]) -> None:
    if rows := [_row(*story) for story in stories]:
        connection.execute(_ADD[connection.dialect.name], sorted(rows, key=lambda row: row["key"]))


def remove(connection: Connection, article_id: int, article: Article) -> None:
    connection.execute(_REMOVE[connection.dialect.name], _row(article_id, article))


def clear(connection: Connection) -> None:
    connection.execute(_CLEAR[connection.dialect.name])


def _row(article_id: int, article: Article) -> dict[str, Any]:
    return {"key": article_key(article, article_id), "terms": article_terms(article)}


def keys(connection: Connection, query: Query, rank: Place | None, before: int | None = None) -> Select[Any]:
    """The keys of the stories that may match, in no order. `rank` keeps to those that have the words just there."""
    expression = _expression(query, rank, _SYNTAX[connection.dialect.name])
    key: ColumnElement[int]
    if connection.dialect.name == "sqlite":
        found = select(key := _SQLITE.c.rowid).where(_SQLITE.c[TABLE].op("MATCH")(expression or fact("article")))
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


def _expression(query: Query, rank: Place | None, syntax: _Syntax) -> str:
    """Unwanted words are left to the check of the text: here, a hash that two pairs share would hide an article."""
    wanted = []
    if rank in (Place.HEADLINE, Place.PROMINENT):
        wanted.append(_words(query, rank, syntax))
    elif query.wanted:
        wanted.append(syntax.any_of([_words(query, Place.TEXT, syntax), OVERSIZED]))
    for name, place in ((query.author, Place.AUTHOR), (query.source, Place.SOURCE)):
        if name:
            terms = [word_term(word, place) for word in name.words[:_MAX_WORDS]]
            wanted.append(syntax.any_of([syntax.all_of(terms), OVERSIZED]))
    if query.sites:
        wanted.append(syntax.any_of(fact("site", site) for site in query.sites))
    if query.language:
        wanted.append(fact("language", query.language))
    if query.is_dated:
        wanted.append(fact("dated"))
    if not wanted:
        return ""
    if rank in (Place.PROMINENT, Place.TEXT):
        return syntax.all_of(wanted) + syntax.without + _words(query, Place(rank - 1), syntax)
    return syntax.all_of(wanted)


def _words(query: Query, place: Place, syntax: _Syntax) -> str:
    return syntax.all_of(syntax.any_of(_phrase(each, place, syntax) for each in group) for group in query.wanted)


def _phrase(phrase: Phrase, place: Place, syntax: _Syntax) -> str:
    if phrase.in_title:
        place = Place.HEADLINE
    if phrase.forms:
        return syntax.any_of(word_term(form, place) for form in phrase.forms)
    words = phrase.words
    terms = []
    if phrase.is_prefix:
        terms.append(word_term(words[-1], place) + syntax.prefix)
        words = words[:-1]
    words = words[:_MAX_WORDS]
    return syntax.all_of([*terms, *(word_term(word, place) for word in words), *pair_terms(words, place)])

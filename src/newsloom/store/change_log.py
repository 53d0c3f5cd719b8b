"""The log of changes. Whatever changes a row of the articles table notes that here, in the same transaction."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nlargest
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, case, func, insert, select

from newsloom import clock
from newsloom.errors import InputError
from newsloom.records import Article
from newsloom.records.changes import Cause, Change, ChangeKind
from newsloom.store.article_rows import article_of, row_from_json
from newsloom.store.database import Database
from newsloom.store.schema import articles, changes, dropped_articles, revisions

# A batch is read whole, so that a slow reader holds no transaction open.
_CHANGES_AT_ONCE = 200

_INSERT = insert(changes)
_LAST_ID = select(func.coalesce(func.max(changes.c.id), 0))
_LATER = changes.alias("later")
_IS_LAST = ~select(_LATER).where(_LATER.c.article_id == changes.c.article_id, _LATER.c.id > changes.c.id).exists()
_WITH_ARTICLES = (
    select(
        changes.c.id.label("cursor"),
        *changes.c["article_id", "cause", "at"],
        case((articles.c.removed_at.is_not(None), _IS_LAST)).label("is_last_of_removed"),
        dropped_articles.c.article.label("dropped"),
        articles,
    )
    .outerjoin_from(changes, articles, articles.c.id == changes.c.article_id)
    .outerjoin(dropped_articles, dropped_articles.c.id == changes.c.article_id)
)


def note(connection: Connection, article_id: int, cause: Cause) -> None:
    connection.execute(_INSERT, {"article_id": article_id, "cause": cause.value, "at": clock.now()})


class ChangeLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def end(self, after: int = 0) -> int:
        """A cursor up to which no change is still to come, though PostgreSQL's writers commit ids out of order."""
        if after < 0:
            raise InputError("a cursor is 0 or more, not {cursor}", cursor=after)
        with self._database.reading() as connection:
            last_id: int = connection.execute(_LAST_ID).scalar_one()
        if last_id < after:
            raise InputError("the cursor {cursor} is ahead of this database, so it belongs to another", cursor=after)
        if last_id > after:
            # Whoever took a lower id is writing now, or has finished.
            with self._database.between_writes():
                pass
        return last_id

    def between(self, after: int, end: int) -> Iterator[Change]:
        """In order. An article that has left the store by now is given only as removed."""
        batch = _WITH_ARTICLES.where(changes.c.id <= end).order_by(changes.c.id).limit(_CHANGES_AT_ONCE)
        while after < end and (rows := self._read(batch.where(changes.c.id > after))):
            for row in rows:
                change = _change_of(row)
                if row["id"] is not None or change.change is ChangeKind.REMOVED:
                    yield change
            after = rows[-1]["cursor"]

    def latest(
        self, causes: list[Cause], limit: int, site: str | None = None, before: int | None = None
    ) -> list[Change]:
        """The newest first, of articles that are still stored."""
        query = _WITH_ARTICLES.where(articles.c.id.is_not(None)).order_by(changes.c.id.desc()).limit(limit)
        if site:
            query = query.where(articles.c.site == site)
        if before is not None:
            query = query.where(changes.c.id < before)
        # The index has each cause's changes in order. Asked for together, all of them would be read and sorted.
        rows = [row for cause in causes for row in self._read(query.where(changes.c.cause == cause))]
        return [_change_of(row, as_noted=True) for row in nlargest(limit, rows, key=lambda row: row["cursor"])]

    def versions_around(self, edit: Change) -> tuple[Article, Article]:
        """The article before and after its site edited it. Each edit has left one revision."""
        is_later_edit = (changes.c.article_id == edit.id) & (changes.c.id > edit.cursor)
        is_later_edit &= changes.c.cause == Cause.EDITED
        earlier = select(revisions.c.article).where(revisions.c.article_id == edit.id, ~revisions.c.is_notice)
        with self._database.snapshot() as connection:
            later_edits = connection.execute(select(func.count()).where(is_later_edit)).scalar_one()
            wanted = earlier.order_by(revisions.c.id.desc()).offset(max(later_edits - 1, 0)).limit(2)
            versions = [article_of(row_from_json(row)) for row in connection.scalars(wanted)]
        if not versions:  # it was dropped a moment ago
            return edit.article, edit.article
        if later_edits == 0:
            return versions[0], edit.article
        return versions[-1], versions[0]

    def _read(self, query: Select[Any]) -> list[RowMapping]:
        with self._database.reading() as connection:
            return list(connection.execute(query).mappings())


def _change_of(row: RowMapping, *, as_noted: bool = False) -> Change:
    cause = Cause(row["cause"])
    # An article that its site took down may be read again or restored afterwards, or be older than the log.
    if row["is_last_of_removed"] and not as_noted:
        cause = Cause.TAKEN_DOWN
    if row["id"] is not None:
        article = article_of(row)
    elif row["dropped"]:
        article = article_of(row_from_json(row["dropped"]))
    else:
        article = Article(id=row["article_id"])
    return Change(row["cursor"], cause, row["at"], article)

"""Writes single rows of the articles table, and keeps the indexes and the log of changes in step with them."""

from __future__ import annotations

from dataclasses import replace

from sqlalchemy import Connection, RowMapping, bindparam, func, insert, select, update

from newsloom.records import Article
from newsloom.records.changes import Cause
from newsloom.store import change_log, indexing
from newsloom.store.article_rows import article_of, row_of
from newsloom.store.fingerprints import Fingerprints
from newsloom.store.reprints import groups
from newsloom.store.schema import articles, dropped_articles

_INDEXED_FIELDS = ("title", "body", "authors", "source", "site", "language", "published")
_GROUPING_FIELDS = ("title", "body", "source", "published", "url", "site_name")

_LAST_IDS = select(*(select(func.max(table.c.id)).scalar_subquery() for table in (articles, dropped_articles)))
_INSERT = insert(articles).returning(articles.c.id)
_BY_ID = select(articles).where(articles.c.id == bindparam("id"))


def add(connection: Connection, article: Article, prints: Fingerprints) -> Article:
    """Gives the article as it is stored, with its id."""
    row = row_of(article)
    if connection.dialect.name == "sqlite":
        # SQLite would give a dropped article's id again.
        row["id"] = last_id(connection) + 1
    row["id"] = connection.execute(_INSERT, row).scalar_one()
    stored = replace(article_of(row | {"blocks": ()}), blocks=article.blocks)  # these come back as they are
    indexing.add(connection, row["id"], stored, prints)
    change_log.note(connection, row["id"], Cause.COLLECTED)
    return stored


def rewrite(connection: Connection, article_id: int, article: Article, cause: Cause) -> None:
    """Replaces an article's content. What the store itself knows of it stays.

    A reading that differs only in what read it is not written: it is no correction, and whoever replays the log must
    still end up with what the store has.
    """
    groups.lock(connection)
    old = article_of(row_at(connection, article_id))
    row = row_of(replace(article, near_duplicate_of=old.near_duplicate_of, removed_at=old.removed_at))
    new = article_of(row | {"id": article_id})
    if replace(new, evidence=old.evidence, read_by=old.read_by) == old:
        return
    connection.execute(update(articles).where(articles.c.id == article_id), row)
    change_log.note(connection, article_id, cause)

    # The search index orders an undated article by when it was fetched.
    has_moved = not old.published and old.fetched_at != new.fetched_at
    if has_moved or any(getattr(old, name) != getattr(new, name) for name in _INDEXED_FIELDS):
        indexing.replace(connection, article_id, old, new)
    if any(getattr(old, name) != getattr(new, name) for name in _GROUPING_FIELDS):
        groups.relink(connection, article_id, new)


def last_id(connection: Connection) -> int:
    """Of all articles so far, dropped ones too."""
    return max(each or 0 for each in connection.execute(_LAST_IDS).one())


def row_at(connection: Connection, article_id: int) -> RowMapping:
    return connection.execute(_BY_ID, {"id": article_id}).mappings().one()

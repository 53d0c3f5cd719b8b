"""Keeps the fingerprints and the search index, which are made from the articles and can be made again."""

from __future__ import annotations

from collections.abc import Iterator

from sqlalchemy import Connection, delete, insert, select

from newsloom.records import Article
from newsloom.store import fingerprints, schema
from newsloom.store.article_rows import article_of, row_from_json
from newsloom.store.database import Database
from newsloom.store.fingerprints import Fingerprints
from newsloom.store.reprints import groups
from newsloom.store.search import index

INDEX_VERSION = 4
"""Raise this when fingerprints, search terms or the rules for reprints change. An older store is then indexed anew."""

TABLES = (schema.fingerprints, schema.index_version)

_ARTICLES_AT_ONCE = 500


def add(connection: Connection, article_id: int, article: Article, prints: Fingerprints | None = None) -> None:
    fingerprints.add(connection, article_id, prints or Fingerprints.of(article))
    index.add(connection, [(article_id, article)])


def replace(connection: Connection, article_id: int, old: Article, new: Article) -> None:
    prints = Fingerprints.of(new)
    fingerprints.remove(connection, article_id, Fingerprints.of(old), prints)
    index.remove(connection, article_id, old)
    add(connection, article_id, new, prints)


def bring_up_to_date(database: Database) -> None:
    """Indexes the store anew if another release made its indexes."""
    with database.reading() as connection:
        version = _stored_version(connection)
    if version == INDEX_VERSION:
        return
    if version is None:
        # The migration that encrypts cookies leaves no version. Tying this to it means that a kill cannot skip it.
        database.erase_deleted_data(schema.watched)
    with database.writing("migrations") as connection:
        if _stored_version(connection) != INDEX_VERSION:
            rebuild(connection)
            for batch in _all_articles(connection):
                for article_id, article in batch:
                    groups.relink(connection, article_id, article, is_logged=False)


def rebuild(connection: Connection) -> None:
    for table in TABLES:
        connection.execute(delete(table))
    index.clear(connection)
    for batch in _all_articles(connection):
        index.add(connection, batch)
        for article_id, article in batch:
            fingerprints.add(connection, article_id, Fingerprints.of(article))
    for dropped in connection.execute(select(schema.dropped_articles)).all():
        if dropped.article:
            fingerprints.add(connection, dropped.id, Fingerprints.of(article_of(row_from_json(dropped.article))))
    connection.execute(insert(schema.index_version), {"version": INDEX_VERSION})


def _stored_version(connection: Connection) -> int | None:
    version: int | None = connection.scalar(select(schema.index_version.c.version))
    return version


def _all_articles(connection: Connection) -> Iterator[list[tuple[int, Article]]]:
    articles = schema.articles
    query = select(articles).order_by(articles.c.id).limit(_ARTICLES_AT_ONCE)
    last_id = 0
    while rows := connection.execute(query.where(articles.c.id > last_id)).mappings().all():
        yield [(row["id"], article_of(row)) for row in rows]
        last_id = rows[-1]["id"]

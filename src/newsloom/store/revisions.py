"""What became of stored articles on their sites: corrections, removals, and the texts that they had before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import insert, select, update

from newsloom.records import Article
from newsloom.records.changes import Cause
from newsloom.store import articles, change_log, documents, schema
from newsloom.store.adding import aliases_of
from newsloom.store.article_rows import article_of, row_from_json, row_of, row_to_json
from newsloom.store.database import Database
from newsloom.store.pages import Pages, find_row
from newsloom.store.schema import revisions
from newsloom.store.url_records import Document, UrlRecord


@dataclass(frozen=True)
class Revision:
    article: Article
    is_notice: bool
    """True for a notice or other text that the site showed in the article's place, and False for an earlier text."""


class Revisions:
    """A user may drop an article while a crawl looks at it, so each change first checks that it is still stored."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database = database
        self._pages = pages

    def of(self, article_id: int | None) -> list[Revision]:
        """The oldest first."""
        query = select(revisions).where(revisions.c.article_id == article_id).order_by(revisions.c.id)
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return [Revision(article_of(row_from_json(row.article)), row.is_notice) for row in rows]

    def correct(self, record: UrlRecord, article: Article, kept: Sequence[Document]) -> None:
        """Replaces an article that its site has changed, and keeps the earlier text."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            if page and page.article_id:
                earlier = row_to_json(articles.row_at(connection, page.article_id))
                connection.execute(insert(revisions), {"article_id": page.article_id, "article": earlier})
                articles.rewrite(connection, page.article_id, article, Cause.EDITED)
                documents.save(connection, page.id, kept)
                # A corrected headline often moves the article to a new URL, by which users will then ask for it.
                aliases = aliases_of(replace(record, article_id=page.article_id), kept)
                if aliases:
                    self._pages.write(connection, aliases)

    def add_notice(self, record: UrlRecord, notice: Article) -> None:
        """Keeps a notice that stands in the article's place, unless it is kept already."""
        if any(each.is_notice and each.article.body == notice.body for each in self.of(record.article_id)):
            return
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            if page and page.article_id:
                row = {"article_id": page.article_id, "article": row_of(notice), "is_notice": True}
                connection.execute(insert(revisions), row)

    def set_removed(self, record: UrlRecord, removed_at: datetime | None) -> None:
        """Marks the article as removed by its site or, with None, as back again."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            if page and page.article_id:
                is_it = schema.articles.c.id == page.article_id
                connection.execute(update(schema.articles).where(is_it).values(removed_at=removed_at))
                change_log.note(connection, page.article_id, Cause.TAKEN_DOWN if removed_at else Cause.RETURNED)

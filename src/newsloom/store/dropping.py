"""Takes articles out of the collection and puts them back exactly. Only a purge erases one."""

from __future__ import annotations

from typing import Any

from sqlalchemy import Connection, Text, cast, delete, insert, select, union_all, update

from newsloom import clock
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.records.changes import Cause
from newsloom.store import articles, change_log, fingerprints, schema, sites
from newsloom.store.article_rows import article_of, row_from_json, row_to_json
from newsloom.store.database import Database
from newsloom.store.duplicates import text_key
from newsloom.store.fingerprints import Fingerprints
from newsloom.store.pages import find_row
from newsloom.store.reprints import groups
from newsloom.store.schema import documents, dropped_articles, misfits, pages, revisions
from newsloom.store.search import index
from newsloom.store.url_records import HOLDS_ARTICLE, NamedBy, State, UrlRecord


class DroppedArticles:
    """Each method takes the record of any URL of the article."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, key: str) -> Article | None:
        """The article that was stored at this URL until it was dropped, if it was not erased."""
        dropped_id = select(pages.c.dropped_id).where(pages.c.key == key).scalar_subquery()
        with self._database.reading() as connection:
            saved = connection.scalar(select(dropped_articles.c.article).where(dropped_articles.c.id == dropped_id))
        return article_of(row_from_json(saved)) if saved else None

    def drop(self, record: UrlRecord) -> None:
        """For a user who says that a stored article is not news."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            if page and page.article_id:
                set_aside(connection, page.article_id, Message(Reason.DROPPED_BY_USER), named_by=NamedBy.REVIEW)

    def restore(self, record: UrlRecord) -> Article | None:
        """Puts the article back with its id, revisions and URLs. None if no dropped article is kept for this URL."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            dropped = _dropped_row(connection, page and page.dropped_id)
            if dropped is None or dropped.article is None:
                return None
            row = row_from_json(dropped.article)
            article = article_of(row)
            groups.lock(connection)
            connection.execute(insert(schema.articles), row)
            for revision in dropped.revisions:
                connection.execute(insert(revisions), revision | {"article_id": dropped.id})
            connection.execute(delete(dropped_articles).where(dropped_articles.c.id == dropped.id))
            index.add(connection, [(dropped.id, article)])
            sites.change_count(connection, row["site"], +1)
            change_log.note(connection, dropped.id, Cause.RESTORED)
            _link_urls_again(connection, dropped, article)
            groups.relink(connection, dropped.id, article)
            return article_of(articles.row_at(connection, dropped.id))

    def purge(self, record: UrlRecord) -> list[str]:
        """Erases a stored or dropped page, and gives the files of its pictures that no other article uses."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            assert page is not None  # a URL's record is never deleted
            if page.article_id:
                set_aside(connection, page.article_id, Message(Reason.PURGED_BY_USER))
            dropped = _dropped_row(connection, page.article_id or page.dropped_id)
            is_own = pages.c.id == page.id
            files: set[str] = set()
            if dropped:
                is_own = pages.c.dropped_id == dropped.id
                files = _erase_text(connection, dropped)
            own_ids = select(pages.c.id).where(is_own)
            own_urls = select(documents.c.url).where(documents.c.page_id.in_(own_ids))
            connection.execute(delete(misfits).where(misfits.c.url.in_(own_urls)))
            connection.execute(delete(documents).where(documents.c.page_id.in_(own_ids)))
            purged = {"reason": Message(Reason.PURGED_BY_USER), "named_by": NamedBy.REVIEW, "due_at": None}
            connection.execute(update(pages).where(is_own).values(state=State.DROPPED, digest=None, **purged))
            return [file for file in sorted(files) if not _is_file_in_use(connection, file)]

    def withdraw_wall(self, record: UrlRecord) -> None:
        """Takes back a wall that was stored as an article. Its HTML stays, and its URLs are free to be stored anew."""
        with self._database.writing(record.site) as connection:
            page = find_row(connection, record.key)
            if page is None or page.article_id is None:
                return
            wall = Message(Reason.SAME_PAGE_AT_MANY_URLS)
            set_aside(connection, page.article_id, wall)
            _erase_text(connection, _dropped_row(connection, page.article_id))
            # With its key, the wall would count as a dropped text when it next stands before an article.
            connection.execute(
                update(dropped_articles).where(dropped_articles.c.id == page.article_id).values(text_key=None)
            )
            now = clock.now()
            failed = {"state": State.FAILED, "reason": wall, "due_at": now, "failing_since": now, "attempts": 1}
            connection.execute(
                update(pages).where(pages.c.dropped_id == page.article_id).values(dropped_id=None, **failed)
            )


def set_aside(connection: Connection, article_id: int, reason: Message, **url_values: Any) -> None:
    """Moves an article and its revisions to the dropped ones. Its fingerprints stay, so that it is known again."""
    groups.lock(connection)
    row = articles.row_at(connection, article_id)
    article = article_of(row)
    is_revision = revisions.c.article_id == article_id
    earlier = connection.execute(
        select(*revisions.c["article", "is_notice"]).where(is_revision).order_by(revisions.c.id)
    )
    is_holder = (pages.c.article_id == article_id) & pages.c.state.in_(HOLDS_ARTICLE)
    dropped = {
        "id": article_id,
        "page_id": connection.scalar(select(pages.c.id).where(is_holder)),
        "text_key": text_key(article),
        "article": row_to_json(row),
        "revisions": [row_to_json(each) for each in earlier.mappings()],
    }
    connection.execute(insert(dropped_articles), dropped)
    connection.execute(update(pages).where(is_holder).values(state=State.DROPPED, reason=reason, **url_values))
    unlinked = {"article_id": None, "dropped_id": article_id, "due_at": None}
    connection.execute(update(pages).where(pages.c.article_id == article_id).values(unlinked))
    connection.execute(delete(revisions).where(is_revision))
    connection.execute(delete(schema.articles).where(schema.articles.c.id == article_id))
    index.remove(connection, article_id, article)
    sites.change_count(connection, row["site"], -1)
    change_log.note(connection, article_id, Cause.DROPPED)
    groups.leave(connection, article_id)


def _dropped_row(connection: Connection, dropped_id: int | None) -> Any:
    return connection.execute(select(dropped_articles).where(dropped_articles.c.id == dropped_id)).first()


def _link_urls_again(connection: Connection, dropped: Any, article: Article) -> None:
    is_own = pages.c.dropped_id == dropped.id
    # Copies that were met while the article was dropped are its duplicates now.
    copies = update(pages).where(is_own, pages.c.state == State.DROPPED)
    connection.execute(copies.values(state=State.DUPLICATE, reason=Message(Reason.SAME_TEXT)))
    holder: dict[str, Any] = {"state": State.STORED, "reason": None, "named_by": NamedBy.REVIEW}
    if article.incomplete:
        holder |= {"state": State.INCOMPLETE, "reason": Message(Reason.PAGE_MISSING)}
    if article.incomplete or article.removed_at:
        holder["due_at"] = clock.now()
    connection.execute(update(pages).where(pages.c.id == dropped.page_id).values(holder))
    connection.execute(update(pages).where(is_own).values(article_id=dropped.id, dropped_id=None))


def _erase_text(connection: Connection, dropped: Any) -> set[str]:
    """Leaves only the id and a hash of the text. Gives the files of the erased pictures."""
    if dropped.article is None:
        return set()
    rows = [dropped.article, *(revision["article"] for revision in dropped.revisions)]
    versions = [article_of(row_from_json(row)) for row in rows]
    fingerprints.remove(connection, dropped.id, Fingerprints.of(versions[0]))
    connection.execute(
        update(dropped_articles).where(dropped_articles.c.id == dropped.id).values(article=None, revisions=None)
    )
    return {image.file for version in versions for image in version.images if image.file}


def _is_file_in_use(connection: Connection, file: str) -> bool:
    """A file is named by a hash of its content, so articles with the same picture share it."""
    name = file.replace("\\", "/").rpartition("/")[2]
    columns = (schema.articles.c.blocks, revisions.c.article, dropped_articles.c.article, dropped_articles.c.revisions)
    users = (select(column.table.c.id).where(cast(column, Text).contains(name)) for column in columns)
    return connection.execute(union_all(*users).limit(1)).first() is not None

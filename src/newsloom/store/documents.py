"""The documents table: the HTML of each article, and of each page that may be one."""

from __future__ import annotations

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select

from newsloom.store.schema import documents, pages
from newsloom.store.url_records import HOLDS_ARTICLE, Document, State

_DELETE = delete(documents).where(documents.c.page_id == bindparam("page"))
_INSERT = insert(documents)
_IN_ORDER = select(documents).join(pages).order_by(documents.c.page_id, documents.c.position)
_OF_URL = _IN_ORDER.where(pages.c.key == bindparam("key"))


def save(connection: Connection, page_id: int, kept: Sequence[Document]) -> None:
    """Replaces the documents of a URL."""
    connection.execute(_DELETE, {"page": page_id})
    rows = [{"page_id": page_id, "position": position, **each.to_row()} for position, each in enumerate(kept)]
    connection.execute(_INSERT, rows)


def of_url(connection: Connection, key: str) -> list[Document]:
    return list(map(Document.from_row, connection.execute(_OF_URL, {"key": key})))


def of_article(connection: Connection, article_id: int | None) -> list[Document]:
    """The pages that a stored or dropped article was read from."""
    if article_id is None:
        return []
    is_stored = (pages.c.article_id == article_id) & pages.c.state.in_(HOLDS_ARTICLE)
    is_dropped = (pages.c.dropped_id == article_id) & (pages.c.state == State.DROPPED)
    return _select(connection, is_stored) or _select(connection, is_dropped)


def _select(connection: Connection, condition: ColumnElement[bool]) -> list[Document]:
    return list(map(Document.from_row, connection.execute(_IN_ORDER.where(condition))))

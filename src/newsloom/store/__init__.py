"""The store: stories, their HTML, and what became of every address. All SQL is in this package."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Select, bindparam, case, delete, func, insert, select
from sqlalchemy.dialects.sqlite import insert as upsert

from newsloom.addresses import key_of
from newsloom.records import Article
from newsloom.store import articles, schema
from newsloom.store.database import Database
from newsloom.store.entries import Document, Entry, NamedBy, Role, State, in_utc
from newsloom.store.schema import documents, pages, sites
from newsloom.store.templates import Templates

_ENTRY_FIELDS = [field.name for field in fields(Entry)]
_UPSERT = upsert(pages)
_UPSERT = _UPSERT.on_conflict_do_update(
    index_elements=[pages.c.key],
    set_={name: _UPSERT.excluded[name] for name in [*_ENTRY_FIELDS[1:], "article_id"]},
    # Whatever another run, or another address, says of it: an address that holds a story goes on holding it.
    where=pages.c.article_id.is_(None)
    | (_UPSERT.excluded.state == State.STORED.value)
    | (_UPSERT.excluded.state == State.INCOMPLETE.value),
)
_PAGE = select(pages.c.id, pages.c.state, pages.c.article_id).where(pages.c.key == bindparam("key"))
_STORIES = (
    select(schema.articles, *(pages.c[name].label(f"page_{name}") for name in _ENTRY_FIELDS))
    .join_from(schema.articles, pages)
    .where(pages.c.state.in_([State.STORED.value, State.INCOMPLETE.value]))
)


class Store:
    def __init__(self, db: str | Path, *, create: bool = False) -> None:
        self._database = Database(db, create=create)
        self.templates = Templates(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def articles(self, site: str | None = None) -> Iterator[Article]:
        with self._database.reading() as connection:
            yield from articles.read(connection, site)

    def count_articles(self, site: str) -> int:
        with self._database.reading() as connection:
            return connection.execute(select(func.count()).where(schema.articles.c.site == site)).scalar_one()

    def entries(
        self, *, site: str | None = None, state: State | None = None, key: str | None = None
    ) -> Iterator[Entry]:
        wanted = [pages.c[name] == value for name, value in (("site", site), ("state", state), ("key", key)) if value]
        with self._database.reading() as connection:
            query = select(*(pages.c[name] for name in _ENTRY_FIELDS)).where(*wanted).order_by(pages.c.id)
            yield from map(_entry_of, connection.execute(query).mappings())

    def documents(self, key: str) -> list[Document]:
        """The HTML that was kept of a story or a dropped page."""
        query = select(documents).join(pages).where(pages.c.key == key).order_by(documents.c.position)
        with self._database.reading() as connection:
            return list(map(Document.from_row, connection.execute(query)))

    def story(self, key: str) -> tuple[Entry, Article] | None:
        """The story that this address holds or is a variant of, with its own entry."""
        held = select(pages.c.article_id).where(pages.c.key == key).scalar_subquery()
        return next(iter(self._stories(_STORIES.where(pages.c.article_id == held))), None)

    def recent_stories(
        self, site: str, most: int, first: tuple[datetime, datetime] | None = None
    ) -> list[tuple[Entry, Article]]:
        """The newest first, or before them those that were fetched in the span `first`."""
        order = [case((schema.articles.c.fetched_at.between(*first), 0), else_=1)] if first else []
        newest = [*order, schema.articles.c.published.desc().nulls_last(), schema.articles.c.id.desc()]
        ids = select(schema.articles.c.id).where(schema.articles.c.site == site).order_by(*newest).limit(most)
        return self._stories(_STORIES.where(pages.c.article_id.in_(ids)).order_by(*newest))

    def _stories(self, query: Select[Any]) -> list[tuple[Entry, Article]]:
        with self._database.reading() as connection:
            rows = connection.execute(query).mappings().all()
        entries = (_entry_of({name: row[f"page_{name}"] for name in _ENTRY_FIELDS}) for row in rows)
        return list(zip(entries, map(articles.article_of, rows), strict=True))

    def read_again(self, key: str, article: Article) -> None:
        """Replaces a story with a better reading of the same pages."""
        with self._database.writing() as connection:
            articles.rewrite(connection, connection.execute(_PAGE, {"key": key}).one().article_id, article)

    def record(self, entries: Sequence[Entry], kept: Sequence[Document] = ()) -> None:
        """Writes the entries in one transaction. `kept` is the HTML of the first."""
        if entries:
            with self._database.writing() as connection:
                connection.execute(_UPSERT, [_row_of(entry) for entry in entries])
                if kept and (page := connection.execute(_PAGE, {"key": entries[0].key}).one()).article_id is None:
                    _keep(connection, page.id, kept)

    def add_story(self, entry: Entry, article: Article, kept: Sequence[Document]) -> tuple[Entry, Article | None]:
        """Stores the story and marks its addresses, in one transaction. The article is None unless it is new."""
        state = State.INCOMPLETE if article.incomplete else State.STORED
        entry = replace(entry, state=state, reason="a page of the story is missing" if article.incomplete else None)
        with self._database.writing() as connection:
            page = connection.execute(_PAGE, {"key": entry.key}).first()
            if page and page.article_id:
                article_id, new = page.article_id, None
                had = connection.execute(select(func.count()).where(documents.c.page_id == page.id)).scalar_one()
                if page.state != State.INCOMPLETE or len(kept) < had:
                    return replace(entry, state=State(page.state)), None
                articles.rewrite(connection, article_id, article)
            else:
                article_id, new = articles.add(connection, article)
                if new is None:
                    entry = replace(entry, state=State.DUPLICATE, reason="the story is stored under another address")
            others = {key_of(each.url): each.url for each in kept}
            alias = replace(entry, state=State.DUPLICATE, reason="it is a page or an address of a stored story")
            aliases = [replace(alias, key=key, url=url) for key, url in others.items() if key != entry.key]
            connection.execute(_UPSERT, [_row_of(each, article_id) for each in [entry, *aliases]])
            if entry.state is not State.DUPLICATE:
                _keep(connection, connection.execute(_PAGE, {"key": entry.key}).one().id, kept)
        return entry, new

    def is_rendered(self, site: str) -> bool:
        with self._database.reading() as connection:
            return bool(connection.scalar(select(sites.c.rendered).where(sites.c.site == site)))

    def mark_rendered(self, site: str) -> None:
        row = upsert(sites).values(site=site, rendered=True)
        with self._database.writing() as connection:
            connection.execute(row.on_conflict_do_update(index_elements=[sites.c.site], set_={"rendered": True}))


def _keep(connection: Connection, page_id: int, kept: Sequence[Document]) -> None:
    rows = [{"page_id": page_id, "position": position, **each.to_row()} for position, each in enumerate(kept)]
    connection.execute(delete(documents).where(documents.c.page_id == page_id))
    connection.execute(insert(documents), rows)


def _row_of(entry: Entry, article_id: int | None = None) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in _ENTRY_FIELDS} | {"article_id": article_id}


def _entry_of(row: Any) -> Entry:
    checked_at = row["checked_at"] and in_utc(row["checked_at"])
    typed = {"role": Role(row["role"]), "named_by": NamedBy(row["named_by"]), "state": State(row["state"])}
    return Entry(**{**row, **typed, "checked_at": checked_at})

"""The store: stories, their HTML, and what became of every address. All SQL is in this package."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Executable, Select, bindparam, case, func, select, update

from newsloom.records import Article
from newsloom.store import articles, schema
from newsloom.store.archives import Archives
from newsloom.store.database import Database
from newsloom.store.overview import Overview
from newsloom.store.pages import ENTRY_FIELDS, HELD, PAGE, Pages, entry_of, keep
from newsloom.store.schema import documents, sites
from newsloom.store.search.finder import Finder
from newsloom.store.search.query import Query
from newsloom.store.templates import Templates
from newsloom.store.url_records import Document, State, UrlRecord
from newsloom.store.watched import WatchList
from newsloom.urls import url_key

_ARTICLE, _PAGE = schema.articles.c, schema.pages.c
_ARTICLES = (
    select(schema.articles, *(_PAGE[name].label(f"page_{name}") for name in ENTRY_FIELDS))
    .join_from(schema.articles, schema.pages)
    .where(_PAGE.state.in_(HELD))
)
_ARTICLE_AT = _ARTICLES.where(
    _PAGE.article_id == select(_PAGE.article_id).where(_PAGE.key == bindparam("key")).scalar_subquery()
)


class Store:
    def __init__(self, db: str | Path, *, create: bool = False) -> None:
        self.database = database = Database(db, create=create)
        self.pages, self.templates = Pages(database), Templates(database)
        self.watched, self.archives = WatchList(database), Archives(database)
        self.finder, self.overview = Finder(database), Overview(database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def articles(self, site: str | None = None) -> Iterator[Article]:
        return (hit.article for hit in self.finder.stream(Query(site=site)))

    def count_articles(self, site: str) -> int:
        with self.database.reading() as connection:
            return connection.scalar(select(sites.c.stories).where(sites.c.site == site)) or 0

    def article_urls(self, site: str | None) -> Iterator[str]:
        """In batches, so that the caller may write between them."""
        query, last = select(_ARTICLE.id, _ARTICLE.url).where(*([_ARTICLE.site == site] if site else [])), 0
        while True:
            with self.database.reading() as connection:
                rows = connection.execute(query.where(_ARTICLE.id > last).order_by(_ARTICLE.id).limit(2000)).all()
            if not rows:
                return
            yield from (row.url for row in rows)
            last = rows[-1].id

    def publication_times(self, site: str, most: int) -> list[str]:
        """The newest first."""
        query = select(_ARTICLE.published).where(_ARTICLE.site == site, _ARTICLE.published.is_not(None))
        with self.database.reading() as connection:
            return list(connection.scalars(query.order_by(_ARTICLE.published.desc()).limit(most)))

    def story(self, key: str) -> tuple[UrlRecord, Article] | None:
        """The story that this address holds or is a variant of, with its own entry."""
        return next(iter(self._articles_of(_ARTICLE_AT, key=key)), None)

    def recent_articles(
        self, site: str, most: int, first: tuple[datetime, datetime] | None = None
    ) -> list[tuple[UrlRecord, Article]]:
        """The newest first, or before them those that were fetched in the span `first`."""
        order = [case((_ARTICLE.fetched_at.between(*first), 0), else_=1)] if first else []
        newest = [*order, _ARTICLE.published.desc().nulls_last(), _ARTICLE.id.desc()]
        ids = select(_ARTICLE.id).where(_ARTICLE.site == site).order_by(*newest).limit(most)
        return self._articles_of(_ARTICLES.where(_PAGE.article_id.in_(ids)).order_by(*newest))

    def earlier_texts(self, key: str) -> list[Article]:
        """The story at this address as it was before each correction, the oldest first."""
        article_id = self.pages.article_id_at(key)
        with self.database.reading() as connection:
            return articles.earlier(connection, article_id)

    def add_article(
        self, entry: UrlRecord, article: Article, kept: Sequence[Document]
    ) -> tuple[UrlRecord, Article | None]:
        """Stores the story and marks its addresses, in one transaction. The article is None unless it is new."""
        state = State.INCOMPLETE if article.incomplete else State.STORED
        entry = replace(entry, state=state, reason="a page of the story is missing" if article.incomplete else None)
        with self.database.writing(entry.site) as connection:
            page = connection.execute(PAGE, {"key": entry.key}).first()
            if page and page.article_id:
                article_id, new = page.article_id, None
                had = connection.execute(select(func.count()).where(documents.c.page_id == page.id)).scalar_one()
                if page.state != State.INCOMPLETE or len(kept) < had:
                    return replace(entry, state=State(page.state)), None
                articles.rewrite(connection, article_id, article)
            else:
                article_id, new = articles.add(connection, article)
                if new is None:
                    reason = "the story is stored under another address"
                    entry = replace(entry, state=State.DUPLICATE, reason=reason, due_at=None)
                else:
                    connection.execute(self._count_article, {"site": article.site, "rendered": False, "stories": 1})
            others = {url_key(each.url): each.url for each in kept}
            alias = replace(entry, state=State.DUPLICATE, reason="it is a page or an address of a stored story")
            aliases = [replace(alias, key=key, url=url, due_at=None) for key, url in others.items() if key != entry.key]
            self.pages.write(connection, [entry, *aliases], article_id)
            if entry.state is not State.DUPLICATE:
                keep(connection, connection.execute(PAGE, {"key": entry.key}).one().id, kept)
        return entry, new

    def read_again(self, entry: UrlRecord, article: Article) -> None:
        """Replaces a story with a better reading of the same pages."""
        with self.database.writing(entry.site) as connection:
            articles.rewrite(connection, connection.execute(PAGE, {"key": entry.key}).one().article_id, article)

    def correct(self, entry: UrlRecord, article: Article, kept: Sequence[Document]) -> None:
        """Replaces a story that its site has changed, and keeps the earlier text."""
        with self.database.writing(entry.site) as connection:
            page = connection.execute(PAGE, {"key": entry.key}).one()
            articles.keep_as_earlier(connection, page.article_id)
            articles.rewrite(connection, page.article_id, article)
            keep(connection, page.id, kept)

    def drop_article(self, entry: UrlRecord) -> None:
        """Leaves the story's entry as given, with its HTML, from which it can be restored."""
        with self.database.writing(entry.site) as connection:
            if (article_id := connection.execute(PAGE, {"key": entry.key}).one().article_id) is not None:
                connection.execute(update(schema.pages).where(_PAGE.article_id == article_id).values(article_id=None))
                site = articles.remove(connection, article_id)
                connection.execute(update(sites).where(sites.c.site == site).values(stories=sites.c.stories - 1))
                self.pages.write(connection, [entry])

    def is_rendered(self, site: str) -> bool:
        with self.database.reading() as connection:
            return bool(connection.scalar(select(sites.c.rendered).where(sites.c.site == site)))

    def mark_rendered(self, site: str) -> None:
        row = self.database.upsert(sites).values(site=site, rendered=True)
        with self.database.writing(site) as connection:
            connection.execute(row.on_conflict_do_update(index_elements=[sites.c.site], set_={"rendered": True}))

    @cached_property
    def _count_article(self) -> Executable:
        more = {"stories": sites.c.stories + 1}
        return self.database.upsert(sites).on_conflict_do_update(index_elements=[sites.c.site], set_=more)

    def _articles_of(self, query: Select[Any], **values: object) -> list[tuple[UrlRecord, Article]]:
        with self.database.reading() as connection:
            rows = connection.execute(query, values).mappings().all()
        entries = (entry_of({name: row[f"page_{name}"] for name in ENTRY_FIELDS}) for row in rows)
        return list(zip(entries, map(articles.article_of, rows), strict=True))

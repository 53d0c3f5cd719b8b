"""The store: articles, their HTML, and what became of every URL. All SQL is in this package."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, Self, TypeVar

from sqlalchemy import Column, Connection, Row, Select, bindparam, case, func, select

from newsloom.records import Article, BlockKind
from newsloom.records.changes import Cause
from newsloom.store import articles, indexing, pages, schema
from newsloom.store.adding import Added, FetchedArticle, add_article
from newsloom.store.alerts import Alerts
from newsloom.store.archives import Archives
from newsloom.store.article_rows import article_of, texts_of
from newsloom.store.change_log import ChangeLog
from newsloom.store.database import MAX_CONNECTIONS, Database
from newsloom.store.dropping import DroppedArticles
from newsloom.store.gaps import Gaps
from newsloom.store.grouped_writes import write_first
from newsloom.store.listed_hosts import ListedHosts
from newsloom.store.migrations import migrate
from newsloom.store.overview import Overview
from newsloom.store.reprints.groups import Reprints
from newsloom.store.revisions import Revisions
from newsloom.store.search.finder import Finder
from newsloom.store.search.query import Query
from newsloom.store.sites import Sites
from newsloom.store.templates import Templates
from newsloom.store.url_records import HOLDS_ARTICLE, Document, UrlRecord
from newsloom.store.watched import WatchList
from newsloom.store.workers import Workers

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ARTICLE = schema.articles.c
_PAGE = schema.pages.c
_WITH_RECORDS = (
    select(*(column.label(f"page_{column.key}") for column in pages.COLUMNS), schema.articles)
    .join_from(schema.articles, schema.pages)
    .where(_PAGE.state.in_(HOLDS_ARTICLE))
)
_AT_KEY = _WITH_RECORDS.where(
    _PAGE.article_id == select(_PAGE.article_id).where(_PAGE.key == bindparam("key")).scalar_subquery()
)
_WITH_ID = _WITH_RECORDS.where(_PAGE.article_id == bindparam("id"))
_ROWS_AT_ONCE = 100


class StoredArticle(NamedTuple):
    record: UrlRecord
    article: Article


class Store:
    """Its methods block. Asynchronous code runs them through `call`."""

    def __init__(self, db: str | Path, *, create: bool = False) -> None:
        self.database = database = Database(db, create=create)
        self.pages = pages.Pages(database)
        self.sites = Sites(database)
        self.revisions = Revisions(database, self.pages)
        self.changes = ChangeLog(database)
        self.reprints = Reprints(database)
        self.alerts = Alerts(database)
        self.dropped = DroppedArticles(database)
        self.templates = Templates(database)
        self.watched = WatchList(database)
        self.workers = Workers(database)
        self.gaps = Gaps(database)
        self.listed_hosts = ListedHosts(database)
        self.archives = Archives(database)
        self.finder = Finder(database)
        self.overview = Overview(database)
        # The event loop's own few threads also look up host names, which must go on while the database is locked.
        self._threads = ThreadPoolExecutor(MAX_CONNECTIONS, thread_name_prefix="store")

        def bring_up_to_date() -> None:
            migrate(database, create=create)
            indexing.bring_up_to_date(database)

        try:
            database.upgrade(bring_up_to_date)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown()
        self.database.close()

    async def call(
        self, function: Callable[Parameters, Result], *arguments: Parameters.args, **keywords: Parameters.kwargs
    ) -> Result:
        """Runs a function that uses the store in a thread, so that a slow or locked database stalls only its caller."""
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, partial(function, *arguments, **keywords)
        )

    def articles(self, site: str | None = None) -> Iterator[Article]:
        """In the order in which they were stored."""
        return (hit.article for hit in self.finder.stream(Query(sites=(site,) if site else ())))

    def count_articles(self, site: str) -> int:
        return self.sites.get(site).article_count

    def stored_articles(self, site: str | None) -> Iterator[StoredArticle]:
        """Each is read only when its turn comes, so the caller may write between them, and take its time."""
        for (article_id,) in self._scan(site):
            yield from self._with_records(_WITH_ID, id=article_id)

    def stored_articles_if(self, site: str, test: Callable[[str | None, list[str]], bool]) -> Iterator[StoredArticle]:
        """As `stored_articles`, for those whose `read_by` and blocks' texts pass the test. The others cost far less."""
        for article_id, read_by, blocks in self._scan(site, _ARTICLE.read_by, _ARTICLE.blocks):
            if test(read_by, texts_of(blocks)):
                yield from self._with_records(_WITH_ID, id=article_id)

    def publication_times(self, site: str, limit: int) -> list[str]:
        """The newest first."""
        query = select(_ARTICLE.published).where(_ARTICLE.site == site, _ARTICLE.published.is_not(None))
        with self.database.reading() as connection:
            return list(connection.scalars(query.order_by(_ARTICLE.published.desc()).limit(limit)))

    def article_at(self, key: str) -> StoredArticle | None:
        """The article that this URL holds or is a variant of, with the record of its own URL."""
        return next(iter(self._with_records(_AT_KEY, key=key)), None)

    def recent_articles(
        self, site: str, limit: int, preferred: tuple[datetime, datetime] | None = None
    ) -> list[StoredArticle]:
        """The newest first, and before all others those that were fetched in the `preferred` span."""
        order: list[Any] = [_ARTICLE.published.desc().nulls_last(), _ARTICLE.id.desc()]
        if preferred:
            order.insert(0, case((_ARTICLE.fetched_at.between(*preferred), 0), else_=1))
        ids = select(_ARTICLE.id).where(_ARTICLE.site == site).order_by(*order).limit(limit)
        return self._with_records(_WITH_RECORDS.where(_PAGE.article_id.in_(ids)).order_by(*order))

    def last_stored(self, site: str, limit: int) -> list[StoredArticle]:
        """The one that was stored last is the first."""
        ids = select(_ARTICLE.id).where(_ARTICLE.site == site).order_by(_ARTICLE.id.desc()).limit(limit)
        return self._with_records(_WITH_RECORDS.where(_PAGE.article_id.in_(ids)).order_by(_ARTICLE.id.desc()))

    def last_paragraphs(self, site: str, limit: int) -> list[tuple[str | None, list[str]]]:
        """The headline and the paragraphs of each of `last_stored`, in a fraction of its time."""
        query = select(_ARTICLE.title, _ARTICLE.blocks).where(_ARTICLE.site == site)
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(_ARTICLE.id.desc()).limit(limit))
            return [(title, texts_of(blocks, BlockKind.PARAGRAPH)) for title, blocks in rows]

    def articles_near(self, stored: StoredArticle, limit: int) -> list[StoredArticle]:
        """The site's other articles that were stored nearest before and after this one."""
        distance = func.abs(_ARTICLE.id - stored.article.id)
        ids = (
            select(_ARTICLE.id).where(_ARTICLE.site == stored.record.site, distance > 0).order_by(distance).limit(limit)
        )
        return self._with_records(_WITH_RECORDS.where(_PAGE.article_id.in_(ids)).order_by(distance))

    def add_article(self, record: UrlRecord, article: Article, kept: Sequence[Document]) -> Added:
        """Stores the article, its HTML and the marks on its URLs in one transaction."""
        return self.add_first_articles([FetchedArticle(record, article, kept)])[0]

    def add_first_articles(self, fetched: Sequence[FetchedArticle]) -> list[Added]:
        """Stores the first of one site's articles, and as many more as fit into its transaction."""
        return write_first(self.database, fetched[0].record.site, fetched, self._add)

    def replace_reading(self, record: UrlRecord, article: Article) -> None:
        """Replaces an article with a better reading of the same pages, unless newer pages have come meanwhile."""
        self.replace_readings([StoredArticle(record, article)])

    def replace_readings(self, readings: Sequence[StoredArticle]) -> None:
        """As `replace_reading`, for several articles of one site."""
        while readings:
            written = write_first(self.database, readings[0].record.site, readings, _replace_reading)
            readings = readings[len(written) :]

    def _add(self, connection: Connection, fetched: FetchedArticle) -> Added:
        record, article, kept = fetched
        added = add_article(connection, self.pages, record, article, kept)
        self.sites.note_article(connection, record.site, article.fetched_at, is_new=added.article is not None)
        return added

    def _scan(self, site: str | None, *columns: Column[Any]) -> Iterator[Row[*tuple[Any, ...]]]:
        """Each article's id and these columns, in order. No transaction is open while the caller has a row."""
        query = select(_ARTICLE.id, *columns).order_by(_ARTICLE.id).limit(_ROWS_AT_ONCE)
        if site:
            query = query.where(_ARTICLE.site == site)
        last_id = 0
        while True:
            with self.database.reading() as connection:
                rows = connection.execute(query.where(_ARTICLE.id > last_id)).all()
            if not rows:
                return
            yield from rows
            last_id = rows[-1].id

    def _with_records(self, query: Select[Any], **values: object) -> list[StoredArticle]:
        with self.database.reading() as connection:
            rows = connection.execute(query, values).all()
        return [StoredArticle(pages.record_of(row[: len(pages.COLUMNS)]), article_of(row._mapping)) for row in rows]


def _replace_reading(connection: Connection, reading: StoredArticle) -> None:
    page = pages.find_row(connection, reading.record.key)
    if page is None or page.article_id is None:
        return
    if articles.row_at(connection, page.article_id)["fetched_at"] > reading.article.fetched_at:
        return
    articles.rewrite(connection, page.article_id, reading.article, Cause.REREAD)

"""A user's word on what is news: dropping, restoring and purging."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from newsloom.errors import InputError
from newsloom.extraction.classify import accept_as_news
from newsloom.extraction.merge import merge
from newsloom.maintenance.feed_times import with_feed_time
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.walls import why_walled
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.url_records import HOLDS_ARTICLE, Document, NamedBy, State, UrlRecord
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import url_key
from newsloom.urls.keys import loose_key


def find_record(store: Store, url: str) -> UrlRecord | None:
    """A URL that was copied from a browser may have a parameter that the site's own links lack."""
    return store.pages.get(url_key(url)) or store.pages.get(loose_key(url))


def drop(store: Store, url: str) -> None:
    """Takes an article out of the collection. No crawl stores its text again, unless it is restored."""
    record = find_record(store, url)
    if record is None or record.article_id is None:
        raise InputError("{url} is not a stored story", url=url)
    store.dropped.drop(record)


def purge(store: Store, url: str) -> None:
    """Erases a stored or dropped page, with its earlier texts, its HTML and its saved pictures."""
    record = find_record(store, url)
    if record is None or record.state not in (*HOLDS_ARTICLE, State.DUPLICATE, State.DROPPED):
        raise InputError("{url} is neither a stored story nor a dropped page", url=url)
    for file in store.dropped.purge(record):
        Path(file).unlink(missing_ok=True)


def restore(store: Store, url: str, models: Models, *, force: bool = False) -> Article:
    """Puts a dropped article back as it was, or stores a page that a crawl dropped as news after all.

    `force` also stores a page that was taken for a wall or for a duplicate.
    """
    record = find_record(store, url)
    if record and (restored := store.dropped.restore(record)):
        return restored
    kept = store.pages.documents(record.key) if record else []
    if record is None or not kept or record.state in HOLDS_ARTICLE:
        raise InputError(
            "{url} is not among the dropped pages that can be restored; 'newsloom dropped' lists them", url=url
        )
    pages = _read(store, record, kept, models)
    doubt = why_walled(record.url, pages[0]) if record.state is State.DROPPED else record.reason
    if not force and (doubt or record.state is not State.DROPPED):
        raise InputError(
            "{url} was not dropped for what it holds: {cause}; 'newsloom retry' asks for it again, and "
            "'restore --force' stores the page as it is",
            url=url,
            cause=doubt or Message(Reason.NOT_FETCHED_YET),
        )
    article = accept_as_news(merge([page.article for page in pages], incomplete=pages[-1].article.incomplete))
    article = with_feed_time(article, record.feed_time)
    due_at = record.checked_at if article.incomplete else None
    record = replace(record, named_by=NamedBy.REVIEW, day=article.day or record.day, due_at=due_at, failing_since=None)
    return store.add_article(record, article, kept).article or article


def dropped_articles(store: Store, site: str | None, models: Models) -> Iterator[Article]:
    """What each dropped page holds."""
    for record in store.pages.all(site=site, state=State.DROPPED):
        kept = store.pages.documents(record.key)[:1]
        if record.has_reason(Reason.DROPPED_BY_USER) and (article := store.dropped.find(record.key)):
            yield article
        elif kept:
            yield _read(store, record, kept, models)[0].article


def _read(store: Store, record: UrlRecord, kept: list[Document], models: Models) -> list[FetchedPage]:
    verifier = TemplateVerifier(store.templates.live_template(record.site))
    return [FetchedPage(document, models, verifier) for document in kept]

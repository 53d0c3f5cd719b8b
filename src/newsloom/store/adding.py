"""Stores a fetched article, unless it is one that the store has or that a user dropped."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.records.changes import Cause
from newsloom.store import articles, documents
from newsloom.store.dropping import set_aside
from newsloom.store.duplicates import Matches, find_matches
from newsloom.store.fingerprints import Fingerprints
from newsloom.store.pages import Pages, find_row
from newsloom.store.reprints import groups
from newsloom.store.url_records import HOLDS_ARTICLE, Document, NamedBy, State, UrlRecord
from newsloom.text.similarity import containment
from newsloom.urls import url_key

# The pages that were stored must still be there, less a line such as "Continued on the next page".
_MIN_KEPT_SHARE = 0.8


class FetchedArticle(NamedTuple):
    record: UrlRecord
    article: Article
    kept: Sequence[Document]
    """Its pages, as they were fetched."""


class Added(NamedTuple):
    record: UrlRecord
    """What became of the URL."""
    article: Article | None
    """The article as it was stored, if it is new."""


def add_article(
    connection: Connection, pages: Pages, record: UrlRecord, article: Article, kept: Sequence[Document]
) -> Added:
    """The HTML is kept whatever the outcome, so that a user can overrule it."""
    record = _as_holder(record, article)
    page = find_row(connection, record.key)
    if page and page.dropped_id:
        return Added(replace(record, state=State.DROPPED, reason=Message(Reason.DROPPED_BY_USER), due_at=None), None)
    if page and page.state in HOLDS_ARTICLE:
        return Added(_complete(connection, pages, page, record, article, kept), None)

    prints = Fingerprints.of(article)
    groups.lock_passages(connection, prints)
    matches = _find_by_url(connection, record, kept[0]) or find_matches(connection, article, kept, prints)
    if record.named_by is NamedBy.REVIEW:
        matches = Matches(reprint_ids=matches.reprint_ids)
    stored = None
    dropped_id = None
    if matches.same_id:
        record = replace(record, state=State.DUPLICATE, reason=Message(Reason.SAME_TEXT), article_id=matches.same_id)
    elif matches.full_article_url:
        reason = Message(Reason.TEASER_OF_ARTICLE, url=matches.full_article_url)
        record = replace(record, state=State.DROPPED, reason=reason)
    elif matches.dropped_id:
        dropped_id = matches.dropped_id
        record = replace(record, state=State.DROPPED, reason=Message(Reason.SAME_AS_DROPPED))
    else:
        for teaser_id in matches.teaser_ids:
            set_aside(connection, teaser_id, Message(Reason.TEASER_OF_ARTICLE, url=article.url))
        stored = articles.add(connection, replace(article, near_duplicate_of=None), prints)
        assert stored.id is not None  # the store has just given it
        if original_url := groups.join(connection, stored.id, matches.reprint_ids):
            stored = replace(stored, near_duplicate_of=original_url)
        record = replace(record, article_id=stored.id)
    # A duplicate whose text is in doubt may be a wall, and keeps its time for another look.
    if stored is None and not (record.state is State.DUPLICATE and record.digest):
        record = replace(record, due_at=None)
    _write_urls(connection, pages, record, kept, dropped_id)
    return Added(record, stored)


def _as_holder(record: UrlRecord, article: Article) -> UrlRecord:
    if article.incomplete:
        return replace(record, state=State.INCOMPLETE, reason=Message(Reason.PAGE_MISSING), article_id=None)
    return replace(record, state=State.STORED, reason=None, article_id=None)


def _find_by_url(connection: Connection, record: UrlRecord, first_page: Document) -> Matches | None:
    """A URL that redirects to an article's own URL, or is a later page of it, is that very page."""
    key = url_key(first_page.url)
    page = find_row(connection, key) if key != record.key else None
    if page and page.state in HOLDS_ARTICLE:
        return Matches(same_id=page.article_id)
    if page and page.dropped_id:
        return Matches(dropped_id=page.dropped_id)
    return None


def _complete(
    connection: Connection, pages: Pages, page: Any, record: UrlRecord, article: Article, kept: Sequence[Document]
) -> UrlRecord:
    """For a URL that holds an article already. Only an incomplete one is replaced, and never by less."""
    record = replace(record, article_id=page.article_id)
    if page.state is State.STORED:
        return replace(record, state=State.STORED, reason=None)
    page_count = len(documents.of_url(connection, record.key))
    has_got_further = len(kept) > page_count or (len(kept) == page_count and not article.incomplete)
    stored_body = articles.row_at(connection, page.article_id)["body"]
    if has_got_further and containment(stored_body, article.body) >= _MIN_KEPT_SHARE:
        articles.rewrite(connection, page.article_id, article, Cause.COMPLETED)
        _write_urls(connection, pages, record, kept)
        return record
    record = replace(record, state=State.INCOMPLETE, reason=Message(Reason.PAGE_MISSING))
    pages.write(connection, [record])
    return record


def _write_urls(
    connection: Connection, pages: Pages, record: UrlRecord, kept: Sequence[Document], dropped_id: int | None = None
) -> None:
    """Marks the URL that was asked for, and those of the article's pages."""
    aliases = aliases_of(record, kept) if record.article_id else []
    pages.write(connection, [record, *aliases], dropped_id)
    page = find_row(connection, record.key)
    assert page is not None  # it was just written
    documents.save(connection, page.id, kept)


def aliases_of(record: UrlRecord, kept: Sequence[Document]) -> list[UrlRecord]:
    """Records for the other URLs of an article's pages: those of its later pages, and where a redirect ended."""
    urls = {url_key(document.url): document.url for document in kept}
    urls.pop(record.key, None)
    reason = Message(Reason.PART_OF_ARTICLE)
    return [
        replace(record, key=key, url=url, state=State.DUPLICATE, reason=reason, due_at=None, digest=None)
        for key, url in urls.items()
    ]

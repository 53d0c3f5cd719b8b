"""Looks at a recent article again, for a correction or a removal by its site. Its text is never replaced by less."""

from __future__ import annotations

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from enum import Enum, auto

from newsloom import clock
from newsloom.errors import FetchError, InputError, MissingExtraError, RejectedDataError, StoreError
from newsloom.extraction.classify import is_likely_article
from newsloom.extraction.merge import merge
from newsloom.maintenance.changes import TextComparison, has_same_content
from newsloom.maintenance.feed_times import feed_time_of, with_feed_time
from newsloom.messages import Message
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.reader import Reader
from newsloom.reader.validators import conditions_of, with_validators
from newsloom.reader.walls import wall_digest, why_redirected, why_walled
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.url_records import Document, NamedBy, UrlRecord
from newsloom.urls import site_of

log = logging.getLogger(__name__)

# Most corrections come within hours, and nearly all within a day.
_FIRST_RECHECK = timedelta(hours=6)
_SECOND_RECHECK = timedelta(hours=24)
_RECENT = timedelta(days=3)
# An article that cannot be read, or was removed, is asked for daily for a month. A removed one then weekly.
_MIN_WAIT = timedelta(hours=1)
_MAX_WAIT = timedelta(days=1)
_PATIENCE = timedelta(days=30)
_WAIT_FOR_RETURN = timedelta(weeks=1)


class Finding(Enum):
    UNCHANGED = auto()
    """Also where the page now shows a teaser or another article, which is not taken."""
    CORRECTED = auto()
    REMOVED = auto()
    STILL_REMOVED = auto()
    UNREADABLE = auto()


def with_first_recheck(record: UrlRecord) -> UrlRecord:
    """Schedules the URL of an article that is being stored. An archive's articles no longer change."""
    now = record.checked_at or clock.now()
    if record.day:
        is_recent = now.date() - record.day <= _RECENT
    else:
        is_recent = record.page_number == 1 and record.named_by is not NamedBy.SITEMAP
    return replace(record, quiet_since=now, due_at=now + _FIRST_RECHECK if is_recent else None)


async def recheck(reader: Reader, store: Store, record: UrlRecord) -> Finding:
    """Fetches a stored article, records what has become of it, and sets its next time."""
    found = await store.call(store.article_at, record.key)
    if found is None:
        return Finding.UNCHANGED
    check = _Recheck(reader, store, found.record, found.article)
    finding = await check.run()
    await store.call(store.pages.reschedule, [_with_next_recheck(check.record, finding, found.article)])
    return finding


class _Recheck:
    def __init__(self, reader: Reader, store: Store, record: UrlRecord, stored: Article) -> None:
        self._reader = reader
        self._store = store
        self._stored = stored
        self.record = replace(record, checked_at=clock.now(), reason=None)

    async def run(self) -> Finding:
        try:
            return await self._fetch()
        except (FetchError, InputError, MissingExtraError, RejectedDataError) as error:
            if isinstance(error, FetchError) and error.is_gone:
                return await self._mark_removed(error.message)
            reason = error.message
        except StoreError:
            raise
        except Exception as error:  # a fault of ours on one odd page must not cost the rest of the site
            log.debug("checking %s", self.record.url, exc_info=True)
            reason = Message(Reason.INTERNAL_ERROR, error=type(error).__name__)
        self.record = replace(self.record, reason=reason)
        return Finding.UNREADABLE

    async def _fetch(self) -> Finding:
        is_short_link = site_of(self.record.url) != self.record.site
        site = None if is_short_link else self.record.site
        response = await self._reader.client.get(self.record.url, site=site, conditions=conditions_of(self.record))
        if response.is_unchanged:
            return Finding.UNCHANGED
        fetched = await self._reader.open(response)
        if wall := why_walled(self.record.url, fetched):
            raise FetchError(wall)
        finding = await self._compare(fetched)
        if finding in (Finding.UNCHANGED, Finding.CORRECTED):
            self.record = with_validators(self.record, fetched.response)
        return finding

    async def _compare(self, fetched: FetchedPage) -> Finding:
        stored = self._stored
        feed_time = feed_time_of(stored)
        if has_same_content(with_feed_time(fetched.article, feed_time), stored):
            return await self._mark_present(Finding.UNCHANGED)
        whole = await self._reader.whole_article(fetched)
        if whole.article.incomplete:
            raise FetchError(Reason.PAGE_MISSING)
        fresh = _with_steady_time(with_feed_time(whole.article, feed_time), stored, fetched)
        comparison = await self._store.call(TextComparison, stored, fresh)

        # An undated page that was stored on a list's word, and now has a dated article in its place, was a wall.
        was_wall = self.record.digest is not None and not stored.published and fresh.published is not None
        if comparison.is_correction or (was_wall and is_likely_article(fetched.article)):
            return await self._mark_present(await self._store.call(self._correct, fresh, whole.documents, fetched))
        if not comparison.is_notice:
            # The site may really have struck the ending or rewritten the text, so what it shows now is kept too.
            if fresh.body and fresh.body != stored.body and not fresh.paywalled and is_likely_article(fetched.article):
                await self._store.call(self._store.revisions.add_notice, self.record, fresh)
            if comparison.shows_article:
                return await self._mark_present(Finding.UNCHANGED)
            return self._as_before()
        if redirect := why_redirected(stored.url or self.record.url, fetched):
            raise FetchError(redirect)
        await self._store.call(self._store.revisions.add_notice, self.record, fresh)
        return await self._mark_removed(Message(Reason.REPLACED_BY_NOTICE))

    def _correct(self, fresh: Article, documents: tuple[Document, ...], fetched: FetchedPage) -> Finding:
        if has_same_content(fresh, self._stored):
            return Finding.UNCHANGED
        # A template that went live meanwhile reads the same page otherwise, and that is no correction.
        kept = [replace(fetched, document=each).article for each in self._store.pages.documents(self.record.key)]
        if kept and has_same_content(with_feed_time(merge(kept, incomplete=False), feed_time_of(self._stored)), fresh):
            return Finding.UNCHANGED
        self._store.revisions.correct(self.record, fresh, documents)
        self.record = replace(self.record, digest=wall_digest(fetched.article))
        return Finding.CORRECTED

    def _as_before(self) -> Finding:
        return Finding.STILL_REMOVED if self._stored.removed_at else Finding.UNCHANGED

    async def _mark_present(self, finding: Finding) -> Finding:
        if self._stored.removed_at:
            await self._store.call(self._store.revisions.set_removed, self.record, None)
        return finding

    async def _mark_removed(self, reason: Message) -> Finding:
        # A page that comes back may have its old ETag, and a 304 would then look like no change.
        self.record = with_validators(replace(self.record, reason=reason), None)
        if self._stored.removed_at:
            return Finding.STILL_REMOVED
        await self._store.call(self._store.revisions.set_removed, self.record, clock.now())
        return Finding.REMOVED


def _with_steady_time(fresh: Article, stored: Article, fetched: FetchedPage) -> Article:
    """A time such as "3 hours ago" is read a little differently on each visit, which corrects nothing."""
    if fresh.published == stored.published or stored.published is None:
        return fresh
    a_day_later = replace(fetched.document, fetched_at=fetched.document.fetched_at + timedelta(days=1))
    is_relative = replace(fetched, document=a_day_later).article.published != fetched.article.published
    return replace(fresh, published=stored.published) if is_relative else fresh


def _with_next_recheck(record: UrlRecord, finding: Finding, stored: Article) -> UrlRecord:
    now = clock.now()
    if finding not in (Finding.UNCHANGED, Finding.CORRECTED):
        failing_since = min(record.failing_since or now, now)
        is_removed = finding is not Finding.UNREADABLE or stored.removed_at is not None
        return replace(record, failing_since=failing_since, due_at=_next_attempt(now - failing_since, is_removed, now))
    age = now - (record.quiet_since or now)
    due_at = now + _SECOND_RECHECK if age < _SECOND_RECHECK else None
    return replace(record, failing_since=None, due_at=due_at)


def _next_attempt(failing_for: timedelta, is_removed: bool, now: datetime) -> datetime | None:
    if failing_for < _PATIENCE:
        return now + min(max(failing_for, _MIN_WAIT), _MAX_WAIT)
    return now + _WAIT_FOR_RETURN if is_removed else None

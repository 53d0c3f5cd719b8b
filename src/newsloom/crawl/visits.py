"""Fetches one URL of a crawl and says what it is. Nothing here touches the store."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace

from newsloom import clock
from newsloom.crawl.article_links import Hrefs
from newsloom.crawl.discovery import MAX_DEPTH, Discovery, FoundLinks
from newsloom.crawl.feeds import MAX_SITEMAP_BYTES
from newsloom.crawl.options import CrawlOptions
from newsloom.errors import FetchError, InputError, MissingExtraError, NewsloomError, StoreError
from newsloom.extraction.classify import (
    Referral,
    Rejection,
    is_list_by_url,
    is_mostly_article_links,
    is_surely_article,
    why_not_news,
)
from newsloom.extraction.links import next_page_of_list
from newsloom.fetch.response import Response
from newsloom.maintenance.feed_times import with_feed_time
from newsloom.messages import Message
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.reader import AreKnown, Reader, WholeArticle
from newsloom.reader.second_opinion import judge_if_doubtful
from newsloom.reader.validators import conditions_of, with_validators
from newsloom.reader.walls import wall_digest, why_redirected, why_walled
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.templates.verify import TemplateReading

log = logging.getLogger(__name__)

_OTHER_FILES = frozenset(
    {Reason.PDF_FILE, Reason.ZIP_FILE, Reason.GZIP_FILE, Reason.IMAGE_FILE, Reason.BINARY_DATA, Reason.OTHER_MEDIA_TYPE}
)


@dataclass(frozen=True)
class Visit:
    """What a request brought. It holds no parsed page, so that many can wait for a slow database."""

    before: UrlRecord
    record: UrlRecord
    """With the state that the answer suggests. The recorder has the last word, and sets the next attempt."""
    links: FoundLinks | None = None
    listing: Response | None = None
    """A feed or a sitemap, not yet parsed."""
    whole: WholeArticle | None = None
    kept: Document | None = None
    """The page that was fetched, if it is or may be an article."""
    rejected: Article | None = None
    """What was read of a page that is not news."""
    reading: TemplateReading | None = None
    """How the site's template did on the article."""
    was_rendered: bool = False
    hrefs: Hrefs | None = None
    """What the article links to."""

    @property
    def is_surprise(self) -> bool:
        """Whether the URL failed, was no news, or was a list where an article was expected."""
        return self.record.state in (State.FAILED, State.DROPPED) or self.record.kind is not self.before.kind

    @property
    def is_routine(self) -> bool:
        """Whether it brought just the article that was expected, with no sign of a wall. No plan depends on those."""
        return self.whole is not None and self.before.is_article and not self.links and not self.record.digest


@dataclass(frozen=True)
class Visitor:
    reader: Reader
    discovery: Discovery
    options: CrawlOptions
    are_known: AreKnown | None = None
    proven_keys: Collection[str] = ()
    """The keys of those URLs to be visited whose pattern has given articles."""

    async def visit(self, before: UrlRecord) -> Visit:
        """Whatever goes wrong with the page is told in the visit, and not raised."""
        record = replace(before, checked_at=clock.now(), reason=None)
        if record.is_article:
            record = replace(record, digest=None)
        try:
            return await self._fetch(before, record)
        except StoreError:
            raise
        except (FetchError, InputError, MissingExtraError) as error:
            return Visit(before, replace(record, state=_state_after(error, record), reason=error.message))
        except Exception as error:  # a fault of ours on one odd page must not cost the rest of the site
            log.debug("reading %s", record.url, exc_info=True)
            reason = Message(Reason.INTERNAL_ERROR, error=type(error).__name__)
            return Visit(before, replace(record, state=State.FAILED, reason=reason))

    async def open(self, before: UrlRecord, response: Response) -> FetchedPage:
        """A list that was never loaded loads all that it has, whatever other lists have named."""
        was_loaded = before.state is State.READ and not before.has_reason(Reason.LIST_NOT_LOADED)
        are_known = self.are_known if was_loaded else None
        return await self.reader.open(response, as_list=not before.is_article, are_known=are_known)

    async def read_list(self, before: UrlRecord, record: UrlRecord, fetched: FetchedPage) -> Visit:
        links = self.discovery.on_list(record, fetched.url, fetched.links)
        # The network now and then takes an article's link for a section's.
        may_be_article = record.page_number == 1 and links.next_page is None and not _is_list_by_url(fetched)
        is_proven = record.key in self.proven_keys
        if may_be_article and is_surely_article(
            fetched.url, fetched.article, lambda: fetched.links, has_proven_pattern=is_proven
        ):
            visit = await self._read_article(before, replace(record, kind=UrlKind.ARTICLE), fetched)
            return replace(visit, links=links)
        # A later reading stops at the articles that it knows, and so never gets to what was cut off.
        reason = before.reason if before.has_reason(Reason.LIST_CUT_OFF) else fetched.why_unfinished
        record = replace(with_validators(record, fetched.response), state=State.READ, reason=reason)
        return Visit(before, record, links=links, was_rendered=fetched.is_rendered)

    async def _fetch(self, before: UrlRecord, record: UrlRecord) -> Visit:
        is_listing = record.kind in (UrlKind.FEED, UrlKind.SITEMAP)
        # What a sitemap named is in the store. A list must be read to page on from it, unless a worker keeps up.
        may_be_unchanged = record.kind is UrlKind.SITEMAP or (self.options.is_watched and not record.is_article)
        response = await self.reader.client.get(
            record.url,
            # A user's list may hold short links, and addresses from before a site moved.
            site=None if is_listing or record.listed_host else record.site,
            max_bytes=MAX_SITEMAP_BYTES if record.kind is UrlKind.SITEMAP else MAX_PAGE_BYTES,
            conditions=conditions_of(before) if may_be_unchanged else None,
        )
        if response.is_unchanged:
            return Visit(before, replace(record, state=State.READ))
        if is_listing:
            return Visit(before, replace(with_validators(record, response), state=State.READ), listing=response)

        fetched = await self.open(before, response)
        if record.is_article:
            return await self._read_article(before, record, fetched)
        visit = await self.read_list(before, record, fetched)
        # A wall on one page of an archive would hide all the pages behind it.
        if visit.links and not visit.links.articles and not visit.whole:
            wall = why_walled(record.url, fetched)
            if wall and wall.reason is not Reason.REDIRECTED_HOME:
                raise FetchError(wall)
        return visit

    async def _read_article(self, before: UrlRecord, record: UrlRecord, fetched: FetchedPage) -> Visit:
        if wall := why_walled(record.url, fetched):
            return Visit(before, replace(record, state=State.FAILED, reason=wall), kept=fetched.document)
        is_named_by_guesswork = record.named_by in (NamedBy.LIST, NamedBy.SITEMAP, NamedBy.GUESS)
        if is_named_by_guesswork and _is_list_by_url(fetched) and self._may_follow(record, fetched):
            return await self._read_as_list(before, record, fetched)
        article = await judge_if_doubtful(fetched.article, self.reader.models)
        referral = Referral(
            is_named_as_article=record.named_by in (NamedBy.LIST, NamedBy.FEED, NamedBy.USER),
            is_dated_by_feed=record.named_by is NamedBy.FEED and record.day is not None,
            has_proven_pattern=record.key in self.proven_keys,
        )
        rejection = why_not_news(fetched.url, article, referral, lambda: fetched.links)
        if rejection and (redirect := why_redirected(record.url, fetched)):
            return Visit(before, replace(record, state=State.FAILED, reason=redirect), kept=fetched.document)

        record = replace(record, digest=wall_digest(article))
        if article.day:
            record = replace(record, day=article.day, day_is_exact=True)
        if rejection and self._is_section(record, fetched, rejection):
            return await self._read_as_list(before, record, fetched)
        if rejection:
            dropped = replace(record, state=State.DROPPED, reason=Message(rejection.value))
            return Visit(before, dropped, kept=fetched.document, rejected=article)
        if self.options.period.excludes(article.day):
            return Visit(before, replace(record, state=State.OUT_OF_RANGE))

        whole = await self.reader.whole_article(fetched)
        whole = replace(whole, article=with_feed_time(whole.article, record.feed_time))
        state = State.INCOMPLETE if whole.article.incomplete else State.STORED
        record = replace(with_validators(record, fetched.response), state=state)
        return Visit(
            before,
            record,
            whole=whole,
            kept=fetched.document,
            reading=fetched.reading,
            was_rendered=fetched.is_rendered,
            hrefs=Hrefs.of(fetched.page, fetched.url),
        )

    def _is_section(self, record: UrlRecord, fetched: FetchedPage, rejection: Rejection) -> bool:
        """A list's teasers may read like adverts, but an advert has no pager."""
        if fetched.article.authors or rejection is Rejection.HOME_PAGE or not self._may_follow(record, fetched):
            return False
        if not is_mostly_article_links(fetched.links):
            return False
        return rejection is Rejection.OTHER or next_page_of_list(fetched.url, fetched.links) is not None

    def _may_follow(self, record: UrlRecord, fetched: FetchedPage) -> bool:
        return not record.listed_host and record.depth < MAX_DEPTH and self.discovery.scope.has_list(fetched.url)

    async def _read_as_list(self, before: UrlRecord, record: UrlRecord, fetched: FetchedPage) -> Visit:
        as_list = replace(record, kind=UrlKind.LIST, depth=record.depth + 1, page_number=1, digest=None)
        return await self.read_list(before, as_list, fetched)


def _is_list_by_url(fetched: FetchedPage) -> bool:
    return is_list_by_url(fetched.url, fetched.page.source.metadata, lambda: fetched.links)


def _state_after(error: NewsloomError, record: UrlRecord) -> State:
    """Only 404, 410 and the page's own content speak of the page. After any other failure it is tried again."""
    if isinstance(error, FetchError) and error.is_gone:
        return State.GONE
    if error.message.reason is Reason.ROBOTS_FORBIDS:
        return State.FORBIDDEN
    if record.is_article and error.message.reason in _OTHER_FILES:
        return State.DROPPED
    return State.FAILED

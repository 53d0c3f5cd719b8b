"""The crawl of one start address."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from math import inf

from newsloom import clock
from newsloom.crawl.discovery import MAX_DEPTH, Discovery
from newsloom.crawl.feeds import MAX_SITEMAP_BYTES, Listing, read_listing
from newsloom.crawl.frontier import Frontier
from newsloom.crawl.health import NO_ARTICLE_LINKS, NO_MORE_ARTICLE_LINKS, commonest_reasons
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.pagination import Paginator
from newsloom.crawl.schedule import RecrawlScheduler, paced
from newsloom.crawl.scope import Scope
from newsloom.crawl.url_patterns import UrlPatternStats
from newsloom.crawl.verdicts import is_surely_article, why_not_news
from newsloom.errors import FetchError, InputError, MissingExtraError, StoreError
from newsloom.fetch.client import ForbiddenError
from newsloom.fetch.response import Response
from newsloom.maintenance.recheck import look_again
from newsloom.maintenance.template_check import check_if_due
from newsloom.maintenance.template_repair import TemplateRepairer
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reader.reader import FetchedPage, Reader, conditions_of, with_validators
from newsloom.records import Article, Kind
from newsloom.store import Store
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.urls import is_home, url_key

log = logging.getLogger(__name__)

Emit = Callable[[Article], Awaitable[None]]

_PAGES_AT_ONCE = 4
_REMEMBERED_LINKS = 500


class CrawlEngine:
    def __init__(
        self, reader: Reader, store: Store, options: CrawlOptions, summary: CrawlSummary, emit: Emit, scope: Scope
    ) -> None:
        self._reader, self._store, self._options, self._summary, self._emit = reader, store, options, summary, emit
        self._site, self._ends_at = scope.site, time.monotonic() + (options.max_seconds or inf)
        self._discovery = Discovery(scope, url_key(summary.url))
        self._frontier = Frontier(store.pages, options, summary)
        self._experience = UrlPatternStats(lambda states: store.pages.latest(scope.site, states, _REMEMBERED_LINKS))
        self._paging, self._rhythm = Paginator(self._frontier, options.period), RecrawlScheduler()
        self._held: set[str] = set()
        self._healer = TemplateRepairer(store, scope.site, reader.models, summary.events)
        reader.watches[scope.site] = self._healer.watch
        if store.is_rendered(scope.site):
            reader.rendered_sites.add(scope.site)

    async def run(self, response: Response, listing: Listing | None) -> None:
        role = UrlKind.LIST if listing is None else UrlKind.FEED if listing.is_feed else UrlKind.SITEMAP
        start = self._frontier.with_past(self._discovery.entry(response.url, role, NamedBy.USER))
        self._frontier.settle(start := replace(start, checked_at=clock.now()))
        if listing:
            self._take_listing(with_validators(start, response), listing)
        else:
            opened = await self._reader.open(response, as_list=True)
            # Before the start page is marked as read, after which it may be found unchanged and not read again.
            robots, feeds = await self._reader.client.robots(response.url), opened.page.source.metadata.feeds
            self._frontier.offer(self._discovery.site_listings(response.url, feeds, robots.sitemaps))
            await self._take_list(start, opened)
        await self._go_on(start)

    async def run_unchanged(self, start: UrlRecord) -> None:
        self._record(replace(start, checked_at=clock.now()))
        await self._go_on(start)

    async def _go_on(self, start: UrlRecord) -> None:
        store, options, summary = self._store, self._options, self._summary
        self._frontier.resume(self._site, start.start)
        await self._drain()
        store.pages.reschedule(list(self._rhythm.settled(self._frontier.__getitem__)))
        summary.start = self._frontier[start.key]
        for entry in store.pages.due_by(start.start, clock.now()) if options.is_watched else ():
            if entry.state is State.STORED and time.monotonic() < self._ends_at:
                summary.corrected += await look_again(self._reader, store, entry)
            elif entry.state is State.STORED:
                summary.waiting += 1
        if options.limit is None:
            summary.events += await check_if_due(self._reader, store, self._site, options.check_every)
        if not (summary.new or summary.out_of_range or summary.waiting or store.count_articles(self._site)):
            summary.error = self._why_nothing()

    async def _drain(self) -> None:
        running: dict[asyncio.Task[None], UrlRecord] = {}
        try:
            while True:
                if self._healer.is_due and not running:
                    await self._reader.aside(self._healer.learn_what_is_due)
                while (entry := self._frontier.peek()) and self._may_start(entry, list(running.values())):
                    self._frontier.settle(entry)
                    running[asyncio.create_task(self._visit(entry))] = entry
                if not running and not self._healer.is_due:
                    return
                for task in (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0] if running else ():
                    del running[task]
                    task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _may_start(self, entry: UrlRecord, running: list[UrlRecord]) -> bool:
        """Stories and lists take turns: lists may name newer stories, and stories' dates say whether to page on."""
        limit, summary = self._options.limit, self._summary
        room = _PAGES_AT_ONCE if limit is None else min(_PAGES_AT_ONCE, limit - summary.new)
        # A turn goes on until it has done something, however long the site's delay.
        if self._healer.is_due or (time.monotonic() > self._ends_at and summary.new + summary.dropped + summary.failed):
            return False
        return len(running) < room and all(
            (other.role is UrlKind.ARTICLE) == (entry.role is UrlKind.ARTICLE) for other in running
        )

    async def _visit(self, entry: UrlRecord) -> None:
        try:
            if skipped := self._skipped(entry):
                return self._record(skipped)
            entry = replace(entry, checked_at=clock.now())
            await self._fetch(entry)
        except ForbiddenError as error:
            self._record(replace(entry, state=State.SKIPPED, reason=str(error)))
        except InputError as error:
            state = State.DROPPED if entry.role is UrlKind.ARTICLE else State.FAILED
            self._record(replace(entry, state=state, reason=str(error), attempts=entry.attempts + 1))
        except (FetchError, MissingExtraError) as error:
            lasting = isinstance(error, FetchError) and error.lasting
            self._record(replace(entry, state=State.FAILED, reason=str(error), attempts=entry.attempts + lasting))
        except StoreError:
            raise
        except Exception as error:  # a fault of ours on one odd page must not cost the rest of the site
            log.debug("reading %s", entry.url, exc_info=True)
            self._record(replace(entry, state=State.FAILED, reason=f"it could not be read: {type(error).__name__}"))
        return None

    async def _fetch(self, entry: UrlRecord) -> None:
        is_conditional = self._options.is_watched and entry.role is not UrlKind.ARTICLE
        response = await self._reader.client.get(
            entry.url,
            site=self._site,
            max_bytes=MAX_SITEMAP_BYTES if entry.role is UrlKind.SITEMAP else MAX_PAGE_BYTES,
            conditions=conditions_of(lambda _: entry) if is_conditional else None,
        )
        if response.is_unchanged:
            self._record(replace(entry, state=State.READ, reason=None, attempts=0))
        elif entry.role in {UrlKind.FEED, UrlKind.SITEMAP}:
            listing = read_listing(response.body, response.url, response.content_type)
            self._take_listing(with_validators(entry, response), listing)
        else:
            opened = await self._reader.open(response, as_list=entry.role is UrlKind.LIST)
            await (self._take_list if entry.role is UrlKind.LIST else self._take_article)(entry, opened)

    def _skipped(self, entry: UrlRecord) -> UrlRecord | None:
        """The entry with its reason, if what the crawl has learned since it was queued says not to fetch it."""
        if entry.role is UrlKind.ARTICLE and self._experience.refuses(entry.url):
            return replace(entry, state=State.SKIPPED, reason="links of its shape have never been news on this site")
        is_deep_section = entry.role is UrlKind.LIST and entry.depth > 1 and entry.page_number == 1
        [earlier] = self._frontier.earlier([entry.key])
        is_paced = self._options.only_due and earlier is not None and earlier.due_at is not None
        if is_deep_section and not is_paced and self._experience.is_barren(entry.url):
            return replace(entry, state=State.SKIPPED, reason="lists like it have stopped naming further stories")
        return self._paging.past(entry)

    def _take_listing(self, entry: UrlRecord, listing: Listing | None) -> None:
        if listing is None:
            raise InputError("this is neither a feed nor a sitemap")
        named = list(self._discovery.in_listing(entry, listing))
        keys = [each.key for each in named]
        new = [*self._frontier.unknown(keys), *(each.key for each in named if each.role is UrlKind.SITEMAP)]
        self._frontier.offer(named)
        self._record_read(entry, keys, new)

    async def _take_list(self, entry: UrlRecord, opened: FetchedPage) -> None:
        frontier, found = self._frontier, self._discovery.on_list(entry, opened.document.url, opened.links)
        keys = [story.key for story in found.stories]
        new = frontier.unknown(keys)
        hopeful = [
            each.key for each in found.stories if each.key not in new or not self._experience.is_hopeless(each.url)
        ]
        self._experience.learn_list(entry.url, fruitful=any(key not in frontier for key in hopeful))
        if hopeful:
            self._note_rendering(opened)
        frontier.offer(found.stories)
        self._paging.follow(entry, hopeful, found.next_page)
        frontier.offer(found.sections)
        unmet = set(frontier.unknown([each.key for each in found.passed_over])) - self._held
        self._held |= unmet
        frontier.offer(each for each in found.passed_over if each.key in unmet and self._experience.worth_trying(each))
        # The network now and then takes a story's link for a section's.
        if entry.page_number == 1 and not found.next_page and is_surely_article(opened):
            return await self._take_article(replace(entry, role=UrlKind.ARTICLE), opened)
        return self._record_read(opened.with_validators(entry), keys, new)

    async def _take_article(self, entry: UrlRecord, opened: FetchedPage) -> None:
        article, period = opened.article, self._options.period
        entry = replace(entry, day=article.day or entry.day)
        if reason := why_not_news(entry, opened):
            dropped = replace(entry, state=State.DROPPED, reason=reason, attempts=entry.attempts + 1)
            if article.kind is Kind.OTHER and self._is_section(entry, opened):
                self._experience.learn(dropped)
                return await self._take_list(replace(entry, role=UrlKind.LIST, depth=entry.depth + 1), opened)
            return self._record(dropped, opened.document)
        if period.is_before(article.day) or period.is_after(article.day):
            return self._record(replace(entry, state=State.OUT_OF_RANGE))
        story = await self._reader.whole_article(opened)
        if self._options.limit is not None and self._summary.new >= self._options.limit:
            return None
        if story.article.incomplete:
            entry = replace(entry, state=State.INCOMPLETE, attempts=entry.attempts + story.is_cut_for_good)
        else:
            entry = replace(opened.with_validators(entry), state=State.STORED, quiet_since=None)
        entry, new = self._store.add_article(paced(entry), story.article, story.documents)
        self._note_rendering(opened)
        for document in story.documents:
            self._frontier.settle(replace(entry, key=url_key(document.url), state=State.DUPLICATE))
        self._learn(entry)
        self._summary.known += new is None
        self._summary.new += new is not None
        self._healer.take(opened.document, opened.reading.fit, is_new=new is not None)
        return await self._emit(new) if new else None

    def _is_section(self, entry: UrlRecord, opened: FetchedPage) -> bool:
        url = opened.document.url
        may_follow = entry.depth < MAX_DEPTH and not is_home(url) and self._discovery.scope.has_list(url)
        return may_follow and not opened.article.authors and opened.is_mostly_article_links

    def _note_rendering(self, opened: FetchedPage) -> None:
        if opened.rendered and self._site not in self._reader.rendered_sites:
            self._reader.rendered_sites.add(self._site)
            self._store.mark_rendered(self._site)

    def _record_read(self, entry: UrlRecord, named: Sequence[str], new: Sequence[str]) -> None:
        [earlier] = self._frontier.earlier([entry.key])
        had_links = earlier is not None and earlier.state is State.READ and earlier.reason != NO_ARTICLE_LINKS
        reason = None if named else NO_MORE_ARTICLE_LINKS if had_links else NO_ARTICLE_LINKS
        self._rhythm.note(entry.key, named, new)
        self._record(replace(entry, state=State.READ, reason=reason, attempts=0))

    def _record(self, entry: UrlRecord, *kept: Document) -> None:
        self._store.pages.record([entry := paced(entry)], kept)
        self._learn(entry)
        self._summary.dropped += entry.state is State.DROPPED
        self._summary.out_of_range += entry.state is State.OUT_OF_RANGE and entry.role is UrlKind.ARTICLE
        self._summary.failed += entry.state is State.FAILED and entry.named_by is not NamedBy.GUESS

    def _learn(self, entry: UrlRecord) -> None:
        self._frontier.settle(entry)
        self._frontier.offer(self._experience.learn(entry))

    def _why_nothing(self) -> str | None:
        entries = list(self._store.pages.all(site=self._site))
        if any(entry.state is State.OUT_OF_RANGE for entry in entries):
            return None
        told = commonest_reasons(entry for entry in entries if entry.state is not State.READ)
        return f"no story was found; its pages were passed over: {told}" if told else "no link to a story was found"

"""The crawl of one start address."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

from newsloom import clock
from newsloom.addresses import host_of, is_home, key_of, shape_of, site_of
from newsloom.crawl.checking import check_site, is_check_due
from newsloom.crawl.discovery import MOST_DEPTH, Discovery
from newsloom.crawl.experience import Experience
from newsloom.crawl.frontier import Frontier
from newsloom.crawl.healing import Healer
from newsloom.crawl.options import Options, Summary
from newsloom.crawl.paging import Paging
from newsloom.crawl.reader import Opened, Reader
from newsloom.crawl.scope import Scope
from newsloom.errors import FetchError, InputError, MissingExtraError, StoreError
from newsloom.extraction.feeds import MAX_SITEMAP_BYTES, Listing, read_listing
from newsloom.fetch.client import ForbiddenError
from newsloom.fetch.transport import Response
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.records import Article, Kind
from newsloom.store import Store
from newsloom.store.entries import Document, Entry, NamedBy, Role, State

log = logging.getLogger(__name__)

Emit = Callable[[Article], Awaitable[None]]

_PAGES_AT_ONCE = 4
_SURE_STORY = 0.9
_SURE_NOISE = 0.98
_SURE_BODY = 0.5
_DROPPED_AS = {
    Kind.RECRUITMENT: "a job advert",
    Kind.ADVERT: "an advert",
    Kind.ABOUT: "a page about the site or a company",
    Kind.OTHER: "not a story",
}


async def crawl_site(reader: Reader, store: Store, options: Options, summary: Summary, emit: Emit) -> None:
    """Collects `summary.url`. What goes wrong with the site is told in the summary, not raised."""
    reader.client.transport.guard.trust(host_of(summary.url))
    try:
        response = await reader.client.get(summary.url, most_bytes=MAX_SITEMAP_BYTES)
        listing = read_listing(response.body, response.url, response.content_type)
        crawl = _Crawl(reader, store, options, summary, emit, _scope_of(summary.url, response, listing))
        await crawl.run(response, listing)
    except (FetchError, InputError, MissingExtraError) as error:
        summary.failed += 1
        summary.error = str(error)


def _scope_of(given: str, response: Response, listing: Listing | None) -> Scope:
    if listing is None:
        return Scope.starting_at(given, response.url)
    # A feed may be served from another domain than its stories.
    sites = Counter(site_of(item.url) for item in listing.stories)
    site = site_of(response.url) if site_of(response.url) in sites or not sites else sites.most_common(1)[0][0]
    return Scope(site, site, None)


class _Crawl:
    def __init__(
        self, reader: Reader, store: Store, options: Options, summary: Summary, emit: Emit, scope: Scope
    ) -> None:
        self._reader, self._store, self._options, self._summary, self._emit = reader, store, options, summary, emit
        self._site = scope.site
        self._discovery = Discovery(scope, key_of(summary.url))
        self._frontier = Frontier(store, scope.site, options.period, summary, clock.now().date())
        self._experience = Experience(self._frontier.earlier.values())
        self._paging = Paging(self._frontier, options.period)
        self._held: set[str] = set()
        self._reasons: Counter[str] = Counter()
        self._healer = Healer(store, scope.site, reader.models, summary.events)
        reader.watches[scope.site] = self._healer.watch
        if store.is_rendered(scope.site):
            reader.rendered_sites.add(scope.site)

    async def run(self, response: Response, listing: Listing | None) -> None:
        role = Role.LIST if listing is None else Role.FEED if listing.is_feed else Role.SITEMAP
        start = self._discovery.entry(response.url, role, NamedBy.USER)
        self._frontier.settle(start)
        if listing:
            self._take_listing(start, listing)
        else:
            opened = await self._reader.open(response, as_list=True)
            await self._take_list(start, opened)
            robots = await self._reader.client.robots(response.url)
            feeds = opened.page.source.metadata.feeds
            self._frontier.offer(self._discovery.site_listings(response.url, feeds, robots.sitemaps))
        self._frontier.resume(start.start)
        self._healer.learn_if_due()
        await self._drain()
        if self._options.limit is None and is_check_due(self._store, self._site, self._options.check_every):
            self._summary.events += (await check_site(self._reader, self._store, self._site)).events
        if not self._store.count_articles(self._site) and not self._summary.out_of_range:
            self._summary.error = self._why_nothing()

    async def _drain(self) -> None:
        running: dict[asyncio.Task[None], Entry] = {}
        try:
            while True:
                while (entry := self._frontier.peek()) and self._may_start(entry, list(running.values())):
                    self._frontier.settle(entry)
                    running[asyncio.create_task(self._visit(entry))] = entry
                if not running:
                    return
                for task in (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0]:
                    del running[task]
                    task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _may_start(self, entry: Entry, running: list[Entry]) -> bool:
        """Stories and lists take turns: lists may name newer stories, and stories' dates say whether to page on."""
        limit = self._options.limit
        room = _PAGES_AT_ONCE if limit is None else min(_PAGES_AT_ONCE, limit - self._summary.new)
        return len(running) < room and all(
            (other.role is Role.STORY) == (entry.role is Role.STORY) for other in running
        )

    async def _visit(self, entry: Entry) -> None:
        try:
            if skipped := self._skipped(entry):
                return self._record(skipped)
            entry = replace(entry, checked_at=clock.now())
            most_bytes = MAX_SITEMAP_BYTES if entry.role is Role.SITEMAP else MAX_PAGE_BYTES
            response = await self._reader.client.get(entry.url, site=self._site, most_bytes=most_bytes)
            if entry.role in {Role.FEED, Role.SITEMAP}:
                return self._take_listing(entry, read_listing(response.body, response.url, response.content_type))
            opened = await self._reader.open(response, as_list=entry.role is Role.LIST)
            await (self._take_list if entry.role is Role.LIST else self._take_story)(entry, opened)
        except ForbiddenError as error:
            self._record(replace(entry, state=State.SKIPPED, reason=str(error)))
        except InputError as error:
            state = State.DROPPED if entry.role is Role.STORY else State.FAILED
            self._record(replace(entry, state=state, reason=str(error), attempts=entry.attempts + 1))
        except (FetchError, MissingExtraError) as error:
            lasting = isinstance(error, FetchError) and error.lasting
            self._record(replace(entry, state=State.FAILED, reason=str(error), attempts=entry.attempts + lasting))
        except StoreError:
            raise
        except Exception as error:  # a fault of ours on one odd page must not cost the rest of the site
            log.debug("reading %s", entry.url, exc_info=True)
            self._record(replace(entry, state=State.FAILED, reason=f"it could not be read: {type(error).__name__}"))

    def _skipped(self, entry: Entry) -> Entry | None:
        """The entry with its reason, if what the crawl has learned since it was queued says not to fetch it."""
        if entry.role is Role.STORY and self._experience.refuses(entry.url):
            return replace(entry, state=State.SKIPPED, reason="links of its shape have never been news on this site")
        is_deep_section = entry.role is Role.LIST and entry.depth > 1 and entry.page_number == 1
        if is_deep_section and self._experience.is_barren(entry.url):
            return replace(entry, state=State.SKIPPED, reason="lists like it have stopped naming further stories")
        return self._paging.past(entry)

    def _take_listing(self, entry: Entry, listing: Listing | None) -> None:
        if listing is None:
            raise InputError("this is neither a feed nor a sitemap")
        self._frontier.offer(self._discovery.in_listing(entry, listing))
        self._record(replace(entry, state=State.READ, checked_at=clock.now()))

    async def _take_list(self, entry: Entry, opened: Opened) -> None:
        frontier, found = self._frontier, self._discovery.on_list(entry, opened.document.url, opened.links)
        hopeful = [story.key for story in found.stories if not self._experience.is_hopeless(story.url)]
        self._experience.learn_list(entry.url, fruitful=any(key not in frontier for key in hopeful))
        if hopeful:
            self._note_rendering(opened)
        frontier.offer(found.stories)
        self._paging.follow(entry, hopeful, found.next_page)
        frontier.offer(found.sections)
        unmet = [each for each in found.passed_over if each.key not in frontier and each.key not in self._held]
        self._held.update(each.key for each in unmet)
        frontier.offer(filter(self._experience.worth_trying, unmet))
        # The network now and then takes a story's link for a section's.
        if entry.page_number == 1 and not found.next_page and _is_surely_story(opened):
            return await self._take_story(replace(entry, role=Role.STORY), opened)
        return self._record(replace(entry, state=State.READ, reason=None))

    async def _take_story(self, entry: Entry, opened: Opened) -> None:
        article, period = opened.article, self._options.period
        entry = replace(entry, day=article.day or entry.day)
        if not _is_news(entry, opened) or is_home(opened.document.url):
            reason = "it leads to the home page" if is_home(opened.document.url) else _DROPPED_AS[article.kind]
            dropped = replace(entry, state=State.DROPPED, reason=reason, attempts=entry.attempts + 1)
            if article.kind is Kind.OTHER and self._is_section(entry, opened):
                self._experience.learn(dropped)
                return await self._take_list(replace(entry, role=Role.LIST, depth=entry.depth + 1), opened)
            return self._record(dropped, opened.document)
        if period.is_before(article.day) or period.is_after(article.day):
            return self._record(replace(entry, state=State.OUT_OF_RANGE))
        story = await self._reader.whole_story(opened)
        if self._options.limit is not None and self._summary.new >= self._options.limit:
            return None
        entry = replace(entry, attempts=entry.attempts + story.article.incomplete)
        entry, new = self._store.add_story(entry, story.article, story.documents)
        self._note_rendering(opened)
        for document in story.documents:
            self._frontier.settle(replace(entry, key=key_of(document.url), state=State.DUPLICATE))
        self._learn(entry)
        self._healer.take(opened.document, opened.reading.fit, is_new=new is not None)
        if new is None:
            self._summary.known += 1
            return None
        self._summary.new += 1
        return await self._emit(new)

    def _is_section(self, entry: Entry, opened: Opened) -> bool:
        url = opened.document.url
        may_follow = entry.depth < MOST_DEPTH and not is_home(url) and self._discovery.scope.has_list(url)
        return may_follow and not opened.article.authors and opened.is_mostly_story_links

    def _note_rendering(self, opened: Opened) -> None:
        if opened.rendered and self._site not in self._reader.rendered_sites:
            self._reader.rendered_sites.add(self._site)
            self._store.mark_rendered(self._site)

    def _record(self, entry: Entry, *kept: Document) -> None:
        self._store.record([entry], kept)
        self._learn(entry)
        self._summary.dropped += entry.state is State.DROPPED
        self._summary.out_of_range += entry.state is State.OUT_OF_RANGE and entry.role is Role.STORY
        if entry.named_by is not NamedBy.GUESS:
            self._summary.failed += entry.state is State.FAILED
            self._reasons.update([entry.reason] if entry.reason and entry.state is not State.READ else [])

    def _learn(self, entry: Entry) -> None:
        self._frontier.settle(entry)
        self._frontier.offer(self._experience.learn(entry))

    def _why_nothing(self) -> str:
        earlier = (entry for entry in self._frontier.earlier.values() if entry.named_by is not NamedBy.GUESS)
        reasons = self._reasons or Counter(entry.reason for entry in earlier if entry.reason)
        told = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common(3))
        return f"no story was found; its pages were passed over: {told}" if told else "no link to a story was found"


def _is_news(entry: Entry, opened: Opened) -> bool:
    """A dated page that a list or feed names as a story has the benefit of the doubt, unless it is a list itself."""
    article = opened.article
    if article.kind is Kind.NEWS:
        return True
    is_vouched = entry.named_by in {NamedBy.LIST, NamedBy.FEED} and article.published and article.body
    if not is_vouched or article.evidence["kind"].confidence >= _SURE_NOISE:
        return False
    return article.evidence["body"].confidence >= _SURE_BODY or not opened.is_mostly_story_links


def _is_surely_story(opened: Opened) -> bool:
    """A section that was stored as a story would never be read again, so its address or its body must be a story's."""
    has_story_address = not set(shape_of(opened.document.url).partition("/")[2]).isdisjoint("0*")
    if not has_story_address and opened.is_mostly_story_links:
        return False
    article = opened.article
    if article.kind is not Kind.NEWS or not article.published or article.evidence["kind"].confidence < _SURE_STORY:
        return False
    return has_story_address or article.evidence["body"].confidence >= _SURE_STORY

"""Sets a crawl going, from a start URL or from the URLs that a user asked for again, and records its run."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import islice

from newsloom import clock
from newsloom.crawl.discovery import Discovery
from newsloom.crawl.engine import CrawlEngine, Emit
from newsloom.crawl.feeds import MAX_SITEMAP_BYTES, read_listing
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.scope import Scope
from newsloom.crawl.state import CrawlState
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.fetch.hosts import MAX_PAUSE
from newsloom.fetch.response import Response
from newsloom.messages import Message
from newsloom.reader.reader import Reader
from newsloom.reader.validators import conditional_headers
from newsloom.store import Store
from newsloom.store.overview import Run
from newsloom.store.sites import SiteRecord
from newsloom.store.url_records import UrlKind, UrlRecord
from newsloom.urls import host_of, site_of, url_key

# Enough to see which site a feed or sitemap is about, without reading all of a large one twice.
_SAMPLED_LISTING_URLS = 1000


async def crawl_site(
    reader: Reader, store: Store, options: CrawlOptions, summary: CrawlSummary, emit: Emit | None = None
) -> None:
    """Collects `summary.url`. What goes wrong with the site is told in the summary, and not raised."""
    start = url_key(summary.url)
    earlier = await store.call(_last_start_page, store, start)
    site = earlier.site if earlier else site_of(summary.url)
    async with _recorded_run(reader, store, site, summary):
        await _wait_for_site(store, site)
        if options.may_be_private:
            reader.client.transport.guard.trust(host_of(summary.url))
        response = await _fetch_start(reader, summary.url, earlier, options)
        if response.is_unchanged and earlier:
            kind = earlier.kind
            scope = _scope_of(earlier)
        else:
            kind, scope = _kind_and_scope(summary.url, response)
        state = await store.call(CrawlState, store, Discovery(scope, start), options, summary, reader.models)
        await CrawlEngine(reader, state, emit).run(response, kind)


async def crawl_again(
    reader: Reader, store: Store, options: CrawlOptions, summary: CrawlSummary, records: Sequence[UrlRecord]
) -> None:
    """Fetches URLs that one start URL's crawls have met, without starting from there."""
    first = records[0]
    start_page = await store.call(_last_start_page, store, first.start)
    scope = _scope_of(start_page) if start_page else Scope.whole_site(first.site)
    async with _recorded_run(reader, store, first.site, summary):
        await _wait_for_site(store, first.site)
        if options.may_be_private and start_page:
            reader.client.transport.guard.trust(host_of(f"http://{first.start}/"))
        state = await store.call(CrawlState, store, Discovery(scope, first.start), options, summary, reader.models)
        await CrawlEngine(reader, state).run_again(records)


@asynccontextmanager
async def _recorded_run(reader: Reader, store: Store, site: str, summary: CrawlSummary) -> AsyncIterator[None]:
    started_at = clock.now()
    started = time.monotonic()
    try:
        yield
    except (FetchError, InputError, MissingExtraError) as error:
        summary.failed += 1
        summary.error = error.message
    site = summary.start.site if summary.start else site
    await note_pause(reader, store, site)
    seconds = round(time.monotonic() - started, 2)
    await store.call(
        store.overview.add_run, Run(site, summary.url, started_at, seconds, summary.counts(), summary.error)
    )


async def note_pause(reader: Reader, store: Store, site: str) -> None:
    """Keeps a pause that the site has asked for, for later runs."""
    if pause := reader.client.asked_pause(site):
        await store.call(store.sites.change, site, closed_until=pause.until, why_closed=pause.why)


def why_closed(site: SiteRecord) -> Message | None:
    """A pause that the site asked of an earlier run binds this one too."""
    return site.why_closed if clock.is_pending(site.closed_until, MAX_PAUSE) else None


async def _wait_for_site(store: Store, site: str) -> None:
    if cause := why_closed(await store.call(store.sites.get, site)):
        raise FetchError(cause)


def _last_start_page(store: Store, start: str) -> UrlRecord | None:
    """The page at which the start URL last arrived. If that was in the future, the crawl's times are set right."""
    record = store.pages.start_url(start)
    now = clock.now()
    if record and record.checked_at and record.checked_at > now + clock.MAX_SKEW:
        store.pages.rewind(record.site, start, now)
        store.sites.change(record.site, last_read_at=None, closed_until=None)
        return store.pages.start_url(start)
    return record


async def _fetch_start(reader: Reader, url: str, earlier: UrlRecord | None, options: CrawlOptions) -> Response:
    def conditions(hop: str) -> dict[str, str]:
        return conditional_headers(earlier) if earlier and url_key(hop) == earlier.key else {}

    may_be_unchanged = earlier is not None and (options.is_watched or earlier.kind is UrlKind.SITEMAP)
    return await reader.client.get(
        url, max_bytes=MAX_SITEMAP_BYTES, conditions=conditions if may_be_unchanged else None
    )


def _scope_of(start_page: UrlRecord) -> Scope:
    if start_page.kind is UrlKind.LIST:
        return Scope.starting_at(f"http://{start_page.start}", start_page.url)
    return Scope.of_listing(start_page.site)


def _kind_and_scope(given: str, response: Response) -> tuple[UrlKind, Scope]:
    listing = read_listing(response.body, response.url, response.content_type)
    if listing is None:
        return UrlKind.LIST, Scope.starting_at(given, response.url)
    # A feed may be served from another domain than its articles.
    site = site_of(response.url)
    named_sites = Counter(site_of(item.url) for item in islice(listing.articles, _SAMPLED_LISTING_URLS))
    if named_sites and site not in named_sites:
        site = named_sites.most_common(1)[0][0]
    kind = UrlKind.FEED if listing.is_feed else UrlKind.SITEMAP
    return kind, Scope.of_listing(site)

"""Opens a start address, and sets the crawl of it going."""

from __future__ import annotations

import time
from collections import Counter

from newsloom import clock
from newsloom.crawl.engine import CrawlEngine, Emit
from newsloom.crawl.feeds import MAX_SITEMAP_BYTES, Listing, read_listing
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.scope import Scope
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.fetch.response import Response
from newsloom.reader.reader import Reader, conditions_of
from newsloom.store import Store
from newsloom.store.overview import Run
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord
from newsloom.urls import host_of, site_of, url_key


async def crawl_site(reader: Reader, store: Store, options: CrawlOptions, summary: CrawlSummary, emit: Emit) -> None:
    """Collects `summary.url`. What goes wrong with the site is told in the summary, not raised."""
    started_at, started = clock.now(), time.monotonic()
    await _crawl(reader, store, options, summary, emit)
    site, seconds = summary.start.site if summary.start else site_of(summary.url), round(time.monotonic() - started, 2)
    store.overview.add_run(Run(site, summary.url, started_at, seconds, summary.counts(), summary.error))


async def _crawl(reader: Reader, store: Store, options: CrawlOptions, summary: CrawlSummary, emit: Emit) -> None:
    def read_before(url: str) -> UrlRecord | None:
        found = store.pages.find([url_key(url)]).get(url_key(url))
        is_ours = found and found.named_by is NamedBy.USER and found.start == url_key(summary.url)
        return found if found and is_ours and found.state is State.READ else None

    if options.may_be_private:
        reader.client.transport.guard.trust(host_of(summary.url))
    try:
        conditions = conditions_of(read_before) if options.is_watched else None
        response = await reader.client.get(summary.url, max_bytes=MAX_SITEMAP_BYTES, conditions=conditions)
        if response.is_unchanged and (start := read_before(response.url)):
            is_list = start.role is UrlKind.LIST
            scope = Scope.starting_at(summary.url, response.url) if is_list else Scope(start.site, start.site, None)
            return await CrawlEngine(reader, store, options, summary, emit, scope).run_unchanged(start)
        listing = read_listing(response.body, response.url, response.content_type)
        scope = _scope_of(summary.url, response, listing)
        await CrawlEngine(reader, store, options, summary, emit, scope).run(response, listing)
    except (FetchError, InputError, MissingExtraError) as error:
        summary.failed += 1
        summary.error = str(error)
    return None


def _scope_of(given: str, response: Response, listing: Listing | None) -> Scope:
    if listing is None:
        return Scope.starting_at(given, response.url)
    # A feed may be served from another domain than its stories.
    sites = Counter(site_of(item.url) for item in listing.stories)
    site = site_of(response.url) if site_of(response.url) in sites or not sites else sites.most_common(1)[0][0]
    return Scope(site, site, None)

"""Collects sites, and fetches single articles."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from newsloom.api.blocking import run_to_end
from newsloom.api.streams import stream_of
from newsloom.bulk.misplaced_lists import refuse_url_list_file
from newsloom.crawl.engine import Emit
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.start import crawl_site
from newsloom.defaults import DB, DELAY_SECONDS, Render
from newsloom.errors import CollectError, InputError
from newsloom.fetch.headers import SiteHeaders, check_one_site, checked_headers
from newsloom.fetch.robots import RobotsCache
from newsloom.maintenance.alerts.background import delivering_alerts
from newsloom.reader.reader import SharedResources, open_reader, open_shared
from newsloom.records import Article
from newsloom.records.period import Period, as_day
from newsloom.store import Store
from newsloom.tasks import task_group
from newsloom.urls import host_of, parse_start_url, site_of
from newsloom.urls.filters import UrlFilter

log = logging.getLogger(__name__)

# At the default delay, this many sites keep one core about a tenth busy, and their progress still fits on a screen.
_SITES_AT_ONCE = 16

KNOWN_ROBOTS = RobotsCache()
"""Outlasts a call of `fetch_article`, so that a loop over URLs reads each robots.txt once."""


async def fetch_article(
    url: str,
    *,
    pictures: str | Path | None = None,
    headers: Mapping[str, str] | None = None,
    models: str | Path | None = None,
) -> Article:
    """Fetches a story, renders it if it needs that, and merges its pages.

    It obeys robots.txt, and pauses between requests only if that file asks for it. `pictures` is a folder in which the
    story's pictures are saved. `headers` are sent to the URL's own host only.
    """
    url = parse_start_url(url)
    site_headers = SiteHeaders(url, checked_headers(headers or {}))
    image_folder = Path(pictures) if pictures else None
    async with (
        open_shared(models, KNOWN_ROBOTS) as shared,
        open_reader(shared, 0, image_folder, site_headers) as reader,
    ):
        reader.client.transport.guard.trust(host_of(url))
        return await replace(reader, in_thread=True).article_at(url)


async def collect(
    url: str,
    db: str | Path = DB,
    *,
    delay: float = DELAY_SECONDS,
    limit: int | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    render: str = Render.AUTO,
    pictures: str | Path | None = None,
    headers: Mapping[str, str] | None = None,
    models: str | Path | None = None,
) -> AsyncGenerator[Article, None]:
    """Collects a site into the store, and yields each new story once it is stored.

    `url` is a home page, a section, a feed or a sitemap, and the other arguments are the options of `newsloom collect`.
    Nothing happens until you iterate, and leaving the loop stops the crawl. It raises `CollectError` if the site cannot
    be reached, or has given no story at all. See docs/collecting.md.
    """
    refuse_url_list_file(str(url))
    summary = CrawlSummary(parse_start_url(url))
    period = Period(as_day(since), as_day(until))
    if render not in tuple(Render):
        raise InputError("render must be auto, always or never, not {value!r}", value=render)
    options = CrawlOptions(
        delay,
        limit,
        period,
        Path(pictures) if pictures else None,
        models=models,
        url_filter=UrlFilter.typed(include, exclude),
        render=Render(render),
    )
    job = partial(_collecting, [summary], db, options, checked_headers(headers or {}))
    async with aclosing(stream_of(job)) as articles:
        async for article in articles:
            yield article
    if summary.error:
        raise CollectError("{url}: {cause}", url=summary.url, cause=summary.error)
    if summary.blocked:
        log.warning("%s: %s", summary.url, summary.blocked)


def collect_sites(
    summaries: Sequence[CrawlSummary], db: str | Path, options: CrawlOptions, headers: Mapping[str, str] | None = None
) -> None:
    """Collects each summary's URL, several sites at once, and keeps the summaries current."""
    run_to_end(_collecting(summaries, db, options, headers, None))


@asynccontextmanager
async def store_for_collecting(db: str | Path) -> AsyncIterator[Store]:
    """Opens or creates the store, and sends the alerts that new articles match."""
    with await asyncio.to_thread(Store, db, create=True) as store:
        async with delivering_alerts(store):
            yield store


async def _collecting(
    summaries: Sequence[CrawlSummary],
    db: str | Path,
    options: CrawlOptions,
    headers: Mapping[str, str] | None,
    emit: Emit | None,
) -> None:
    check_one_site(headers, (summary.url for summary in summaries))
    by_site: dict[str, list[CrawlSummary]] = {}
    for summary in summaries:
        by_site.setdefault(site_of(summary.url), []).append(summary)
    pending = iter(by_site.values())

    async def collect_pending(shared: SharedResources, store: Store) -> None:
        for site_summaries in pending:
            for summary in site_summaries:
                site_headers = SiteHeaders(summary.url, headers or {})
                async with open_reader(shared, options.delay_seconds, options.pictures, site_headers) as reader:
                    await crawl_site(reader, store, options, summary, emit)

    async with open_shared(options.models) as shared, store_for_collecting(db) as store, task_group() as tasks:
        for _ in range(_SITES_AT_ONCE):
            tasks.create_task(collect_pending(shared, store))

"""Collects sites and fetches single stories."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from datetime import date
from pathlib import Path

from newsloom.api.blocking import results_of
from newsloom.crawl.engine import Emit
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.start import crawl_site
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import CollectError, InputError
from newsloom.fetch.headers import SiteHeaders, checked_headers
from newsloom.maintenance.template_check import ARTICLES, Check, check_site
from newsloom.reader.reader import open_reader, open_shared
from newsloom.records import Article
from newsloom.records.period import Period, as_day
from newsloom.store import Store
from newsloom.urls import host_of, parse_user_url, site_of

_SITES_AT_ONCE = 16


def fetch_article(
    url: str,
    *,
    pictures: str | Path | None = None,
    headers: Mapping[str, str] | None = None,
    models: str | Path | None = None,
) -> Article:
    """Fetches a story, renders it if it needs that, and merges its pages.

    With `pictures`, a folder, the story's pictures are fetched, measured and saved there. `headers` go to the
    address's host alone.
    """
    address = parse_user_url(url)
    own = SiteHeaders(address, checked_headers(headers or {}))

    async def job(emit: Emit) -> None:
        async with (
            open_shared(models) as shared,
            open_reader(shared, 0, Path(pictures) if pictures else None, own) as reader,
        ):
            reader.client.transport.guard.trust(host_of(address))
            await emit(await reader.article_at(address))

    [article] = results_of(job)
    return article


def collect(
    url: str,
    db: str | Path = DB,
    *,
    delay: float = DELAY_SECONDS,
    limit: int | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    pictures: str | Path | None = None,
    headers: Mapping[str, str] | None = None,
    models: str | Path | None = None,
) -> Generator[Article, None, None]:
    """Collects a site into the database, and yields each new story once it is stored.

    `url` is a home page, a section, a feed or a sitemap. `delay` is in seconds. Raises `CollectError` if the site
    cannot be reached, or has yielded no story at all.
    """
    summary = CrawlSummary(parse_user_url(url))
    options = CrawlOptions(
        delay, limit, Period(as_day(since), as_day(until)), Path(pictures) if pictures else None, models=models
    )
    yield from collect_sites([summary], db, options, checked_headers(headers or {}))
    if summary.error:
        raise CollectError("{url}: {cause}", url=summary.url, cause=summary.error)


def collect_sites(
    summaries: Sequence[CrawlSummary], db: str | Path, options: CrawlOptions, headers: Mapping[str, str] | None = None
) -> Generator[Article, None, None]:
    """Collects each summary's address, several sites at once, and keeps the summaries current."""
    by_site: dict[str, list[CrawlSummary]] = {}
    for summary in summaries:
        by_site.setdefault(site_of(summary.url), []).append(summary)
    if headers and len(by_site) > 1:
        raise InputError("headers and cookies are for one site; collect that site by itself")

    async def job(emit: Emit) -> None:
        pending = iter(by_site.values())

        async def work() -> None:
            for summary in (summary for site in pending for summary in site):
                own = SiteHeaders(summary.url, headers or {})
                async with open_reader(shared, options.delay_seconds, options.pictures, own) as reader:
                    await crawl_site(reader, store, options, summary, emit)

        async with open_shared(options.models) as shared:
            with Store(db, create=True) as store:
                try:
                    async with asyncio.TaskGroup() as workers:
                        for _ in range(_SITES_AT_ONCE):
                            workers.create_task(work())
                except ExceptionGroup as errors:
                    raise errors.exceptions[0] from None

    return results_of(job)


def check_sites(
    site: str | None, db: str | Path, delay_seconds: float, models: Path | None = None
) -> Generator[Check, None, None]:
    """Checks the template of this site, or of every site that has one."""

    async def job(emit: Callable[[Check], Awaitable[None]]) -> None:
        with Store(db) as store:
            for name in [site] if site else [each.site for each in store.templates.versions(live=True)]:
                watched = store.watched.all(name)
                own = next((SiteHeaders(each.url, each.headers) for each in watched), None)
                guarded = {each.key for each in watched if not each.may_be_private}
                async with open_shared(models) as shared, open_reader(shared, delay_seconds, None, own) as reader:
                    # A story from an archive has no start, and so no host that the user named.
                    for start in {entry.start for entry, _ in store.recent_articles(name, ARTICLES)} - guarded - {""}:
                        reader.client.transport.guard.trust(host_of(f"http://{start}/"))
                    await emit(await check_site(reader, store, name))

    return results_of(job)

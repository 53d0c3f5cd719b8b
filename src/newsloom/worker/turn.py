"""One turn of a watched address: collects what is due, says how the site is doing, and sets its next time."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta

from newsloom import clock
from newsloom.crawl.health import problem_of
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.schedule import LONGEST_FOR_START
from newsloom.crawl.start import crawl_site
from newsloom.fetch.headers import SiteHeaders
from newsloom.reader.reader import SharedResources, open_reader
from newsloom.records import Article
from newsloom.records.period import Period
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl

_FIRST_RETRY = timedelta(minutes=1)


async def collect_watched(
    shared: SharedResources, store: Store, watched: WatchedUrl, base: CrawlOptions
) -> tuple[CrawlSummary, str | None]:
    """Gives the run's summary and the site's problem, if it has one."""
    options = replace(
        base,
        delay_seconds=watched.delay_seconds,
        period=Period(watched.since),
        may_be_private=watched.may_be_private,
        is_watched=True,
        only_due=watched.every_seconds is None,
    )
    summary, started_at = CrawlSummary(watched.url), clock.now()
    headers = SiteHeaders(watched.url, watched.headers)
    async with open_reader(shared, options.delay_seconds, options.pictures, headers) as reader:
        await crawl_site(reader, store, options, summary, _ignore)
        free_at = reader.client.free_at(watched.site)
    now = clock.now()
    last_story_at = now if summary.new or watched.last_story_at is None else watched.last_story_at
    problem = summary.error or (None if summary.new else problem_of(store, summary, last_story_at, now))
    store.watched.finish(
        watched,
        max(_next_time(store, watched, summary, started_at), free_at),
        last_run_at=now,
        last_story_at=watched.last_story_at if summary.error else last_story_at,
        failures=watched.failures + 1 if summary.error else 0,
        problem=problem,
    )
    return summary, problem


def _next_time(store: Store, watched: WatchedUrl, summary: CrawlSummary, started_at: datetime) -> datetime:
    now, every = clock.now(), timedelta(seconds=watched.every_seconds) if watched.every_seconds else None
    if summary.error:
        return now + min(_FIRST_RETRY * 2 ** min(watched.failures, 10), every or LONGEST_FOR_START)
    if summary.waiting:
        return now
    if every:
        return started_at + every
    return min(store.pages.first_due(watched.key, started_at) or now + LONGEST_FOR_START, now + LONGEST_FOR_START)


async def _ignore(article: Article) -> None:
    pass

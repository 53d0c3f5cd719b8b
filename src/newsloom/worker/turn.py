"""One turn of a watched URL: collects what is due, says how the site is doing, and sets its next time."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from newsloom import clock
from newsloom.crawl.blocking import recent_refusals
from newsloom.crawl.health import why_silent
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.schedule import MAX_START_WAIT
from newsloom.crawl.start import crawl_site
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.hosts import MAX_PAUSE
from newsloom.maintenance.template_health import why_in_doubt
from newsloom.messages import Message
from newsloom.reader.reader import SharedResources, open_reader
from newsloom.records.period import Period
from newsloom.store import Store
from newsloom.store.url_records import UrlRecord
from newsloom.store.watched import WatchedUrl
from newsloom.urls import site_of
from newsloom.urls.filters import UrlFilter

_FIRST_RETRY = timedelta(minutes=1)
# Ten doublings are past the longest wait.
_MAX_DOUBLINGS = 10
# A site that refuses us is asked a few times an hour at first, and then hourly, which still keeps up with its lists.
_MIN_WAIT_WHEN_BLOCKED = timedelta(minutes=5)
_MAX_WAIT_WHEN_BLOCKED = timedelta(hours=1)


async def take_turn(
    shared: SharedResources, store: Store, watched: WatchedUrl, base: CrawlOptions, summary: CrawlSummary
) -> Message | None:
    """Keeps the summary current, and gives the site's problem if it has one."""
    options = replace(
        base,
        delay_seconds=watched.delay_seconds,
        period=Period(watched.since),
        may_be_private=watched.may_be_private,
        url_filter=UrlFilter.typed(watched.include, watched.exclude),
        render=watched.render,
        is_watched=True,
        only_due=watched.every is None,
    )
    started_at = clock.now()
    headers = SiteHeaders(watched.url, watched.headers)
    async with open_reader(shared, options.delay_seconds, options.pictures, headers) as reader:
        await crawl_site(reader, store, options, summary)
        free_at = reader.client.free_at(watched.site)
    return await store.call(_finish, store, watched, summary, started_at, free_at)


def whereabouts(store: Store, watched: WatchedUrl, start: UrlRecord | None) -> dict[str, Any]:
    """The `site` and `moved_to` that the start page shows the URL to have, or nothing.

    The URL itself stays, so that a redirect that ends is followed back. A consent wall or a parked domain has no
    articles, and so gives its name to no site.
    """
    if start is None or not store.count_articles(start.site):
        return {}
    has_moved = site_of(start.url) != site_of(watched.url)
    return {"site": start.site, "moved_to": start.url if has_moved else None}


def _finish(
    store: Store, watched: WatchedUrl, summary: CrawlSummary, started_at: datetime, free_at: datetime
) -> Message | None:
    now = clock.now()
    watched = replace(watched, **whereabouts(store, watched, summary.start))
    last_article_at = watched.last_story_at and min(watched.last_story_at, now)
    if summary.new or (last_article_at is None and not summary.error):
        last_article_at = now
    problem = summary.error or summary.blocked
    if problem is None and not summary.new:
        problem = why_silent(store, summary, last_article_at or now, now)
    problem = problem or why_in_doubt(store, watched.site)

    due_at = max(_next_time(store, watched, summary, started_at), free_at)
    closed_until = store.sites.get(watched.site).closed_until
    if closed_until and clock.is_pending(closed_until, MAX_PAUSE):
        due_at = max(due_at, closed_until)
    failures = watched.failures + 1 if summary.error else 0
    store.watched.finish(
        watched,
        due_at,
        site=watched.site,
        moved_to=watched.moved_to,
        last_run_at=now,
        last_story_at=last_article_at,
        failures=failures,
        problem=problem,
    )
    return problem


def _next_time(store: Store, watched: WatchedUrl, summary: CrawlSummary, started_at: datetime) -> datetime:
    now = clock.now()
    if summary.blocked and summary.start:
        return now + (watched.every or _wait_when_blocked(store, summary.start.site, now))
    if summary.error:
        return now + min(_FIRST_RETRY * (1 << min(watched.failures, _MAX_DOUBLINGS)), watched.every or MAX_START_WAIT)
    if summary.waiting:
        return now
    if watched.every:
        return started_at + watched.every
    latest = now + MAX_START_WAIT
    return min(store.pages.first_due(watched.key, started_at) or latest, latest)


def _wait_when_blocked(store: Store, site: str, now: datetime) -> timedelta:
    blocked_since = min((record.failing_since or now for record in recent_refusals(store, site)), default=now)
    return min(max((now - blocked_since) / 2, _MIN_WAIT_WHEN_BLOCKED), _MAX_WAIT_WHEN_BLOCKED)

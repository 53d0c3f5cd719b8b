"""The crawl of one start URL.

It goes in batches. The planner chooses some URLs, the visitor fetches them side by side in the event loop, and the
recorder writes down each visit in a thread, so that requests go on while the database is slow.
"""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from newsloom import clock
from newsloom.crawl.health import why_blocked, why_no_articles
from newsloom.crawl.planner import PARALLEL_REQUESTS, Planner
from newsloom.crawl.recorder import Recorder
from newsloom.crawl.state import CrawlState
from newsloom.crawl.visits import Visit, Visitor
from newsloom.fetch.response import Response
from newsloom.maintenance.recheck import Finding, recheck
from newsloom.maintenance.template_check import check_if_due
from newsloom.reader.reader import Reader
from newsloom.reader.validators import with_validators
from newsloom.records import Article
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord
from newsloom.tasks import cancel_and_wait, task_group
from newsloom.urls import url_key

Emit = Callable[[Article], Awaitable[None]]

# The others stay due, and a site that is down is spared their requests.
_MAX_FAILED_RECHECKS_IN_A_ROW = 3
# An article waits this long for others to be stored with. A run that is killed meanwhile fetches them again.
_GATHERING_SECONDS = 0.3


class CrawlEngine:
    def __init__(self, reader: Reader, state: CrawlState, emit: Emit | None = None) -> None:
        self._reader = replace(
            reader,
            site=state.site.site,
            verifier=state.repairer.verifier,
            keeps_tracking=False,
            render=state.options.render,
        )
        self._state = state
        self._store = state.store
        self._options = state.options
        self._summary = state.summary
        self._emit = emit
        self._recorder = Recorder(state)
        self._planner = Planner(state, self._recorder)
        self._started_at = clock.now()
        self._ends_at = time.monotonic() + (state.options.max_seconds or math.inf)

    async def run(self, response: Response, kind: UrlKind) -> None:
        """Crawls from the answer to the start URL."""
        state = self._state
        linked = state.discovery.record(response.url, kind, NamedBy.USER)
        await self._store.call(state.frontier.reopen_excluded)
        before = await self._store.call(state.frontier.with_history, linked)
        start = replace(before, checked_at=clock.now(), reason=None)
        state.frontier.settle(start)
        state.follows_article_links = kind is UrlKind.LIST
        if response.is_unchanged:
            visit = Visit(before, replace(start, state=State.READ))
        elif kind is UrlKind.LIST:
            visit = await self._visit_start_page(before, start, response)
        else:
            visit = Visit(before, replace(with_validators(start, response), state=State.READ), listing=response)
        await self._record([visit])
        await self._store.call(state.frontier.resume)
        await self._drain()
        self._summary.start = state.frontier.get(start.key)
        if self._options.is_watched:
            await self._recheck(await self._store.call(self._store.pages.due_by, start.start, clock.now()))
        else:
            await self._recheck(list(state.changed_articles.values()))
        await self._store.call(self._conclude)
        if self._options.limit is None and not self._summary.blocked:
            self._summary.events += await check_if_due(self._current_reader, self._store, self._options.check_every)

    async def run_again(self, records: Sequence[UrlRecord]) -> None:
        """Fetches just these URLs, and what the lists among them lead to."""
        for record in records:
            if record.state is not State.STORED:
                self._state.frontier.requeue(record)
        await self._drain()
        await self._recheck(records)
        await self._store.call(self._conclude)

    @property
    def _current_reader(self) -> Reader:
        return replace(self._reader, is_rendered_site=self._state.site.rendered)

    @property
    def _visitor(self) -> Visitor:
        return Visitor(self._current_reader, self._state.discovery, self._options, self._are_known)

    async def _are_known(self, urls: Collection[str]) -> bool:
        """Whether earlier runs have dealt with all these URLs."""
        keys = list(set(map(url_key, urls)))
        found = await self._store.call(self._store.pages.find, keys)
        return len(found) == len(keys) and not any(map(self._is_new_to_this_run, found.values()))

    def _is_new_to_this_run(self, record: UrlRecord) -> bool:
        if record.checked_at is None:
            return record.state is State.WAITING
        return record.checked_at >= self._started_at

    async def _visit_start_page(self, before: UrlRecord, start: UrlRecord, response: Response) -> Visit:
        fetched = await self._visitor.open(before, response)
        robots = await self._reader.client.robots(response.url)
        listings = self._state.discovery.site_listings(
            response.url, fetched.page.source.metadata.feeds, robots.sitemaps
        )
        # Before the start page is marked as read, after which it may be found unchanged and not read again.
        await self._store.call(self._state.frontier.offer, listings)
        return await self._visitor.read_list(before, start, fetched)

    async def _drain(self) -> None:
        repairer = self._state.repairer
        while True:
            if repairer.is_due:
                await self._reader.run_long_work(repairer.learn_what_is_due)
            if self._has_done_enough():
                break
            batch = await self._store.call(self._planner.next_batch)
            if not batch:
                break
            await self._visit_batch(batch)
        await self._store.call(self._record_leftovers)

    def _record_leftovers(self) -> None:
        """Writes down what only this run's memory holds."""
        self._recorder.offer_article_links()
        if not self._summary.waiting:
            self._recorder.record_unfinished_lists()
        self._store.pages.reschedule(list(self._state.scheduler.rescheduled()))

    def _has_done_enough(self) -> bool:
        summary = self._summary
        if self._options.limit is not None and summary.new >= self._options.limit:
            return True
        # However long the site's delay is, a turn must get further than its start page.
        has_progressed = summary.new + summary.dropped + summary.failed > 0
        return has_progressed and time.monotonic() > self._ends_at

    async def _visit_batch(self, batch: list[UrlRecord]) -> None:
        """Stops at the first URL that is not what it seemed, since the plan for the others may then be out of date."""
        proven_keys = await self._store.call(self._planner.proven_keys, batch)
        visitor = replace(self._visitor, proven_keys=proven_keys)
        pending = deque(batch)
        visits: asyncio.Queue[Visit | None] = asyncio.Queue()
        is_stopped = False

        async def fetch_pending() -> None:
            nonlocal is_stopped
            while pending and not is_stopped and not self._has_done_enough():
                visit = await visitor.visit(pending.popleft())
                is_stopped = is_stopped or visit.is_surprise
                visits.put_nowait(visit)

        async def fetch_all() -> None:
            async with task_group() as fetchers:
                for _ in batch[:PARALLEL_REQUESTS]:
                    fetchers.create_task(fetch_pending())

        fetching = asyncio.create_task(fetch_all())
        fetching.add_done_callback(lambda _: visits.put_nowait(None))
        try:
            async for group in _gathered(visits):
                await self._record(group)
                is_stopped = is_stopped or self._state.blocking_of(group[-1].record).is_wary
            fetching.result()
        finally:
            await cancel_and_wait(fetching)
        for record in pending:
            self._state.frontier.requeue(record)

    async def _record(self, visits: Sequence[Visit]) -> None:
        if self._emit is None:
            await self._store.call(self._recorder.record_all, visits)
            return
        # Whoever takes the articles may stop at any of them, and must have seen all that were stored by then.
        for visit in visits:
            if article := await self._store.call(self._recorder.record, visit):
                await self._emit(article)

    async def _recheck(self, due: Sequence[UrlRecord]) -> None:
        failures_in_a_row = 0
        for record in due:
            if record.state is not State.STORED:
                continue
            if time.monotonic() > self._ends_at:
                self._summary.waiting += 1
                continue
            finding = await recheck(self._current_reader, self._store, record)
            self._summary.count_recheck(finding)
            failures_in_a_row = failures_in_a_row + 1 if finding is Finding.UNREADABLE else 0
            if failures_in_a_row >= _MAX_FAILED_RECHECKS_IN_A_ROW:
                return

    def _conclude(self) -> None:
        """Says in the summary what the user must know of a run that was not complete."""
        state = self._state
        summary = self._summary
        was_stopped = state.article_blocking.is_blocked or state.list_blocking.is_blocked
        summary.blocked = why_blocked(self._store, state.site.site, was_stopped=was_stopped)
        summary.unfinished_lists = [record.url for record in self._store.pages.unfinished_lists(state.site.site)]
        has_more_to_do = summary.waiting and not was_stopped
        has_found_articles = summary.new or summary.out_of_range or summary.excluded
        if has_found_articles or has_more_to_do or self._store.count_articles(state.site.site):
            return
        summary.error = summary.blocked or why_no_articles(self._store, state.site.site)


async def _gathered(visits: asyncio.Queue[Visit | None]) -> AsyncIterator[list[Visit]]:
    """The visits up to None, in groups. A group ends after a moment, or with a visit that is not routine."""
    while visit := await visits.get():
        group = [visit]
        with suppress(TimeoutError):
            async with asyncio.timeout(_GATHERING_SECONDS):
                while visit.is_routine and (visit := await visits.get()):
                    group.append(visit)
        yield group
        if visit is None:
            return

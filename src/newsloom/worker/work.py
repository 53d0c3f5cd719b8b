"""What is due, and how each job is done. Whoever hands the jobs out needs to know no more than this."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any

from newsloom import clock
from newsloom.bulk.storing import store_queued
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.errors import StoreError
from newsloom.listed.run import hosts_at_once
from newsloom.listed.turns import due_urls, take_listed_turn, writing_limit
from newsloom.messages import Message
from newsloom.reader.reader import SharedResources
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.tasks import cancel_and_wait
from newsloom.worker.metrics import Metrics
from newsloom.worker.reports import report_progress
from newsloom.worker.turn import take_turn, whereabouts

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
"""How soon a worker notices that a site is due."""

# A turn must make no request later than two seconds after its site was paused or removed.
_PAUSE_POLL_SECONDS = 0.7
_WAIT_FOR_DATABASE_SECONDS = 3.0
# A fault of ours will most likely recur, and should not fill the log.
_WAIT_AFTER_FAULT = timedelta(hours=1)
# A listed host has one page in memory, where a site has a frontier and a batch of pages.
_LISTED_HOSTS_A_SITE = 8
# Enough for several workers. Each of them reads the whole queue every second.
_MAX_LISTED_JOBS = 2000


class JobKind(StrEnum):
    SITE = "site"
    ARCHIVE = "archive"
    LISTED_HOST = "listed"


@dataclass(frozen=True)
class Job:
    """No two workers may have the same job at once. Doing one that is no longer due does nothing."""

    kind: JobKind
    name: str
    watched_site: str | None = None
    """For a listed host, its site if that is watched too."""

    @property
    def lock(self) -> str:
        """Jobs with the same lock take turns, so that two machines never ask one host at once."""
        if self.watched_site:
            return f"{JobKind.SITE} {self.watched_site}"
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Work:
    store: Store
    shared: SharedResources
    options: CrawlOptions
    metrics: Metrics
    sites_at_once: int
    stops_when_done: bool = False
    _reported_keyless: set[str] = field(default_factory=set)

    def at_once(self, kind: JobKind) -> int:
        match kind:
            case JobKind.SITE:
                return self.sites_at_once
            case JobKind.LISTED_HOST:
                return min(self.sites_at_once * _LISTED_HOSTS_A_SITE, hosts_at_once())
            case JobKind.ARCHIVE:
                return 1  # it keeps every core busy

    @cached_property
    def _writing(self) -> asyncio.Semaphore:
        return writing_limit(self.store)

    async def due(self) -> list[Job]:
        jobs = await self.store.call(self._find_due)
        self.metrics.due.set(len(jobs))
        return jobs

    async def do(self, job: Job) -> None:
        if job.kind is JobKind.ARCHIVE:
            await self._read_archive(job.name)
            return
        if job.kind is JobKind.LISTED_HOST:
            await self._fetch_listed(job.name)
            return
        for key in [each.key for each in await self.store.call(self.store.watched.all, job.name)]:
            # It is read only now, since the turn of the site's URL before it may have taken minutes.
            watched = await self.store.call(self.store.watched.get, key)
            if watched and watched.is_due and not watched.lacks_key:
                await self._collect_while_active(watched)

    async def recover(self, error: Exception) -> None:
        """What was being done is still due, so it is enough to wait for the database."""
        if self.stops_when_done:
            raise error
        self.metrics.store_errors.inc()
        log.error("waiting for the database", extra={"error": str(error)})
        await asyncio.sleep(_WAIT_FOR_DATABASE_SECONDS)

    def _find_due(self) -> list[Job]:
        sites: dict[str, None] = {}
        for watched in self.store.watched.due():
            if watched.lacks_key:
                self._report_missing_key(watched)
            else:
                sites[watched.site] = None
        archives = self.store.archives.due(clock.now())
        jobs = [*(Job(JobKind.SITE, site) for site in sites), *(Job(JobKind.ARCHIVE, each) for each in archives)]
        return jobs + self._listed_jobs()

    def _listed_jobs(self) -> list[Job]:
        hosts = self.store.listed_hosts.due(_MAX_LISTED_JOBS)
        watched = {each.site for each in self.store.watched.all()} if hosts else set()
        return [Job(JobKind.LISTED_HOST, each.host, each.site if each.site in watched else None) for each in hosts]

    def _report_missing_key(self, watched: WatchedUrl) -> None:
        """The URL stays due, for a worker that has the key."""
        if watched.key not in self._reported_keyless:
            self._reported_keyless.add(watched.key)
            problem = Message(Reason.KEY_MISSING)
            self.store.watched.change([watched.key], problem=problem)
            log.warning("flagged", extra={"site": watched.site, "url": watched.url, "problem": str(problem)})

    async def _collect_while_active(self, watched: WatchedUrl) -> None:
        """Ends the turn as soon as a user, on any machine, pauses, removes or changes the URL. What is undone waits.

        It also ends if the articles turn out to be on another site, so that it goes on as that site's job.
        """
        store = self.store
        summary = CrawlSummary(watched.url)
        turn = asyncio.create_task(self._collect(watched, summary))
        reporting = asyncio.create_task(report_progress(store, watched, summary))
        try:
            move = await self._follow_turn(turn, watched, summary)
        finally:
            await cancel_and_wait(turn, reporting)
        if move:
            await store.call(store.watched.change, [watched.key], **move)

    async def _follow_turn(
        self, turn: asyncio.Task[None], watched: WatchedUrl, summary: CrawlSummary
    ) -> dict[str, Any]:
        """Waits until the turn has ended or must end. Gives the URL's new whereabouts, if they are the cause."""
        store = self.store
        found: dict[str, Any] = {}
        while True:
            await asyncio.wait([turn], timeout=_PAUSE_POLL_SECONDS)
            if turn.done():
                break
            if not await store.call(store.watched.is_unchanged, watched):
                return {}
            if summary.new and not found:
                start = await store.call(store.pages.start_url, watched.key)
                found = await store.call(whereabouts, store, watched, start)
            if found and found["site"] != watched.site:
                return found
        turn.result()
        return {}

    async def _collect(self, watched: WatchedUrl, summary: CrawlSummary) -> None:
        started = time.monotonic()
        context = {"site": watched.site, "url": watched.url}
        try:
            problem = await take_turn(self.shared, self.store, watched, self.options, summary)
        except StoreError:
            raise
        except Exception as error:  # a fault of ours on one site must not stop the others
            log.exception("failed", extra=context)
            fault = Message(Reason.WORKER_FAULT, error=type(error).__name__)
            await self.store.call(self.store.watched.finish, watched, clock.now() + _WAIT_AFTER_FAULT, problem=fault)
            return
        seconds = time.monotonic() - started
        self.metrics.count_run(summary, seconds)
        log.info("collected", extra=context | summary.counts() | {"seconds": round(seconds, 2)})
        for event in summary.events:
            details = {"change": event.change, "version": event.version, "reason": str(event.reason)}
            log.info("template", extra=context | details)
        # A problem whose counts have changed is still the same problem.
        if problem and (watched.problem is None or problem.reason is not watched.problem.reason):
            log.warning("flagged", extra=context | {"problem": str(problem)})
        elif watched.problem and not problem:
            log.info("recovered", extra=context)

    async def _fetch_listed(self, host: str) -> None:
        store = self.store
        listed = await store.call(store.listed_hosts.get, host)
        if listed is None or listed.due_at is None or listed.due_at > clock.now():
            return
        started = time.monotonic()
        context = {"site": listed.site, "host": host}
        try:
            records = await store.call(due_urls, store, host)
            summary = await take_listed_turn(self.shared, store, listed, self.options, self._writing, records)
        except StoreError:
            raise
        except Exception:  # a fault of ours on one host must not stop the others
            log.exception("failed", extra=context)
            await store.call(store.listed_hosts.reschedule, host, clock.now() + _WAIT_AFTER_FAULT)
            return
        seconds = time.monotonic() - started
        self.metrics.count_run(summary, seconds)
        log.info("fetched", extra=context | summary.counts() | {"seconds": round(seconds, 2)})
        if summary.blocked:
            log.warning("flagged", extra=context | {"problem": str(summary.blocked)})

    async def _read_archive(self, fingerprint: str) -> None:
        stop = threading.Event()
        reading = asyncio.create_task(self.store.call(store_queued, self.store, fingerprint, stop, self.options.models))
        try:
            await asyncio.shield(reading)
        finally:
            stop.set()
            await asyncio.wait([reading])

"""What is due, and how each piece is done. Whoever hands the pieces out needs to know no more than this."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from newsloom import clock
from newsloom.bulk.storing import store_queued
from newsloom.crawl.options import CrawlOptions
from newsloom.errors import StoreError
from newsloom.reader.reader import SharedResources
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.worker.metrics import Metrics
from newsloom.worker.turn import collect_watched

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
AFTER_STORE_ERROR_SECONDS = 3.0
_AFTER_FAULT = timedelta(hours=1)


class JobKind(StrEnum):
    SITE = "site"
    ARCHIVE = "archive"


@dataclass(frozen=True)
class Job:
    """No two workers may have the same job at once. Doing one that is no longer due does nothing."""

    kind: JobKind
    name: str


@dataclass(frozen=True)
class Work:
    store: Store
    shared: SharedResources
    options: CrawlOptions
    metrics: Metrics
    sites_at_once: int
    stops_when_done: bool = False

    def at_once(self, kind: JobKind) -> int:
        """An archive keeps every core busy."""
        return self.sites_at_once if kind is JobKind.SITE else 1

    def due(self) -> list[Job]:
        now = clock.now()
        sites, archives = self.store.watched.due_sites(now), self.store.archives.due(now)
        self.metrics.due.set(len(sites) + len(archives))
        return [*(Job(JobKind.SITE, site) for site in sites), *(Job(JobKind.ARCHIVE, each) for each in archives)]

    async def do(self, job: Job) -> None:
        if job.kind is JobKind.ARCHIVE:
            return await self._read_archive(job.name)
        for watched in self.store.watched.all(job.name):
            if not watched.paused and watched.due_at <= clock.now():
                await self._collect(watched)
        return None

    async def recover(self, error: Exception) -> None:
        """What was being done is still due, so it is enough to wait for the database."""
        if self.stops_when_done:
            raise error
        self.metrics.store_errors.inc()
        log.error("waiting for the database", extra={"error": str(error)})
        await asyncio.sleep(AFTER_STORE_ERROR_SECONDS)

    async def _collect(self, watched: WatchedUrl) -> None:
        started, told = time.monotonic(), {"site": watched.site, "url": watched.url}
        try:
            summary, problem = await collect_watched(self.shared, self.store, watched, self.options)
        except StoreError:
            raise
        except Exception as error:  # a fault of ours on one site must not stop the others
            log.exception("failed", extra=told)
            problem = f"newsloom failed on it ({type(error).__name__}); the worker's log has the details"
            return self.store.watched.finish(watched, clock.now() + _AFTER_FAULT, problem=problem)
        seconds = time.monotonic() - started
        self.metrics.count_run(summary, seconds)
        log.info("collected", extra=told | summary.counts() | {"seconds": round(seconds, 2)})
        for event in summary.events:
            log.info(
                "template", extra=told | {"change": event.change, "version": event.version, "reason": event.reason}
            )
        if problem and problem != watched.problem:
            log.warning("flagged", extra=told | {"problem": problem})
        elif watched.problem and not problem:
            log.info("recovered", extra=told)
        return None

    async def _read_archive(self, fingerprint: str) -> None:
        stop = threading.Event()
        reading = asyncio.ensure_future(
            asyncio.to_thread(store_queued, self.store, fingerprint, stop, self.options.models)
        )
        try:
            await asyncio.shield(reading)
        finally:
            stop.set()
            await asyncio.wait([reading])

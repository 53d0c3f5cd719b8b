"""Tells the store that a worker lives, and how far its turns have got. A report that fails holds up no work."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from secrets import token_hex

from newsloom.crawl.options import CrawlSummary
from newsloom.errors import StoreError
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.store.workers import HEARTBEAT

# Most turns find nothing new and are over by then, so they cost no write.
_PROGRESS_SECONDS = 1.0


@asynccontextmanager
async def showing_life(store: Store) -> AsyncIterator[None]:
    name = token_hex(8)
    has_stopped = asyncio.Event()

    async def note() -> None:
        with suppress(StoreError):
            await store.call(store.workers.note, name, has_stopped=has_stopped.is_set())

    async def beat() -> None:
        while not has_stopped.is_set():
            await note()
            with suppress(TimeoutError):
                await asyncio.wait_for(has_stopped.wait(), HEARTBEAT.total_seconds())
        await note()

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        has_stopped.set()
        await beating


async def report_progress(store: Store, watched: WatchedUrl, summary: CrawlSummary) -> None:
    """Until it is cancelled."""
    reported = None
    reported_at = time.monotonic()
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        counts = summary.counts()
        if counts != reported or time.monotonic() - reported_at >= HEARTBEAT.total_seconds():
            with suppress(StoreError):
                await store.call(store.watched.note_progress, watched, counts)
            reported = counts
            reported_at = time.monotonic()

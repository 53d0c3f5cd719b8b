"""The worker: does what is due, for as long as it runs."""

from __future__ import annotations

import asyncio
import logging
import signal
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from newsloom.crawl.options import Options
from newsloom.crawl.reader import open_shared
from newsloom.errors import StoreError
from newsloom.jobs.local import work_alone
from newsloom.jobs.metrics import Metrics
from newsloom.jobs.work import Work
from newsloom.store import Store

log = logging.getLogger(__name__)


def run_worker(db: str | Path, options: Options, sites_at_once: int, metrics: Metrics, *, once: bool) -> None:
    """Until SIGINT or SIGTERM or, with `once`, until nothing is due."""

    async def run(store: Store) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        async with open_shared() as shared:
            work = Work(store, shared, options, metrics, sites_at_once, stops_when_done=once)
            log.info("started", extra={"database": str(store.database)})
            if store.database.path:
                await work_alone(work)
            else:
                from newsloom.jobs.queue import work_from_queue

                await work_from_queue(work)

    with Store(db, create=True) as store, _as_only_worker(store), suppress(asyncio.CancelledError):
        asyncio.run(run(store))
    log.info("stopped")


def _as_only_worker(store: Store) -> AbstractContextManager[object]:
    """The lock ends with its process, so a killed worker is followed at once."""
    if (path := store.database.path) is None:
        return nullcontext()
    try:
        return FileLock(f"{path.resolve()}-worker").acquire(blocking=False)
    except Timeout:
        raise StoreError(f"another worker has {path}; for several workers, use PostgreSQL") from None

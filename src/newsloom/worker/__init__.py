"""The worker: does what is due, for as long as it runs."""

from __future__ import annotations

import asyncio
import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from newsloom.api.blocking import new_event_loop
from newsloom.crawl.options import CrawlOptions
from newsloom.errors import StoreError
from newsloom.maintenance.alerts.background import delivering_alerts
from newsloom.reader.reader import open_shared
from newsloom.store import Store
from newsloom.worker.local import work_alone
from newsloom.worker.metrics import Metrics
from newsloom.worker.reports import showing_life
from newsloom.worker.work import Work

log = logging.getLogger(__name__)


def run_worker(store: Store, options: CrawlOptions, sites_at_once: int, metrics: Metrics, *, once: bool) -> None:
    """Until SIGINT or SIGTERM or, with `once`, until nothing is due."""
    with _as_only_worker(store), asyncio.Runner(loop_factory=new_event_loop) as runner:
        loop = runner.get_loop()
        task = loop.create_task(_work(store, options, sites_at_once, metrics, once=once))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: task.done() or loop.call_soon_threadsafe(task.cancel))
        loop.run_until_complete(task)


@contextmanager
def worker_in_thread(db: str | Path, options: CrawlOptions, sites_at_once: int, metrics: Metrics) -> Iterator[None]:
    """With its own connections, so that callers who keep theirs busy cannot starve it."""

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_until_complete(task)

    with Store(db) as store, _as_only_worker(store):
        loop = new_event_loop()
        task = loop.create_task(_work(store, options, sites_at_once, metrics, once=False))
        thread = threading.Thread(target=run, name="worker")
        thread.start()
        try:
            yield
        finally:
            if thread.is_alive():
                loop.call_soon_threadsafe(task.cancel)
            thread.join()


async def _work(store: Store, options: CrawlOptions, sites_at_once: int, metrics: Metrics, *, once: bool) -> None:
    with suppress(asyncio.CancelledError):
        async with open_shared(options.models) as shared, delivering_alerts(store), showing_life(store):
            work = Work(store, shared, options, metrics, sites_at_once, stops_when_done=once)
            log.info("started", extra={"database": str(store.database)})
            if store.database.path:
                await work_alone(work)
            else:
                from newsloom.worker.queue import work_from_queue

                await work_from_queue(work)
    log.info("stopped")


def _as_only_worker(store: Store) -> AbstractContextManager[object]:
    """The lock ends with its process, so a killed worker is followed at once."""
    path = store.database.path
    if path is None:
        return nullcontext()
    try:
        return FileLock(f"{path.resolve()}-worker").acquire(blocking=False)
    except Timeout:
        raise StoreError(
            "another worker has {path}; stop it, serve with --no-worker, or use PostgreSQL for several", path=path
        ) from None

"""Delivers the alerts beside a worker or a crawl."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from newsloom.errors import StoreError
from newsloom.store import Store
from newsloom.tasks import cancel_and_wait

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
# A fault of ours or of the database will most likely recur, and should not fill the log.
_WAIT_AFTER_FAULT_SECONDS = 10.0
# A command must end, though a chat that takes 20 messages a minute may have hundreds waiting.
_MAX_LAST_SECONDS = 120


@asynccontextmanager
async def delivering_alerts(store: Store) -> AsyncIterator[None]:
    """While the block runs. If it ends by itself, what is left is sent then."""
    ended = asyncio.Event()
    task = asyncio.create_task(_deliver_until(ended, store))
    try:
        yield
        ended.set()
        await task
    finally:
        await cancel_and_wait(task)
    await deliver_waiting(store)


async def deliver_waiting(store: Store) -> None:
    """Sends what can be sent now, and warns of each alert that has more."""
    if not await store.call(store.alerts.exist):
        return
    from newsloom.maintenance.alerts.delivery import Deliverer  # most stores have no alert, and mail is slow to import

    await Deliverer(store, is_single_run=True).drain(_MAX_LAST_SECONDS)
    for alert in await store.call(store.alerts.all):
        if alert.waiting:
            cause = f": {alert.problem}" if alert.problem else ""
            log.warning("alert %d has %d left for the next run%s", alert.id, alert.waiting, cause)


async def _deliver_until(ended: asyncio.Event, store: Store) -> None:
    deliverer = None
    wait_seconds = _POLL_SECONDS
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), wait_seconds)
        if ended.is_set():
            return
        try:
            if deliverer is None and await store.call(store.alerts.exist):
                from newsloom.maintenance.alerts.delivery import Deliverer

                deliverer = Deliverer(store)
            has_more = deliverer is not None and await deliverer.run_round()
            wait_seconds = 0 if has_more else _POLL_SECONDS
        except StoreError as error:
            log.error("alerts wait for the database", extra={"error": str(error)})
            wait_seconds = _WAIT_AFTER_FAULT_SECONDS
        except Exception:
            log.exception("alerts failed")
            wait_seconds = _WAIT_AFTER_FAULT_SECONDS

"""Hands out the work among machines, through Procrastinate on PostgreSQL.

The queue holds nothing that lasts. A dead worker's job is deleted, not retried: its site is still due in the store, and
so is queued anew. For the same reason the queue has a schema for each version of Procrastinate, and no migrations.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from importlib.metadata import version

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from psycopg_pool import PoolTimeout

from newsloom.errors import StoreError
from newsloom.tasks import cancel_and_wait
from newsloom.worker.work import POLL_SECONDS, Job, JobKind, Work

_HEARTBEAT_SECONDS = 2
_DEAD_AFTER_SECONDS = 15
_SCHEMA = "newsloom_queue_" + "_".join(version("procrastinate").split(".")[:2])
_TASK = "work"


async def work_from_queue(work: Work) -> None:
    while True:
        try:
            return await _Session(work).run()
        except StoreError as error:
            await work.recover(error)


class _Session:
    """Lasts until the connection to the database breaks."""

    def __init__(self, work: Work) -> None:
        self._work = work
        options = work.store.database.connection_options() | {"options": f"-c search_path={_SCHEMA}"}
        connector = procrastinate.PsycopgConnector(kwargs=options, min_size=1, max_size=3, timeout=10)
        self._app = procrastinate.App(connector=connector)
        self._task = self._app.task(name=_TASK, pass_context=True)(self._do)
        self._ended: set[int | None] = set()
        self._errors: list[StoreError] = []

    async def run(self) -> None:
        store = self._work.store
        await store.call(store.database.ensure_schema, _SCHEMA, self._app.schema_manager.get_schema())
        try:
            async with self._app.open_async():
                tasks = [asyncio.create_task(each) for each in (self._feed(), *map(self._take, JobKind))]
                try:
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    await cancel_and_wait(*tasks)
                if not tasks[0].cancelled():
                    return tasks[0].result()
        except (ConnectorException, PoolTimeout) as error:
            raise self._broken() from error
        raise self._broken()

    def _broken(self) -> StoreError:
        return StoreError("the connection to {database} broke", database=self._work.store.database)

    async def _do(self, context: procrastinate.JobContext, kind: str, name: str) -> None:
        try:
            await self._work.do(Job(JobKind(kind), name))
        except StoreError as error:
            self._errors.append(error)
        finally:
            self._ended.add(context.job.id)

    async def _take(self, kind: JobKind) -> None:
        await self._app.run_worker_async(
            queues=[kind.value],
            concurrency=self._work.at_once(kind),
            delete_jobs="always",
            install_signal_handlers=False,
            shutdown_graceful_timeout=0,
            fetch_job_polling_interval=POLL_SECONDS,
            update_heartbeat_interval=_HEARTBEAT_SECONDS,
            stalled_worker_timeout=_DEAD_AFTER_SECONDS,
        )

    async def _feed(self) -> None:
        """Every worker does this, so there is no leader to lose."""
        manager = self._app.job_manager
        while True:
            ended, self._ended = self._ended, set()
            await asyncio.sleep(POLL_SECONDS)
            if self._errors:
                raise self._errors[0]
            queued = list(await manager.list_jobs_async())
            # A job that ended here is still in the queue if the connection broke just then.
            stale = {job.id for job in queued if job.id in ended}
            stale |= {job.id for job in await manager.get_stalled_jobs(seconds_since_heartbeat=_DEAD_AFTER_SECONDS)}
            for job_id in filter(None, stale):
                with suppress(ConnectorException):  # another worker was quicker
                    await manager.finish_job_by_id_async(job_id, Status.FAILED, delete_job=True)
            due = await self._work.due()
            locks = {job.lock for job in queued if job.id not in stale}
            if not due and self._work.stops_when_done:
                return
            for job in due:
                if job.lock not in locks:
                    with suppress(AlreadyEnqueued):
                        deferrer = self._task.configure(queue=job.kind.value, lock=job.lock, queueing_lock=job.lock)
                        await deferrer.defer_async(kind=job.kind.value, name=job.name)

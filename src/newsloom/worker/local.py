"""Hands out the work within one process, for SQLite."""

from __future__ import annotations

import asyncio

from newsloom.errors import StoreError
from newsloom.tasks import cancel_and_wait
from newsloom.worker.work import POLL_SECONDS, Job, JobKind, Work


async def work_alone(work: Work) -> None:
    running: dict[Job, asyncio.Task[None]] = {}
    try:
        while True:
            try:
                for job in [job for job, task in running.items() if task.done()]:
                    running.pop(job).result()
                free = {kind: work.at_once(kind) - sum(job.kind is kind for job in running) for kind in JobKind}
                for job in await work.due():
                    if job not in running and free[job.kind] > 0:
                        free[job.kind] -= 1
                        running[job] = asyncio.create_task(work.do(job))
            except StoreError as error:
                await work.recover(error)
                continue
            if running:
                await asyncio.wait(running.values(), timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            elif work.stops_when_done:
                return
            else:
                await asyncio.sleep(POLL_SECONDS)
    finally:
        await cancel_and_wait(*running.values())

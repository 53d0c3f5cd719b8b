"""Lets asynchronous code iterate over what a job emits."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from newsloom.tasks import cancel_and_wait

T = TypeVar("T")

Job = Callable[[Callable[[T], Awaitable[None]]], Coroutine[Any, Any, None]]
"""Work that hands each of its results to the function that it is given."""


async def stream_of(job: Job[T]) -> AsyncGenerator[T, None]:
    """Yields what `job` emits. Each emit waits for the caller to ask for more; closing the iterator cancels the job."""
    handed: asyncio.Queue[tuple[T] | None] = asyncio.Queue()
    taken = asyncio.Semaphore(0)

    async def emit(result: T) -> None:
        handed.put_nowait((result,))
        await taken.acquire()

    task = asyncio.create_task(job(emit))
    task.add_done_callback(lambda _: handed.put_nowait(None))
    try:
        while item := await handed.get():
            yield item[0]
            taken.release()
        task.result()
    finally:
        await cancel_and_wait(task)

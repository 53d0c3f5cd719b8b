"""Lets plain code iterate over an asynchronous job."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from newsloom.api.streams import Job

T = TypeVar("T")

# Host names are looked up in threads. With Python's handful, a few dead name servers would stall hundreds of hosts.
_MAX_THREADS = 64


def new_event_loop() -> asyncio.AbstractEventLoop:
    """For work on many hosts."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_MAX_THREADS))
    return loop


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    """As `results_of`, for work that has no results."""
    list(results_of(lambda _: work))


def results_of(job: Job[T]) -> Generator[T, None, None]:
    """Yields what `job` emits. Each emit waits for the caller to ask for more; closing the iterator cancels the job.

    The job has a thread of its own, so this works where an event loop is running, as in a notebook, and a slow caller
    does not make requests time out.
    """
    handed: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
    loop = new_event_loop()
    taken = asyncio.Semaphore(0)

    async def emit(result: T) -> None:
        handed.put((result,))
        await taken.acquire()

    task = loop.create_task(job(emit))

    def run() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop):
                loop.run_until_complete(task)
            handed.put(None)
        except BaseException as error:
            handed.put(error)

    def in_loop(callback: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the job has ended and its loop is closed
            loop.call_soon_threadsafe(callback)

    thread = threading.Thread(target=run, name="newsloom", daemon=True)
    thread.start()
    try:
        while isinstance(item := handed.get(), tuple):
            yield item[0]
            in_loop(taken.release)
        if item is not None:
            raise item
    finally:
        in_loop(task.cancel)
        thread.join(timeout=30)

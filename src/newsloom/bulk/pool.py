"""Maps a function over a stream on several cores, in order, holding only a few items at a time."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

from newsloom.errors import NewsloomError

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items travel in batches, since each message between processes has a fixed cost.
_MAX_BATCH_ITEMS = 8
# A small gzipped archive can hold many pages of the largest size, and only a few of those may be held at once.
_MAX_BATCH_BYTES = 2_000_000
# Results are taken in order, so a job needs some batches in hand while another job's slow one is waited for.
_BATCHES_PER_JOB = 3


class Pool:
    def __init__(self, jobs: int) -> None:
        """With one job there is no further process, and 0 stands for one on each core."""
        self._jobs = jobs or os.cpu_count() or 1
        self._executor: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As the built-in `map`. The function, the items and the results must be picklable."""
        if self._jobs == 1:
            yield from map(function, items)
            return
        from concurrent.futures.process import BrokenProcessPool  # slow to import, and one job needs none of it

        self._executor = self._executor or _start_executor(self._jobs)
        pending: deque[Future[list[Result]]] = deque()
        try:
            for batch in _batches(items):
                pending.append(self._executor.submit(_apply, function, batch))
                if len(pending) >= _BATCHES_PER_JOB * self._jobs:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenProcessPool:
            raise NewsloomError("one of the jobs was killed, perhaps for want of memory; try fewer") from None


def _start_executor(jobs: int) -> ProcessPoolExecutor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork is quicker, and safe only while this is the only thread.
    can_fork = threading.active_count() == 1 and sys.platform == "linux"
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    return ProcessPoolExecutor(jobs, context, _follow_parent)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        if len(batch) == _MAX_BATCH_ITEMS or sum(map(sys.getsizeof, batch)) > _MAX_BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(function, batch))


def _follow_parent() -> None:
    """The parent decides when to stop, and if it is killed, its jobs do not linger."""
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()

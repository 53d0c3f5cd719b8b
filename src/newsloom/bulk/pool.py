"""Maps a function over a stream on several cores, in order, holding only a few items at a time."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Self, TypeVar

from newsloom.errors import NewsloomError

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 8
_BATCHES_A_JOB = 3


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
        if self._jobs == 1:
            yield from map(function, items)
            return
        # A fork is quicker, and safe only while this is the only thread.
        can_fork = threading.active_count() == 1 and sys.platform == "linux"
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        self._executor = self._executor or ProcessPoolExecutor(self._jobs, context, _serve_parent)
        pending: deque[Future[list[Result]]] = deque()
        stream = iter(items)
        try:
            while (batch := list(islice(stream, _BATCH))) or pending:
                if batch:
                    pending.append(self._executor.submit(_apply, function, batch))
                if not batch or len(pending) >= _BATCHES_A_JOB * self._jobs:
                    yield from pending.popleft().result()
        except BrokenProcessPool:
            raise NewsloomError("one of the jobs was killed, perhaps for want of memory; try fewer") from None


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(function, batch))


def _serve_parent() -> None:
    """The parent decides when to stop, and if it is killed, its jobs do not linger."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()

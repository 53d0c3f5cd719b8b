"""Reads a site's stored articles again in the background, since a large site takes minutes."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from newsloom.errors import NewsloomError
from newsloom.maintenance.reread import Reread
from newsloom.messages import Message

log = logging.getLogger(__name__)


@dataclass
class RereadProgress:
    total: int
    read: int = 0
    changed: int = 0
    is_running: bool = True
    error: Message | None = None
    stop: threading.Event = field(default_factory=threading.Event)


class Rereads:
    """Each site's latest reread. One that the server's end cuts short loses nothing, and can be started again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[RereadProgress, threading.Thread]] = {}

    def of(self, site: str) -> RereadProgress | None:
        latest = self._latest.get(site)
        return latest[0] if latest else None

    def start(self, site: str, steps: Iterator[Reread], total: int) -> RereadProgress:
        progress = RereadProgress(total)
        thread = threading.Thread(target=_run, args=(steps, progress), name=f"reread {site}")
        with self._lock:
            self._cancel(site)
            self._latest[site] = (progress, thread)
            thread.start()
        return progress

    def cancel(self, site: str) -> None:
        """For a change of the template: a reread keeps to the one that was live when it began."""
        with self._lock:
            self._cancel(site)

    def close(self) -> None:
        for site in list(self._latest):
            self.cancel(site)

    def _cancel(self, site: str) -> None:
        if site in self._latest:
            progress, thread = self._latest.pop(site)
            progress.stop.set()
            thread.join()


def _run(steps: Iterator[Reread], progress: RereadProgress) -> None:
    try:
        for step in steps:
            progress.read += 1
            # A different kind is told, and never applied.
            if step.changes.keys() - {"kind"}:
                progress.changed += 1
            if progress.stop.is_set():
                break
    except NewsloomError as error:
        progress.error = error.message
    except Exception:
        log.exception("a reread failed")
        progress.error = Message("the reading stopped at a fault; the server's log has it")
    finally:
        progress.is_running = False


async def _rereads(request: Request) -> Rereads:
    rereads: Rereads = request.app.state.rereads
    return rereads


Rereading = Annotated[Rereads, Depends(_rereads)]

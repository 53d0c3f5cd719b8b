"""What is owed to each host: its turn, its pauses and its robots.txt. A worker keeps this from run to run."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from protego import Protego

from newsloom import clock
from newsloom.errors import FetchError

LONGEST_WAIT_SECONDS = 120
"""A host that asks for a longer pause is left for a later run."""
_LONGEST_PAUSE = timedelta(days=1)
_FAILURES_IN_A_ROW = 8
_REST = timedelta(minutes=1)


@dataclass(frozen=True)
class Robots:
    rules: Protego | FetchError
    expires_at: datetime


@dataclass
class Host:
    name: str
    crawl_delay_seconds: float = 0.0
    closed_until: datetime | None = None
    robots: dict[str, Robots] = field(default_factory=dict)
    """By origin."""
    reading_robots: asyncio.Lock = field(default_factory=asyncio.Lock)
    _why_closed: str = ""
    _failures: int = 0
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _answered_at: float = float("-inf")
    _paused_until: float = 0.0

    def wait_seconds(self, delay_seconds: float) -> float:
        free_at = max(self._paused_until, self._answered_at + max(delay_seconds, self.crawl_delay_seconds))
        return max(0.0, free_at - time.monotonic())

    @asynccontextmanager
    async def turn(self, delay_seconds: float) -> AsyncIterator[None]:
        """With a delay, a host has one request at a time and the delay counts from the end of the last."""
        async with self._turn:
            while not self._is_closed() and (wait := self.wait_seconds(delay_seconds)):
                await asyncio.sleep(wait)
            if self._is_closed():
                raise FetchError(self._why_closed)
            if delay_seconds or self.crawl_delay_seconds:
                try:
                    yield
                finally:
                    self._answered_at = time.monotonic()
                return
        yield
        self._answered_at = time.monotonic()

    def pause(self, seconds: float, why: str) -> None:
        if seconds > LONGEST_WAIT_SECONDS:
            pause = timedelta(seconds=min(seconds, _LONGEST_PAUSE.total_seconds()))
            self._close(pause, f"{why} and asked for a pause; raise this site's delay if it recurs")
        else:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def note(self, error: FetchError | None) -> None:
        """A host that keeps failing is left alone for a while, so that a run on a dead site ends soon."""
        self._failures = self._failures + 1 if error else 0
        if self._failures >= _FAILURES_IN_A_ROW:
            self._failures = 0
            self._close(_REST, str(error))

    def _close(self, span: timedelta, why: str) -> None:
        if not self._is_closed():
            self.closed_until, self._why_closed = clock.now() + span, why

    def _is_closed(self) -> bool:
        return self.closed_until is not None and clock.now() < self.closed_until

    def is_idle(self) -> bool:
        is_asked = self._turn.locked() or time.monotonic() - self._answered_at < _LONGEST_PAUSE.total_seconds() / 24
        return not (
            is_asked or self._is_closed() or any(each.expires_at > clock.now() for each in self.robots.values())
        )


class Hosts(dict[str, Host]):
    def __missing__(self, name: str) -> Host:
        if len(self) % 1000 == 999:
            for idle in [each for each, host in self.items() if host.is_idle()]:
                del self[idle]
        return self.setdefault(name, Host(name))

"""What is owed to each host: its turn, its pauses and its robots.txt. A worker keeps this from run to run."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from newsloom import clock
from newsloom.errors import FetchError
from newsloom.fetch.robots import Robots, RobotsCache
from newsloom.messages import Message
from newsloom.reasons import Reason

MAX_WAIT_SECONDS = 120
"""A host that asks for a longer pause is left for a later run."""
MAX_PAUSE = timedelta(days=1)
"""A longer `Retry-After` is more likely a mistake than a wish."""

# A host that keeps failing is left alone for a while, so that a run on a dead site ends soon.
_MAX_FAILURES_IN_A_ROW = 8
_REST = timedelta(minutes=1)
_ROBOTS_FAILURE_LIFETIME = timedelta(seconds=30)
# Longer than any delay between two requests.
_IDLE_AFTER_SECONDS = 3600
_HOSTS_BETWEEN_SWEEPS = 1000


@dataclass(frozen=True)
class Pause:
    """A time in which a host gets no request at all."""

    until: datetime
    why: Message


@dataclass(frozen=True)
class _Failure:
    why: Message
    is_lasting: bool
    until: datetime


@dataclass
class Host:
    name: str
    crawl_delay_seconds: float = 0.0
    reading_robots: asyncio.Lock = field(default_factory=asyncio.Lock)
    _robots_failures: dict[str, _Failure] = field(default_factory=dict)
    """By origin."""
    _pause: Pause | None = None
    _failures: int = 0
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _answered_at: float = -math.inf
    _waits_until: float = 0.0

    @property
    def pause(self) -> Pause | None:
        """The pause that is under way."""
        return self._pause if self._pause and clock.is_pending(self._pause.until, MAX_PAUSE) else None

    def wait_seconds(self, delay_seconds: float) -> float:
        free_at = max(self._waits_until, self._answered_at + max(delay_seconds, self.crawl_delay_seconds))
        return max(0.0, free_at - time.monotonic())

    @asynccontextmanager
    async def turn(self, delay_seconds: float) -> AsyncIterator[None]:
        """With a delay, a host has one request at a time, and the delay counts from the end of the last."""
        async with self._turn:
            while self.pause is None and (wait := self.wait_seconds(delay_seconds)):
                await asyncio.sleep(wait)
            if pause := self.pause:
                raise FetchError(pause.why)
            if delay_seconds or self.crawl_delay_seconds:
                try:
                    yield
                finally:
                    self._answered_at = time.monotonic()
                return
        yield
        self._answered_at = time.monotonic()

    def obey(self, robots: Robots) -> None:
        self.crawl_delay_seconds = robots.crawl_delay_seconds
        self._answered_at = max(self._answered_at, robots.answered_at)

    def note_robots_failure(self, origin: str, error: FetchError) -> None:
        self._robots_failures[origin] = _Failure(error.message, error.lasting, clock.now() + _ROBOTS_FAILURE_LIFETIME)

    def robots_failure(self, origin: str) -> FetchError | None:
        """Why the origin's robots.txt could not be read a moment ago."""
        failure = self._robots_failures.get(origin)
        if failure is None or not clock.is_pending(failure.until, _ROBOTS_FAILURE_LIFETIME):
            return None
        return FetchError(failure.why, lasting=failure.is_lasting)

    def back_off(self, seconds: float, cause: Message) -> None:
        """For a host that has asked us to wait."""
        if seconds <= MAX_WAIT_SECONDS:
            self._waits_until = max(self._waits_until, time.monotonic() + seconds)
        else:
            span = timedelta(seconds=min(seconds, MAX_PAUSE.total_seconds()))
            self._begin_pause(span, Message(Reason.ASKED_FOR_PAUSE, cause=cause))

    def note_success(self) -> None:
        self._failures = 0

    def note_failure(self, error: FetchError) -> None:
        self._failures += 1
        if self._failures >= _MAX_FAILURES_IN_A_ROW:
            self._failures = 0
            self._begin_pause(_REST, error.message)

    def is_idle(self) -> bool:
        """Whether nothing is owed to the host, so that it may be forgotten."""
        is_in_use = self._turn.locked() or time.monotonic() - self._answered_at < _IDLE_AFTER_SECONDS
        return not (is_in_use or self.pause)

    def _begin_pause(self, span: timedelta, why: Message) -> None:
        until = clock.now() + span
        if self.pause is None or self.pause.until < until:
            self._pause = Pause(until, why)


class Hosts(dict[str, Host]):
    def __init__(self, robots: RobotsCache | None = None) -> None:
        super().__init__()
        self.robots = robots or RobotsCache()

    def __missing__(self, name: str) -> Host:
        if (len(self) + 1) % _HOSTS_BETWEEN_SWEEPS == 0:
            for idle in [each for each, host in self.items() if host.is_idle()]:
                del self[idle]
        return self.setdefault(name, Host(name))

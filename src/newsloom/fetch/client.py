"""Fetching as a good guest: robots.txt, a pause between requests to a host, and patience with passing failures."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import partial

from protego import Protego

from newsloom.addresses import host_of, origin_of, site_of
from newsloom.errors import FetchError
from newsloom.fetch.transport import AGENT_NAME, Response, Transport
from newsloom.page.document import MAX_PAGE_BYTES

_MOST_REDIRECTS = 10
_TRIES = 3
_LONGEST_WAIT_SECONDS = 120
_ROBOTS_BYTES = 512 * 1024
"""RFC 9309 has crawlers read at least 500 KiB."""

Send = Callable[[str], Awaitable[Response]]


class ForbiddenError(FetchError):
    """robots.txt forbids the address, or it leads off the site."""


@dataclass
class _Host:
    delay_seconds: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    free_at: float = 0.0


class Client:
    def __init__(self, transport: Transport, delay_seconds: float) -> None:
        self.transport = transport
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(delay_seconds))
        self._robots: dict[str, asyncio.Future[Protego | FetchError]] = {}

    async def get(self, url: str, *, site: str | None = None, most_bytes: int = MAX_PAGE_BYTES) -> Response:
        """The successful answer at the end of any redirects. With `site`, they may not leave it."""

        async def send(hop: str) -> Response:
            if site and site_of(hop) != site:
                raise ForbiddenError(f"it leads to another site, {site_of(hop)}", lasting=True)
            if not (await self.robots(hop)).can_fetch(hop, AGENT_NAME):
                raise ForbiddenError(f"the robots.txt of {host_of(hop)} forbids it", lasting=True)
            return await self._send(hop, most_bytes)

        response = await follow_redirects(url, send)
        if not 200 <= response.status < 300:
            raise response.error()
        return response

    async def robots(self, url: str) -> Protego:
        origin = origin_of(url)
        if origin not in self._robots:
            self._robots[origin] = asyncio.ensure_future(self._read_robots(origin))
        rules = await self._robots[origin]
        if isinstance(rules, FetchError):
            raise FetchError(str(rules), lasting=rules.lasting)
        return rules

    async def _read_robots(self, origin: str) -> Protego | FetchError:
        """As RFC 9309 has it: with no file everything is allowed, and with a failing server nothing."""
        try:
            response = await follow_redirects(f"{origin}/robots.txt", partial(self._send, most_bytes=MAX_PAGE_BYTES))
        except _RedirectLoopError:
            return Protego.parse("")
        except FetchError as error:
            return error
        if response.may_pass:
            return FetchError(f"{response.error()} for robots.txt, so nothing may be fetched there for now")
        text = response.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
        rules, host = Protego.parse(text), self._hosts[host_of(origin)]
        extra = min(rules.crawl_delay(AGENT_NAME) or 0, _LONGEST_WAIT_SECONDS) - host.delay_seconds
        if extra > 0:
            host.delay_seconds += extra
            host.free_at += extra
        return rules

    async def _send(self, url: str, most_bytes: int) -> Response:
        host, tries = self._hosts[host_of(url)], 0
        while True:
            tries += 1
            pause = max(host.delay_seconds, 0.1) * 2**tries
            try:
                response = await self._in_turn(host, partial(self.transport.send, url, most_bytes=most_bytes))
            except FetchError as error:
                if error.lasting or tries == _TRIES - 1:
                    raise
            else:
                if not response.may_pass:
                    return response
                asked = _retry_after(response)
                if asked or response.status in {429, 503}:
                    host.free_at = max(host.free_at, time.monotonic() + min(asked or pause, _LONGEST_WAIT_SECONDS))
                if tries == _TRIES or asked > _LONGEST_WAIT_SECONDS:
                    return response
            await asyncio.sleep(min(pause, 2))

    @staticmethod
    async def _in_turn(host: _Host, send: Callable[[], Awaitable[Response]]) -> Response:
        """With a delay, a host has one request at a time and the delay counts from the end of the last."""
        async with host.turn:
            while (wait := host.free_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if host.delay_seconds:
                try:
                    return await send()
                finally:
                    host.free_at = time.monotonic() + host.delay_seconds
        return await send()


class _RedirectLoopError(FetchError):
    pass


async def follow_redirects(url: str, send: Send) -> Response:
    for _ in range(_MOST_REDIRECTS):
        response = await send(url)
        if response.redirect is None:
            return response
        url = response.redirect
    raise _RedirectLoopError(f"{host_of(url)} redirects in a loop", lasting=True)


def _retry_after(response: Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    try:
        return float(value) if value.isdecimal() else max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0

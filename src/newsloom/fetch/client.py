"""Fetching as a good guest: robots.txt, a pause between requests to a host, and patience with passing failures."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import partial
from weakref import WeakValueDictionary

from newsloom import clock
from newsloom.errors import FetchError, InputError
from newsloom.fetch.assets import AssetCache
from newsloom.fetch.hosts import MAX_WAIT_SECONDS, Host, Hosts, Pause
from newsloom.fetch.redirects import Send, follow_redirects
from newsloom.fetch.response import Response
from newsloom.fetch.robots import Robots
from newsloom.fetch.transport import Transport, UnreachableError
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reasons import Reason
from newsloom.urls import host_of, origin_of, site_of
from newsloom.urls.parsing import SchemelessUrl, site_of_host

# What these do not get is left to a later run.
_MAX_TRIES = 4
_MAX_TRIES_TO_CONNECT = 2
_MIN_RETRY_SECONDS = 0.05
_MAX_RETRY_SECONDS = 2
# Two copies of a page differ by a timestamp or a token.
_SAME_LENGTH_BYTES = 100
# What a site without https gives. A refused certificate is not among them: it may be an attack.
_NO_HTTPS = frozenset(
    {
        Reason.CANNOT_CONNECT,
        Reason.CONNECT_TIMEOUT,
        Reason.HTTP_ONLY,
        Reason.HANDSHAKE_FAILED,
        Reason.TLS_FAILED,
        Reason.PROXY_REFUSED,
    }
)

Conditions = Callable[[str], Mapping[str, str]]
"""Gives the headers that ask for a URL only if it has changed."""


def check_delay(seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise InputError("the delay must be 0 seconds or more, not {seconds}", seconds=seconds)


class Client:
    def __init__(self, transport: Transport, delay_seconds: float, hosts: Hosts) -> None:
        self.transport = transport
        self.assets = AssetCache()
        self._delay_seconds = delay_seconds
        self._hosts = hosts
        self._asked: WeakValueDictionary[str, Host] = WeakValueDictionary()

    async def get(
        self,
        url: str,
        *,
        site: str | None = None,
        max_bytes: int = MAX_PAGE_BYTES,
        conditions: Conditions | None = None,
    ) -> Response:
        """The successful answer at the end of any redirects. With `site`, they may not leave it."""

        async def send(hop: str) -> Response:
            if site and site_of(hop) != site:
                raise FetchError(Reason.REDIRECTED_OFF_SITE, site=site_of(hop), lasting=True)
            robots = await self._robots_that_allow(hop)
            headers = conditions(hop) if conditions else None
            response = await self._send(hop, partial(self.transport.send, headers=headers, max_bytes=max_bytes))
            robots.answered_at = time.monotonic()
            return response

        if isinstance(url, SchemelessUrl):
            url = await self._with_working_scheme(url)
        response = await follow_redirects(url, send)
        if response.is_success or (conditions and response.is_unchanged):
            return response
        raise response.error()

    async def send_politely(
        self, url: str, *, method: str = "GET", headers: Mapping[str, str] | None = None, data: bytes | None = None
    ) -> Response:
        """One hop, for a request that a rendered page makes at our bidding. Any status is an answer."""
        await self._robots_that_allow(url)
        return await self._send(url, partial(self.transport.send, method=method, headers=headers, data=data))

    def delay_seconds_for(self, url: str) -> float:
        return max(self._delay_seconds, self._hosts[host_of(url)].crawl_delay_seconds)

    async def robots(self, url: str) -> Robots:
        """The rules for the URL's origin. Raises while they cannot be read."""
        origin = origin_of(url)
        route = (origin, self.transport.proxy_for(url))
        host = self._hosts[host_of(url)]
        async with host.reading_robots:
            robots = self._hosts.robots.get(route)
            if robots is None:
                robots = await self._read_robots(origin, host)
                self._hosts.robots.put(route, robots)
        host.obey(robots)
        return robots

    def free_at(self, site: str) -> datetime:
        """When every host of the site that was asked may be asked again, from here or from another machine."""
        now = clock.now()
        moments = [now]
        for host in self._hosts_of(site):
            moments.append(now + timedelta(seconds=host.wait_seconds(self._delay_seconds)))
            if host.pause:
                moments.append(host.pause.until)
        return max(moments)

    def asked_pause(self, site: str) -> Pause | None:
        """The longest pause that a host of the site has asked for, if one is under way."""
        pauses = [host.pause for host in self._hosts_of(site)]
        asked = [pause for pause in pauses if pause and pause.why.reason is Reason.ASKED_FOR_PAUSE]
        return max(asked, key=lambda pause: pause.until, default=None)

    def _hosts_of(self, site: str) -> list[Host]:
        return [host for host in self._asked.values() if site_of_host(host.name) == site]

    async def _with_working_scheme(self, url: SchemelessUrl) -> str:
        """https, or http where the host has no https. The user's headers and cookies never go in the clear unasked."""
        try:
            await self.robots(url)
        except FetchError as error:
            if error.message.reason not in _NO_HTTPS or self.transport.sends_own_headers(url):
                raise
            return url.with_http
        return str(url)

    async def _robots_that_allow(self, url: str) -> Robots:
        robots = await self.robots(url)
        if not robots.allows(url):
            raise FetchError(Reason.ROBOTS_FORBIDS, host=host_of(url), lasting=True)
        return robots

    async def _read_robots(self, origin: str, host: Host) -> Robots:
        """As RFC 9309 has it: with no file everything is allowed, and with a failing server nothing."""
        if failure := host.robots_failure(origin):
            raise failure
        try:
            send = partial(self._send, exchange=self.transport.send)
            response = await follow_redirects(f"{origin}/robots.txt", send, in_pages=False)
            if response.may_pass:
                raise FetchError(Reason.ROBOTS_UNAVAILABLE, cause=response.error().message)
        except FetchError as error:
            if error.message.reason is Reason.REDIRECT_LOOP:
                return Robots.parse(b"")
            host.note_robots_failure(origin, error)
            raise
        return Robots.parse(response.body if response.is_success else b"")

    async def _send(self, url: str, exchange: Send) -> Response:
        """One hop, tried again while its failure may pass."""
        host = self._hosts[host_of(url)]
        self._asked[host.name] = host
        longest_cut = 0
        for tries in range(1, _MAX_TRIES + 1):
            retry_seconds = max(self._delay_seconds, _MIN_RETRY_SECONDS) * (1 << tries)
            response = await self._try_once(host, url, exchange, tries)
            if response and response.may_pass:
                asked_seconds = response.retry_after_seconds
                if asked_seconds or response.asks_to_slow_down:
                    host.back_off(asked_seconds or min(retry_seconds, MAX_WAIT_SECONDS), response.error().message)
                if tries == _MAX_TRIES or asked_seconds > MAX_WAIT_SECONDS:
                    host.note_failure(response.error())
                    return response
            elif response:
                # What may be cut is whole if it comes again just as long.
                came_again = longest_cut > 0 and abs(longest_cut - len(response.body)) < _SAME_LENGTH_BYTES
                if not response.may_be_cut or came_again:
                    host.note_success()
                    return response
                longest_cut = max(longest_cut, len(response.body), 1)
            await asyncio.sleep(min(retry_seconds, _MAX_RETRY_SECONDS))
        raise FetchError(Reason.DAMAGED_RESPONSE, host=host.name)

    async def _try_once(self, host: Host, url: str, exchange: Send, tries: int) -> Response | None:
        """None after a failure that is worth another try."""
        async with host.turn(self._delay_seconds):
            try:
                return await exchange(url)
            except FetchError as error:
                if error.lasting:
                    raise
                max_tries = _MAX_TRIES_TO_CONNECT if isinstance(error, UnreachableError) else _MAX_TRIES
                if tries < max_tries:
                    return None
                host.note_failure(error)
                raise

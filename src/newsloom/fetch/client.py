"""Fetching as a good guest: robots.txt, a pause between requests to a host, and patience with passing failures."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, timedelta
from functools import partial

from protego import Protego

from newsloom import clock
from newsloom.errors import FetchError, InputError
from newsloom.fetch.hosts import MAX_WAIT_SECONDS, ROBOTS_LIFETIME, Host, Hosts, Pause, Robots
from newsloom.fetch.response import Response
from newsloom.fetch.transport import AGENT_NAME, Transport, UnreachableError
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reasons import Reason
from newsloom.urls import host_of, origin_of, site_of
from newsloom.urls.parsing import site_of_host

# Twice what RFC 9309 asks of a crawler, which leaves room for a consent redirect and back.
_MAX_REDIRECTS = 10
# What these do not get is left to a later run.
_MAX_TRIES = 4
_MAX_TRIES_TO_CONNECT = 2
_MIN_RETRY_SECONDS = 0.05
_MAX_RETRY_SECONDS = 2
# With a longer Crawl-delay, a site's articles would come faster than we may fetch them.
_MAX_CRAWL_DELAY_SECONDS = 600
# RFC 9309 has crawlers read at least 500 KiB.
_MAX_ROBOTS_BYTES = 512 * 1024
_ROBOTS_FAILURE_LIFETIME = timedelta(seconds=30)
# Two copies of a page differ by a timestamp or a token.
_SAME_LENGTH_BYTES = 100

Send = Callable[[str], Awaitable[Response]]
Conditions = Callable[[str], Mapping[str, str]]
"""Gives the headers that ask for a URL only if it has changed."""


def check_delay(seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise InputError("the delay must be 0 seconds or more, not {seconds}", seconds=seconds)


class Client:
    def __init__(self, transport: Transport, delay_seconds: float, hosts: Hosts) -> None:
        self.transport = transport
        self._delay_seconds = delay_seconds
        self._hosts = hosts
        self._asked: dict[str, Host] = {}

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
            if not (await self.robots(hop)).can_fetch(hop, AGENT_NAME):
                raise FetchError(Reason.ROBOTS_FORBIDS, host=host_of(hop), lasting=True)
            return await self._send(hop, max_bytes, conditions(hop) if conditions else None)

        response = await follow_redirects(url, send)
        if response.is_success or (conditions and response.is_unchanged):
            return response
        raise response.error()

    async def robots(self, url: str) -> Protego:
        """The rules for the URL's origin. Raises while they cannot be read."""
        origin = origin_of(url)
        host = self._hosts[host_of(url)]
        async with host.reading_robots:
            if origin not in host.robots or not host.robots[origin].is_current:
                host.robots[origin] = await self._read_robots(origin, host)
        rules = host.robots[origin].rules
        if isinstance(rules, FetchError):
            raise FetchError(rules.message, lasting=rules.lasting)
        return rules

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

    async def _read_robots(self, origin: str, host: Host) -> Robots:
        """As RFC 9309 has it: with no file everything is allowed, and with a failing server nothing."""
        text = ""
        try:
            send = partial(self._send, max_bytes=MAX_PAGE_BYTES)
            response = await follow_redirects(f"{origin}/robots.txt", send, refresh=False)
            if response.may_pass:
                raise FetchError(Reason.ROBOTS_UNAVAILABLE, cause=response.error().message)
            if response.is_success:
                text = response.body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        except FetchError as error:
            if error.message.reason is not Reason.REDIRECT_LOOP:
                return Robots(error.with_traceback(None), clock.now() + _ROBOTS_FAILURE_LIFETIME)
        rules = Protego.parse(text)
        host.crawl_delay_seconds = min(rules.crawl_delay(AGENT_NAME) or 0, _MAX_CRAWL_DELAY_SECONDS)
        return Robots(rules, clock.now() + ROBOTS_LIFETIME)

    async def _send(self, url: str, max_bytes: int, headers: Mapping[str, str] | None = None) -> Response:
        """One hop, tried again while its failure may pass."""
        host = self._hosts[host_of(url)]
        self._asked[host.name] = host
        longest_cut = 0
        for tries in range(1, _MAX_TRIES + 1):
            retry_seconds = max(self._delay_seconds, _MIN_RETRY_SECONDS) * (1 << tries)
            response = await self._try_once(host, url, max_bytes, headers, tries)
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

    async def _try_once(
        self, host: Host, url: str, max_bytes: int, headers: Mapping[str, str] | None, tries: int
    ) -> Response | None:
        """None after a failure that is worth another try."""
        async with host.turn(self._delay_seconds):
            try:
                return await self.transport.send(url, headers=headers, max_bytes=max_bytes)
            except FetchError as error:
                if error.lasting:
                    raise
                max_tries = _MAX_TRIES_TO_CONNECT if isinstance(error, UnreachableError) else _MAX_TRIES
                if tries < max_tries:
                    return None
                host.note_failure(error)
                raise


async def follow_redirects(url: str, send: Send, *, refresh: bool = True) -> Response:
    """With `refresh`, a meta refresh counts as a redirect."""
    for _ in range(_MAX_REDIRECTS):
        response = await send(url)
        target = response.redirect
        if target is None and refresh:
            target = response.refresh
        if target is None:
            return response
        url = target
    raise FetchError(Reason.REDIRECT_LOOP, host=host_of(url), lasting=True)

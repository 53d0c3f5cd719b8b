"""Fetching as a good guest: robots.txt, a pause between requests to a host, and patience with passing failures."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial

from protego import Protego

from newsloom import clock
from newsloom.errors import FetchError
from newsloom.fetch.hosts import LONGEST_WAIT_SECONDS, Host, Hosts, Robots
from newsloom.fetch.response import Response
from newsloom.fetch.transport import AGENT_NAME, Transport, UnreachableError
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.urls import host_of, origin_of, site_of

_MAX_REDIRECTS = 10
_TRIES, _TRIES_TO_CONNECT = 4, 2
_LONGEST_CRAWL_DELAY_SECONDS = 600
_ROBOTS_BYTES = 512 * 1024
"""RFC 9309 has crawlers read at least 500 KiB."""
_ROBOTS_LAST, _ROBOTS_FAILURE_LASTS = timedelta(hours=24), timedelta(seconds=30)

Send = Callable[[str], Awaitable[Response]]
Conditions = Callable[[str], Mapping[str, str]]
"""Gives the headers that ask for an address only if it has changed."""


class ForbiddenError(FetchError):
    """robots.txt forbids the address, or it leads off the site."""


class Client:
    def __init__(self, transport: Transport, delay_seconds: float, hosts: Hosts) -> None:
        self.transport, self._delay_seconds, self._hosts = transport, delay_seconds, hosts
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
                raise ForbiddenError("it leads to another site, {site}", site=site_of(hop), lasting=True)
            if not (await self.robots(hop)).can_fetch(hop, AGENT_NAME):
                raise ForbiddenError("the robots.txt of {host} forbids it", host=host_of(hop), lasting=True)
            return await self._send(hop, max_bytes, conditions(hop) if conditions else None)

        response = await follow_redirects(url, send)
        if not (200 <= response.status < 300 or (conditions and response.is_unchanged)):
            raise response.error()
        return response

    async def robots(self, url: str) -> Protego:
        origin, host = origin_of(url), self._hosts[host_of(url)]
        async with host.reading_robots:
            if origin not in host.robots or host.robots[origin].expires_at <= clock.now():
                host.robots[origin] = await self._read_robots(origin, host)
        rules = host.robots[origin].rules
        if isinstance(rules, FetchError):
            raise FetchError(str(rules), lasting=rules.lasting)
        return rules

    def free_at(self, site: str) -> datetime:
        """When every host of the site that was asked may be asked again, from here or from another machine."""
        now, hosts = clock.now(), [host for host in self._asked.values() if site_of(f"http://{host.name}/") == site]
        waits = (now + timedelta(seconds=host.wait_seconds(self._delay_seconds)) for host in hosts)
        return max(now, now, *waits, *(host.closed_until for host in hosts if host.closed_until))

    async def _read_robots(self, origin: str, host: Host) -> Robots:
        """As RFC 9309 has it: with no file everything is allowed, and with a failing server nothing."""
        try:
            send = partial(self._send, max_bytes=MAX_PAGE_BYTES)
            response = await follow_redirects(f"{origin}/robots.txt", send, refresh=False)
            if response.may_pass:
                raise FetchError(
                    "{value} for robots.txt, so nothing may be fetched there for now", value=response.error()
                )
            text = response.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
        except _RedirectLoopError:
            text = ""
        except FetchError as error:
            return Robots(error.with_traceback(None), clock.now() + _ROBOTS_FAILURE_LASTS)
        rules = Protego.parse(text)
        host.crawl_delay_seconds = min(rules.crawl_delay(AGENT_NAME) or 0, _LONGEST_CRAWL_DELAY_SECONDS)
        return Robots(rules, clock.now() + _ROBOTS_LAST)

    async def _send(self, url: str, max_bytes: int, headers: Mapping[str, str] | None = None) -> Response:
        host = self._asked[host_of(url)] = self._hosts[host_of(url)]
        longest: Response | None = None
        for tries in range(1, _TRIES + 1):
            pause = max(self._delay_seconds, 0.05) * 2**tries
            async with host.turn(self._delay_seconds):
                try:
                    response = await self.transport.send(url, headers=headers, max_bytes=max_bytes)
                except FetchError as error:
                    if error.lasting:
                        raise
                    if tries >= (_TRIES_TO_CONNECT if isinstance(error, UnreachableError) else _TRIES):
                        host.note(error)
                        raise
                    response = None
            if response and response.may_pass:
                if (asked := _retry_after(response)) or response.status in {429, 503}:
                    host.pause(asked or min(pause, LONGEST_WAIT_SECONDS), str(response.error()))
                if tries == _TRIES or asked > LONGEST_WAIT_SECONDS:
                    host.note(response.error())
                    return response
            elif response:
                # What may be cut is whole if it comes again just as long.
                if not response.may_be_cut or (longest and abs(len(longest.body) - len(response.body)) < 100):
                    host.note(None)
                    return response
                longest = max(longest or response, response, key=lambda each: len(each.body))
            await asyncio.sleep(min(pause, 2))
        raise FetchError("{name} sent a cut or damaged answer", name=host.name)


class _RedirectLoopError(FetchError):
    pass


async def follow_redirects(url: str, send: Send, *, refresh: bool = True) -> Response:
    for _ in range(_MAX_REDIRECTS):
        response = await send(url)
        if (target := response.redirect or (response.refresh if refresh else None)) is None:
            return response
        url = target
    raise _RedirectLoopError("{host} redirects in a loop", host=host_of(url), lasting=True)


def _retry_after(response: Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    try:
        if value.isdecimal():
            return float(value)
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - clock.now()).total_seconds())

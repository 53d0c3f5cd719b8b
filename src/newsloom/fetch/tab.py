"""One page in the browser. It has no network of its own: its requests go through our client."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playwright.async_api import Error, Page, Request, Route
from playwright.async_api import TimeoutError as NotSettledError

from newsloom.errors import FetchError
from newsloom.fetch import tab_scripts
from newsloom.fetch.client import Client
from newsloom.fetch.redirects import follow_redirects
from newsloom.fetch.response import Response
from newsloom.text.encoding import encoding_of
from newsloom.urls import origin_of, resolve

_DATA_TYPES = frozenset({"script", "xhr", "fetch"})
_LIST_TYPES = _DATA_TYPES | {"stylesheet"}
# An image's size helps to tell whether it belongs to an article.
_ARTICLE_TYPES = _LIST_TYPES | {"image"}
_ASSET_TYPES = frozenset({"script", "stylesheet", "image"})
_MAX_REQUESTS = 300
# A batch of entries takes one request, and perhaps a few for counters.
_MAX_REQUESTS_FOR_MORE = 10
_SETTLE_MS = 10_000
# Scripts put off their answer to a scroll by a few hundred milliseconds, and some show a spinner for a second.
_PATIENCE_SECONDS = 1.5
_POLL_SECONDS = 0.05
_PASSED_BACK = ("Content-Type", "Access-Control-Allow-Origin", "Access-Control-Allow-Credentials")
_NOT_PASSED_ON = {"host", "content-length", "accept-encoding", "user-agent", "cookie"}


class Tab:
    def __init__(self, page: Page, response: Response, client: Client, *, is_list: bool) -> None:
        self.leads_to: str | None = None
        """Where the page's scripts tried to go. It is the page's own URL if they reloaded it."""
        self._page = page
        self._response = response
        self._client = client
        self._needed_types = _LIST_TYPES if is_list else _ARTICLE_TYPES
        self._requests_left = _MAX_REQUESTS
        self._requests_under_way = 0
        self._is_served = False
        self._is_loading_more = False
        self._shared_cookies: set[tuple[str, str]] = set()

    async def load(self) -> None:
        context = self._page.context
        await context.route("**/*", self._answer)
        await context.route_web_socket("**/*", lambda socket: socket.close())
        await context.add_init_script(tab_scripts.OPEN_SHADOW_ROOTS)
        await self._give_cookies(self._response.url)
        await self._page.goto(self._response.url, wait_until="commit")
        settling = asyncio.create_task(self._page.wait_for_load_state("networkidle", timeout=_SETTLE_MS))
        try:
            while not settling.done() and self.leads_to is None:
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            settling.cancel()
            # A page that polls is never idle, and has long been filled.
            with suppress(NotSettledError, asyncio.CancelledError):
                await settling
        await self._take_cookies()

    async def snapshot(self) -> Response:
        html: str = await self._page.evaluate(tab_scripts.SNAPSHOT)
        return replace(self._response, headers={"Content-Type": "text/html; charset=utf-8"}, body=html.encode())

    async def ask_for_more(self, label_pattern: str) -> None:
        """Presses the button with such a label, or scrolls. The requests that follow wait for their host's turn."""
        self._is_loading_more = True
        self._needed_types = _DATA_TYPES
        self._requests_left = _MAX_REQUESTS_FOR_MORE
        additions = await self._page.evaluate(tab_scripts.COUNT_ADDITIONS)
        await self._page.evaluate(tab_scripts.ASK_FOR_MORE, label_pattern)
        busy_at = time.monotonic()
        while time.monotonic() - busy_at < _PATIENCE_SECONDS:
            await asyncio.sleep(_POLL_SECONDS)
            if self._requests_under_way:
                busy_at = time.monotonic()
            elif await self._page.evaluate(tab_scripts.COUNT_ADDITIONS) > additions:
                return

    async def _answer(self, route: Route) -> None:
        request = route.request
        if request.is_navigation_request() and request.frame == self._page.main_frame:
            return await self._navigate(route)
        if request.resource_type not in self._needed_types or not request.url.startswith("http"):
            return await route.abort("aborted")
        if self._requests_left == 0:
            return await route.abort("aborted")
        self._requests_left -= 1
        self._requests_under_way += 1
        try:
            if request.resource_type in _ASSET_TYPES and not self._is_loading_more:
                answer = await self._client.assets.get(request.url, partial(self._fetch, request))
            else:
                answer = await self._fetch(request)
            headers = {name: answer.headers[name] for name in _PASSED_BACK if name in answer.headers}
            await route.fulfill(status=answer.status, headers=headers, body=answer.body)
        except FetchError:
            await route.abort()
        finally:
            self._requests_under_way -= 1

    async def _navigate(self, route: Route) -> None:
        if self._is_served:
            self.leads_to = self.leads_to or resolve(route.request.url)
            return await route.abort("aborted")
        self._is_served = True
        # In its own encoding, which its scripts and the queries of its requests inherit.
        response = self._response
        content_type = f"text/html; charset={encoding_of(response.body, response.content_type)}"
        return await route.fulfill(content_type=content_type, body=response.body)

    async def _fetch(self, request: Request) -> Response:
        send = self._client.send_politely if self._is_loading_more else self._client.transport.send

        async def send_hop(url: str) -> Response:
            if url != request.url:
                return await send(url)
            headers = {name: value for name, value in request.headers.items() if name not in _NOT_PASSED_ON}
            return await send(url, method=request.method, headers=headers, data=request.post_data_buffer)

        if request.resource_type in _DATA_TYPES:
            await self._take_cookies()
        answer = await follow_redirects(request.url, send_hop, in_pages=False)
        if "Set-Cookie" in answer.headers:
            await self._give_cookies(answer.url)
        return answer

    async def _give_cookies(self, url: str) -> None:
        """Lets the page's scripts read the cookies that the server has set for them."""
        for cookie in self._client.transport.cookies_for(url):
            if cookie["httponly"]:
                continue
            self._shared_cookies.add((cookie.key, cookie.coded_value))
            # Chromium refuses some cookies that we accept.
            with suppress(Error):
                await self._page.context.add_cookies(
                    [{"name": cookie.key, "value": cookie.coded_value, "url": f"{origin_of(url)}/"}]
                )

    async def _take_cookies(self) -> None:
        """Those that the page's scripts have set go with our requests from now on."""
        url = self._response.url
        headers = []
        for cookie in await self._page.context.cookies(url):
            pair = (cookie["name"], cookie["value"])
            if pair not in self._shared_cookies:
                self._shared_cookies.add(pair)
                domain = f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else ""
                headers.append(f"{'='.join(pair)}; Path={cookie['path']}{domain}")
        self._client.transport.set_cookies(url, headers)

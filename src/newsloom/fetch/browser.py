"""Renders a page in Chromium. The browser has no network of its own: its requests go through our transport."""

from __future__ import annotations

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from newsloom.errors import FetchError, MissingExtraError
from newsloom.fetch.redirects import follow_redirects
from newsloom.fetch.response import Response
from newsloom.fetch.transport import USER_AGENT, Transport
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.text.encoding import decode

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_NEEDED = {"script", "stylesheet", "image", "xhr", "fetch"}
_MAX_REQUESTS = 300
_SETTLE_MS = 10_000
_LONGEST_SECONDS = 40
_TABS = 2
_HTML = "text/html; charset=utf-8"
_PASSED_BACK = ("Content-Type", "Access-Control-Allow-Origin", "Access-Control-Allow-Credentials")
_NOT_PASSED_ON = {"host", "content-length", "accept-encoding", "user-agent"}
# Writes what only a browser knows into the markup, where extraction reads it like any other.
_ANNOTATE = """() => {
    const hidden = [...document.body.querySelectorAll("*")].filter(element => {
        const style = getComputedStyle(element);
        return style.display === "none" || style.visibility === "hidden";
    });
    const sizes = [...document.images].filter(image => image.naturalWidth > 1)
        .map(image => [image, image.width, image.height]);
    hidden.forEach(element => element.setAttribute("hidden", ""));
    for (const [image, width, height] of sizes) {
        image.setAttribute("width", width);
        image.setAttribute("height", height);
    }
    return document.documentElement.outerHTML.toWellFormed();
}"""


class Renderer:
    """Starts the browser when it is first needed."""

    def __init__(self) -> None:
        self._browser: Browser | None = None
        self._starting, self._tabs = asyncio.Lock(), asyncio.Semaphore(_TABS)
        self._open = AsyncExitStack()

    async def close(self) -> None:
        await self._open.aclose()

    async def render(self, response: Response, transport: Transport) -> Response:
        try:
            from playwright.async_api import Error
        except ImportError as error:
            raise MissingExtraError.for_extra("render", Message(Reason.NEEDS_RENDERING)) from error
        try:
            async with self._tabs, asyncio.timeout(_LONGEST_SECONDS):
                html = await self._html_of(response, transport)
        except TimeoutError as error:
            raise FetchError(Reason.RENDER_TIMEOUT) from error
        except Error as error:
            raise FetchError(Reason.RENDER_FAILED, cause=str(error).partition("\n")[0]) from error
        return replace(response, headers={"Content-Type": _HTML}, body=html.encode())

    async def _html_of(self, response: Response, transport: Transport) -> str:
        from playwright.async_api import TimeoutError as NotSettledError

        browser = await self._started()
        async with await browser.new_context(user_agent=USER_AGENT, service_workers="block") as context:
            await context.route("**/*", partial(self._answer, transport, response, []))
            await context.route_web_socket("**/*", lambda socket: socket.close())
            tab = await context.new_page()
            await tab.goto(response.url, wait_until="commit")
            with suppress(NotSettledError):  # a page that polls is never idle, and has long been filled
                await tab.wait_for_load_state("networkidle", timeout=_SETTLE_MS)
            html: str = await tab.evaluate(_ANNOTATE)
            await context.unroute_all(behavior="ignoreErrors")
            return html

    async def _started(self) -> Browser:
        from playwright.async_api import Error, async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._open.aclose()
                playwright = await self._open.enter_async_context(async_playwright())
                program = os.environ.get("NEWSLOOM_CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
                try:
                    self._browser = await playwright.chromium.launch(executable_path=program, args=_FLAGS)
                except Error as error:
                    raise FetchError(Reason.NO_BROWSER) from error
                self._open.push_async_callback(self._browser.close)
            return self._browser

    async def _answer(self, transport: Transport, page: Response, asked: list[str], route: Route) -> None:
        request = route.request
        asked.append(request.url)
        if len(asked) == 1:
            return await route.fulfill(content_type=_HTML, body=decode(page.body, page.content_type))
        if request.resource_type not in _NEEDED or len(asked) > _MAX_REQUESTS or not request.url.startswith("http"):
            return await route.abort("aborted")

        async def send(url: str) -> Response:
            if url != request.url:
                return await transport.send(url)
            headers = {name: value for name, value in request.headers.items() if name not in _NOT_PASSED_ON}
            return await transport.send(url, method=request.method, headers=headers, data=request.post_data_buffer)

        try:
            answer = await follow_redirects(request.url, send, in_pages=False)
        except FetchError:
            return await route.abort()
        headers = {name: answer.headers[name] for name in _PASSED_BACK if name in answer.headers}
        return await route.fulfill(status=answer.status, headers=headers, body=answer.body)

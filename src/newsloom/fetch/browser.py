"""Renders pages in Chromium."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from newsloom.errors import FetchError, MissingExtraError
from newsloom.fetch.client import Client
from newsloom.fetch.response import Response
from newsloom.fetch.transport import USER_AGENT
from newsloom.messages import Message
from newsloom.reasons import Reason

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from newsloom.fetch.tab import Tab


MAX_LOAD_MORE = 100
"""That is a thousand entries or more. With each batch, the page takes more memory and more time to read."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_MAX_SECONDS = 40
# A list that loads more holds its tab for minutes, mostly waiting.
_TABS = 4


@dataclass(frozen=True)
class LoadMore:
    """How a list is extended."""

    label_pattern: str
    is_wanted: Callable[[Response], Awaitable[bool]]
    """Is given the list as it stands, before each batch."""


@dataclass(frozen=True)
class Navigation:
    """The page's scripts went on to this URL."""

    url: str


class Renderer:
    """Starts the browser when it is first needed."""

    def __init__(self) -> None:
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._tabs = asyncio.Semaphore(_TABS)
        self._open = AsyncExitStack()

    async def close(self) -> None:
        await self._open.aclose()

    async def render(self, response: Response, client: Client, more: LoadMore | None = None) -> Response | Navigation:
        """With `more`, the page is taken for a list."""
        try:
            from playwright.async_api import Error
        except ImportError as error:
            raise MissingExtraError.for_extra("render", Message(Reason.NEEDS_RENDERING)) from error
        try:
            async with self._tabs:
                return await self._render_in_new_tab(response, client, more)
        except TimeoutError as error:
            raise FetchError(Reason.RENDER_TIMEOUT) from error
        except Error as error:
            raise FetchError(Reason.RENDER_FAILED, cause=str(error).partition("\n")[0]) from error

    async def _render_in_new_tab(
        self, response: Response, client: Client, more: LoadMore | None
    ) -> Response | Navigation:
        from newsloom.fetch.tab import Tab

        async with AsyncExitStack() as stack:
            async with asyncio.timeout(_MAX_SECONDS):
                browser = await self._started()
                context = await browser.new_context(user_agent=USER_AGENT, service_workers="block")
                stack.push_async_callback(context.close)
                stack.push_async_callback(context.unroute_all, behavior="ignoreErrors")
                tab = Tab(await context.new_page(), response, client, is_list=more is not None)
                await tab.load()
                if tab.leads_to:
                    return Navigation(tab.leads_to)
                rendered = await tab.snapshot()
            if more is None:
                return rendered
            return await _extended(tab, rendered, more, _MAX_SECONDS + client.delay_seconds_for(response.url))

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


async def _extended(tab: Tab, rendered: Response, more: LoadMore, max_seconds_for_batch: float) -> Response:
    """If the page hangs or crashes, the entries that it has shown so far still count."""
    from playwright.async_api import Error

    with suppress(TimeoutError, Error):
        for _ in range(MAX_LOAD_MORE):
            if not await more.is_wanted(rendered):
                return rendered
            async with asyncio.timeout(max_seconds_for_batch):
                await tab.ask_for_more(more.label_pattern)
                rendered = await tab.snapshot()
    return rendered

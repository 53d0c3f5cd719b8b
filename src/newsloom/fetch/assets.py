"""Keeps the scripts, style sheets and images of rendered pages for a while, since a site's pages share most of them."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from weakref import WeakValueDictionary

from newsloom.fetch.response import Response

# By its name. A script at another URL, such as /list.php?callback=show, is mostly data, and may change at any moment.
_STATIC_FILE = re.compile(r"[^?]*\.(?:m?js|css|png|jpe?g|gif|webp|svg)(?:\?|$)", re.IGNORECASE)
# Shorter than the time between two readings of a list, whose entries may stand in a script.
_MAX_SECONDS = 60
# The files of a heavy site. A worker has a cache for each site that it is collecting.
_MAX_BYTES = 10_000_000
_KEPT_STATUSES = (200, 404, 410)
_FORBIDS_REUSE = re.compile(r"no-store|no-cache", re.IGNORECASE)
_MAX_AGE = re.compile(r'max-age="?(\d{1,10})', re.IGNORECASE)


class _Asset(NamedTuple):
    response: Response
    expires_at: float


class AssetCache:
    def __init__(self) -> None:
        self._assets: dict[str, _Asset] = {}
        self._fetching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, url: str, fetch: Callable[[], Awaitable[Response]]) -> Response:
        """The answer that is kept for the URL, or else that of `fetch`."""
        if not _STATIC_FILE.match(url):
            return await fetch()
        async with self._fetching.setdefault(url, asyncio.Lock()):
            now = time.monotonic()
            self._assets = {key: asset for key, asset in self._assets.items() if asset.expires_at > now}
            if url in self._assets:
                return self._assets[url].response
            response = await fetch()
            if self._has_room_for(response):
                self._assets[url] = _Asset(response, now + _lifetime_seconds(response))
            return response

    def _has_room_for(self, response: Response) -> bool:
        return len(response.body) + sum(len(asset.response.body) for asset in self._assets.values()) <= _MAX_BYTES


def _lifetime_seconds(response: Response) -> int:
    """0 for an answer that is not to be used again, or that may be another for another page."""
    rules = response.headers.get("Cache-Control", "")
    varies_by = response.headers.get("Vary", "").lower().replace("accept-encoding", "").strip(", ")
    is_personal = bool(varies_by) or "Set-Cookie" in response.headers
    if response.status not in _KEPT_STATUSES or is_personal or _FORBIDS_REUSE.search(rules):
        return 0
    max_age = _MAX_AGE.search(rules)
    return min(int(max_age[1]), _MAX_SECONDS) if max_age else _MAX_SECONDS

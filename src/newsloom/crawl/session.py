"""Reads stories one after another, for a caller that is not asynchronous, with one client for all of them."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from newsloom.addresses import resolve, site_of, typed_address
from newsloom.crawl.reader import open_reader
from newsloom.crawl.watch import Watch
from newsloom.errors import FetchError
from newsloom.fetch.pictures import MOST_BYTES, with_measured_pictures
from newsloom.records import Article
from newsloom.templates import Template


class Session:
    def __init__(self, delay_seconds: float, pictures: Path | None) -> None:
        self._runner, self._open = asyncio.Runner(), AsyncExitStack()
        self._reader = self._runner.run(self._open.enter_async_context(open_reader(delay_seconds, pictures)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._open.aclose())

    def story_at(self, url: str, template: Template | None) -> Article:
        address = typed_address(url)
        self._reader.watches.setdefault(site_of(address), Watch(template))
        return self._runner.run(self._reader.story_at(address))

    def with_pictures(self, article: Article, saved_page: Path | None) -> Article:
        """For a saved page, whose pictures may have been saved with it."""

        async def load(url: str) -> bytes:
            if saved_page and (file := _saved_beside(saved_page, url)):
                return file.read_bytes()
            if resolve(url) is None:
                raise FetchError("the picture's address is relative, and the page's is unknown")
            return await self._reader.picture(url)

        folder = self._reader.pictures
        return self._runner.run(with_measured_pictures(article, load, folder)) if folder else article


def _saved_beside(page: Path, url: str) -> Path | None:
    """Only the file's name is taken from the page, so that it cannot point anywhere else on the disk."""
    name = unquote(url.partition("?")[0]).replace("\\", "/").rpartition("/")[2]
    for folder in (page.with_name(f"{page.stem}_files"), page.with_suffix(""), page.parent):
        file = folder / name
        try:
            if file.parent == folder and file.is_file() and file.stat().st_size <= MOST_BYTES:
                return file
        except OSError:
            continue
    return None

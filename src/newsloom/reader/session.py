"""Reads articles one after another, for a caller that is not asynchronous, with the pauses that each host is owed."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from newsloom.errors import FetchError
from newsloom.fetch.headers import SiteHeaders, check_one_site
from newsloom.fetch.images import MAX_BYTES, with_measured_images
from newsloom.reader.reader import Reader, open_reader, open_shared
from newsloom.records import Article
from newsloom.store.url_records import Document
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import host_of, parse_start_url, resolve, site_of


class Session:
    def __init__(
        self, delay_seconds: float, pictures: Path | None, headers: Mapping[str, str], models: Path | None = None
    ) -> None:
        self._runner = asyncio.Runner()
        self._open = AsyncExitStack()
        self._delay_seconds = delay_seconds
        self._pictures = pictures
        self._headers = headers
        self._shared = self._runner.run(self._open.enter_async_context(open_shared(models)))
        self._first_url: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._open.aclose())

    def article_at(self, url: str, template: Template | None) -> Article:
        url = parse_start_url(url)
        self._first_url = self._first_url or url
        check_one_site(self._headers, [self._first_url, url])

        async def read() -> Article:
            async with self._reader(SiteHeaders(url, self._headers)) as reader:
                reader = replace(reader, site=site_of(url), verifier=TemplateVerifier(template))
                reader.client.transport.guard.trust(host_of(url))
                return await reader.article_at(url)

        return self._runner.run(read())

    def list_at(self, url: str, named: str) -> Document:
        """`named` is the host that the user gave, which may be private."""

        async def read() -> Document:
            async with self._reader(None) as reader:
                reader.client.transport.guard.trust(named)
                return (await reader.open(await reader.client.get(url), as_list=True)).document

        return self._runner.run(read())

    def with_images(self, article: Article, saved_page: Path | None) -> Article:
        """For a saved page, whose pictures may have been saved with it."""

        async def load(reader: Reader, url: str) -> bytes:
            if saved_page and (file := _saved_beside(saved_page, url)):
                return file.read_bytes()
            if resolve(url) is None:
                raise FetchError("the picture's address is relative, and the page's is unknown")
            return await reader.fetch_image(url)

        async def measure(folder: Path) -> Article:
            async with self._reader(None) as reader:
                return await with_measured_images(article, partial(load, reader), folder)

        return self._runner.run(measure(self._pictures)) if self._pictures else article

    def _reader(self, headers: SiteHeaders | None) -> AbstractAsyncContextManager[Reader]:
        return open_reader(self._shared, self._delay_seconds, self._pictures, headers)


def _saved_beside(page: Path, url: str) -> Path | None:
    """Only the file's name is taken from the page, so that it cannot point anywhere else on the disk."""
    name = unquote(url.partition("?")[0]).replace("\\", "/").rpartition("/")[2]
    for folder in (page.with_name(f"{page.stem}_files"), page.with_suffix(""), page.parent):
        file = folder / name
        try:
            if file.parent == folder and file.is_file() and file.stat().st_size <= MAX_BYTES:
                return file
        except OSError:
            continue
    return None

"""From an address to a whole story or a list's links: fetching, rendering where needed, and further pages."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from newsloom.crawl.options import check_delay
from newsloom.errors import FetchError, InputError
from newsloom.extraction.links import ARTICLE, Link, find_first_page, score_links
from newsloom.extraction.merge import continues, merge, new_blocks
from newsloom.fetch.browser import Renderer
from newsloom.fetch.client import Client, Conditions
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.hosts import Hosts
from newsloom.fetch.images import MAX_BYTES, with_measured_images
from newsloom.fetch.response import Response
from newsloom.fetch.transport import Transport
from newsloom.models import Models
from newsloom.page import Page
from newsloom.reader.shells import has_scripts, is_shell
from newsloom.records import Article, Kind
from newsloom.store.url_records import Document, UrlRecord
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import TemplateReading
from newsloom.urls import site_of, url_key

MAX_PAGES = 50
_NO_PAGES = ("image/", "audio/", "video/", "font/", "application/json", "application/javascript", "text/css")
_MIN_ARTICLE_LINKS = 3
_MIN_BODY_CHARS = 300


@dataclass(frozen=True)
class FetchedPage:
    """A fetched page, read only as far as it is asked."""

    document: Document
    models: Models
    watch: TemplateVerifier
    response: Response | None
    """None for a rendered page, whose shell may stay the same while what fills it changes."""

    @property
    def rendered(self) -> bool:
        return self.response is None

    def with_validators(self, entry: UrlRecord) -> UrlRecord:
        return with_validators(entry, self.response)

    @cached_property
    def page(self) -> Page:
        document = self.document
        if document.content_type and document.content_type.lower().startswith(_NO_PAGES):
            raise InputError("this is {value}, not an HTML page", value=document.content_type.partition(";")[0][:40])
        return Page.parse(document.html, document.url, document.content_type)

    @cached_property
    def reading(self) -> TemplateReading:
        return self.watch.read(self.page, self.models, self.document.fetched_at)

    @property
    def article(self) -> Article:
        return self.reading.article

    @cached_property
    def links(self) -> list[Link]:
        return score_links(self.page, self.document.url, self.models)

    @property
    def links_to_articles(self) -> bool:
        return sum(link.article >= ARTICLE for link in self.links) >= _MIN_ARTICLE_LINKS

    @property
    def is_mostly_article_links(self) -> bool:
        return self.links_to_articles and sum(link.article >= ARTICLE for link in self.links) >= len(self.links) / 4


@dataclass(frozen=True)
class Story:
    article: Article
    documents: tuple[Document, ...]
    is_cut_for_good: bool
    """Whether a missing page is gone, and did not just fail this time."""


@dataclass(frozen=True)
class Reader:
    client: Client
    shared: SharedResources
    models: Models
    rendered_sites: set[str]
    """On these, any page that yields nothing is rendered, even one that does not look like a shell."""
    pictures: Path | None = None
    watches: dict[str, TemplateVerifier] = field(default_factory=dict)
    """By site. A site that has none is read by the network."""
    in_thread: bool = False
    """Whether pages are read outside the event loop, as where that also answers requests."""

    async def open(self, response: Response, *, as_list: bool = False) -> FetchedPage:
        opened = self._opened(response)
        if await self._compute(self._is_shell, opened, as_list):
            opened = self._opened(await self.shared.renderer.render(response, self.client.transport), rendered=True)
            await self._compute(self._is_shell, opened, as_list)
        return opened

    async def aside(self, work: Callable[[], object]) -> None:
        """For work that takes seconds. In the event loop, it would stall other sites and a worker's heartbeat."""
        async with self.shared.long_work:
            await asyncio.to_thread(work)

    async def _compute(self, read: Callable[[FetchedPage, bool], bool], opened: FetchedPage, as_list: bool) -> bool:
        return await asyncio.to_thread(read, opened, as_list) if self.in_thread else read(opened, as_list)

    def _is_shell(self, opened: FetchedPage, as_list: bool) -> bool:
        """Reads the page to find out, and the page keeps what was read."""
        if as_list and opened.links_to_articles:
            return False
        article = opened.article
        is_article = article.kind is Kind.NEWS and article.evidence["body"].confidence > 0.5
        if is_article or len(article.body) >= _MIN_BODY_CHARS:
            return False
        is_rendered_site = site_of(opened.document.url) in self.rendered_sites
        return is_shell(opened.page) or (is_rendered_site and has_scripts(opened.page))

    async def article_at(self, url: str) -> Article:
        opened = await self.open(await self.client.get(url))
        return (await self.whole_article(opened)).article if opened.article.kind is Kind.NEWS else opened.article

    async def whole_article(self, opened: FetchedPage) -> Story:
        """For a page that is taken for news."""
        failures: list[Exception] = []
        first_url = find_first_page(opened.page)
        first = await self._page_of(opened, first_url, failures) if first_url else None
        pages, incomplete = [first or opened], bool(first_url) and first is None
        seen = {url_key(pages[0].document.url)}
        while (url := pages[-1].article.next_page) and url_key(url) not in seen:
            seen.add(url_key(url))
            page = await self._page_of(opened, url, failures) if len(pages) < MAX_PAGES else None
            if page is None:
                incomplete = True
                break
            earlier = [each.article for each in pages]
            # Under a comments pager, each page has the same story again.
            if not continues(earlier[0], page.article) or not new_blocks(earlier, page.article):
                break
            pages.append(page)
        article = merge([page.article for page in pages], incomplete=incomplete).as_news()
        if self.pictures:
            article = await with_measured_images(article, self.picture, self.pictures)
        may_pass = any(isinstance(error, FetchError) and not error.lasting for error in failures)
        return Story(article, tuple(page.document for page in pages), incomplete and not may_pass)

    async def _page_of(self, story: FetchedPage, url: str, failures: list[Exception]) -> FetchedPage | None:
        if url_key(url) == url_key(story.document.url):
            return story
        try:
            return await self.open(await self.client.get(url, site=site_of(story.document.url)))
        except (FetchError, InputError) as error:
            failures.append(error)
            return None

    async def picture(self, url: str) -> bytes:
        return (await self.client.get(url, max_bytes=MAX_BYTES)).body

    def _opened(self, response: Response, *, rendered: bool = False) -> FetchedPage:
        document = Document(response.url, response.content_type, response.fetched_at, response.body)
        return FetchedPage(
            document,
            self.models,
            self.watches.get(site_of(response.url)) or TemplateVerifier(),
            None if rendered else response,
        )


@dataclass(frozen=True)
class SharedResources:
    """What outlasts one site's reader. Connections, cookies and trust in private hosts do not."""

    models: Models
    hosts: Hosts
    renderer: Renderer
    long_work: asyncio.Lock = field(default_factory=asyncio.Lock)


@asynccontextmanager
async def open_shared(models: str | Path | None = None) -> AsyncIterator[SharedResources]:
    renderer = Renderer()
    try:
        yield SharedResources(Models.found_in(models), Hosts(), renderer)
    finally:
        await renderer.close()


@asynccontextmanager
async def open_reader(
    shared: SharedResources, delay_seconds: float, pictures: Path | None = None, headers: SiteHeaders | None = None
) -> AsyncIterator[Reader]:
    check_delay(delay_seconds)
    transport = Transport(headers)
    try:
        yield Reader(Client(transport, delay_seconds, shared.hosts), shared, shared.models, set(), pictures)
    finally:
        await transport.close()


def with_validators(entry: UrlRecord, response: Response | None) -> UrlRecord:
    """The entry with what the next request needs to ask whether the page has changed."""
    if response is None:
        return replace(entry, etag=None, last_modified=None)
    return replace(entry, etag=response.header("ETag"), last_modified=response.header("Last-Modified"))


def conditions_of(entry_at: Callable[[str], UrlRecord | None]) -> Conditions:
    def conditions(url: str) -> dict[str, str]:
        entry = entry_at(url)
        asked = {"If-None-Match": entry.etag, "If-Modified-Since": entry.last_modified} if entry else {}
        return {name: value for name, value in asked.items() if value}

    return conditions

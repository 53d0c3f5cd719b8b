"""From an address to a whole story or a list's links: fetching, rendering where needed, and further pages."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from newsloom.addresses import host_of, key_of, site_of
from newsloom.crawl.watch import Watch
from newsloom.errors import FetchError, InputError
from newsloom.extraction.links import STORY, Link, find_first_page, weigh_links
from newsloom.extraction.merging import continues, merge, new_blocks
from newsloom.extraction.shells import has_scripts, is_shell
from newsloom.extraction.templated import Templated
from newsloom.fetch.browser import Renderer
from newsloom.fetch.client import Client
from newsloom.fetch.pictures import MOST_BYTES, with_measured_pictures
from newsloom.fetch.transport import Response, Transport
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article, Kind
from newsloom.store.entries import Document

MOST_PAGES = 50
_NO_PAGES = ("image/", "audio/", "video/", "font/", "application/json", "application/javascript", "text/css")
_LEAST_STORY_LINKS = 3
_LEAST_BODY_CHARS = 300


@dataclass(frozen=True)
class Opened:
    """A fetched page, read only as far as it is asked."""

    document: Document
    models: Models
    watch: Watch
    rendered: bool = False

    @cached_property
    def page(self) -> Page:
        document = self.document
        if document.content_type and document.content_type.lower().startswith(_NO_PAGES):
            raise InputError(f"this is {document.content_type.partition(';')[0][:40]}, not an HTML page")
        return Page.parse(document.html, document.url, document.content_type)

    @cached_property
    def reading(self) -> Templated:
        return self.watch.read(self.page, self.models, self.document.fetched_at)

    @property
    def article(self) -> Article:
        return self.reading.article

    @cached_property
    def links(self) -> list[Link]:
        return weigh_links(self.page, self.document.url, self.models)

    @property
    def lists_stories(self) -> bool:
        return sum(link.story >= STORY for link in self.links) >= _LEAST_STORY_LINKS

    @property
    def is_mostly_story_links(self) -> bool:
        return self.lists_stories and sum(link.story >= STORY for link in self.links) >= len(self.links) / 4


@dataclass(frozen=True)
class Story:
    article: Article
    documents: tuple[Document, ...]


@dataclass(frozen=True)
class Reader:
    client: Client
    renderer: Renderer
    models: Models
    rendered_sites: set[str]
    """On these, any page that yields nothing is rendered, even one that does not look like a shell."""
    pictures: Path | None = None
    watches: dict[str, Watch] = field(default_factory=dict)
    """By site. A site that has none is read by the network."""

    async def open(self, response: Response, *, as_list: bool = False) -> Opened:
        opened, site = self._opened(response), site_of(response.url)
        if as_list and opened.lists_stories:
            return opened
        article = opened.article
        if len(article.body) >= _LEAST_BODY_CHARS or (
            article.kind is Kind.NEWS and article.evidence["body"].confidence > 0.5
        ):
            return opened
        if not (is_shell(opened.page) or (site in self.rendered_sites and has_scripts(opened.page))):
            return opened
        return self._opened(await self.renderer.render(response), rendered=True)

    async def story_at(self, url: str) -> Article:
        """For an address that the user gave."""
        self.client.transport.guard.trust(host_of(url))
        opened = await self.open(await self.client.get(url))
        return (await self.whole_story(opened)).article if opened.article.kind is Kind.NEWS else opened.article

    async def whole_story(self, opened: Opened) -> Story:
        """For a page that is taken for news."""
        first_url = find_first_page(opened.page)
        first = await self._page_of(opened, first_url) if first_url else None
        pages, incomplete = [first or opened], bool(first_url) and first is None
        seen = {key_of(pages[0].document.url)}
        while (url := pages[-1].article.next_page) and key_of(url) not in seen:
            seen.add(key_of(url))
            page = await self._page_of(opened, url) if len(pages) < MOST_PAGES else None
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
            article = await with_measured_pictures(article, self.picture, self.pictures)
        return Story(article, tuple(page.document for page in pages))

    async def _page_of(self, story: Opened, url: str) -> Opened | None:
        if key_of(url) == key_of(story.document.url):
            return story
        try:
            return await self.open(await self.client.get(url, site=site_of(story.document.url)))
        except (FetchError, InputError):
            return None

    async def picture(self, url: str) -> bytes:
        return (await self.client.get(url, most_bytes=MOST_BYTES)).body

    def _opened(self, response: Response, *, rendered: bool = False) -> Opened:
        document = Document(response.url, response.content_type, response.fetched_at, response.body)
        return Opened(document, self.models, self.watches.get(site_of(response.url)) or Watch(), rendered)


@asynccontextmanager
async def open_reader(delay_seconds: float, pictures: Path | None = None) -> AsyncIterator[Reader]:
    if not 0 <= delay_seconds < float("inf"):
        raise InputError(f"the delay must be 0 seconds or more, not {delay_seconds}")
    transport = Transport()
    renderer = Renderer(transport)
    try:
        yield Reader(Client(transport, delay_seconds), renderer, Models(), set(), pictures)
    finally:
        await renderer.close()
        await transport.close()

"""From a URL to a whole article or a list's links: fetching, rendering where needed, and further pages."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from newsloom.defaults import Render
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.classify import accept_as_news, is_likely_article, links_to_articles
from newsloom.extraction.links import find_first_page
from newsloom.extraction.merge import continues, merge, new_blocks
from newsloom.fetch.browser import Renderer
from newsloom.fetch.client import Client, check_delay
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.hosts import Hosts
from newsloom.fetch.images import MAX_BYTES, with_measured_images
from newsloom.fetch.response import Response
from newsloom.fetch.robots import RobotsCache
from newsloom.fetch.transport import Transport
from newsloom.models import Models
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.shells import has_scripts, is_shell
from newsloom.reader.walls import why_redirected, why_walled
from newsloom.reasons import Reason
from newsloom.records import Article, Kind
from newsloom.store.url_records import Document
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import site_of, url_key, without_tracking

MAX_MERGED_PAGES = 50
"""Ends a pager that never ends. Galleries, which have the most pages, seldom pass this."""

# A shell's request to enable JavaScript is shorter than this.
_MIN_BODY_CHARS = 300


@dataclass(frozen=True)
class WholeArticle:
    article: Article
    documents: tuple[Document, ...]
    is_cut_for_good: bool = False
    """Whether a missing page is gone, and did not just fail this time."""


@dataclass(frozen=True)
class SharedResources:
    """What outlasts one site's reader. Connections, cookies and trust in private hosts do not."""

    models: Models
    hosts: Hosts
    renderer: Renderer
    long_work: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(frozen=True)
class Reader:
    """It never changes: a caller that knows more of a site makes its own copy, with `dataclasses.replace`."""

    client: Client
    shared: SharedResources
    image_folder: Path | None = None
    verifier: TemplateVerifier = field(default_factory=TemplateVerifier)
    """Reads with the site's template, if it has one, and else with the network."""
    site: str | None = None
    """The site that `verifier` and `is_rendered_site` speak of."""
    is_rendered_site: bool = False
    """If so, any page that yields nothing is rendered, even one that does not look like a shell."""
    keeps_tracking: bool = True
    """Whether an article's URL keeps the tracking parameters that it was fetched with."""
    in_thread: bool = False
    """Whether pages are read outside the event loop, as where that also answers requests."""
    render: Render = Render.AUTO

    @property
    def models(self) -> Models:
        return self.shared.models

    async def open(self, response: Response, *, as_list: bool = False) -> FetchedPage:
        """Reads the page of a response, and renders it if it is a shell."""
        fetched = self._page_of(response, is_rendered=False)
        if await self._compute(lambda: self._needs_rendering(fetched, as_list)):
            rendered = await self.shared.renderer.render(response, self.client.transport)
            fetched = self._page_of(rendered, is_rendered=True)
            # The page keeps what is read of it here, outside the event loop.
            await self._compute(lambda: self._needs_rendering(fetched, as_list))
        return fetched

    async def run_long_work(self, work: Callable[[], object]) -> None:
        """For work that takes seconds. In the event loop, it would stall other sites and a worker's heartbeat."""
        async with self.shared.long_work:
            await asyncio.to_thread(work)

    async def article_at(self, url: str) -> Article:
        fetched = await self.open(await self.client.get(url))
        if fetched.article.kind is not Kind.NEWS:
            return fetched.article
        return (await self.whole_article(fetched)).article

    async def whole_article(self, fetched: FetchedPage) -> WholeArticle:
        """Fetches and merges the other pages of one that is taken for news."""
        pages = [fetched]
        failure: Exception | None = None
        if first_url := find_first_page(fetched.page):
            try:
                pages = [await self._further_page(fetched, first_url)]
            except (FetchError, InputError, MissingExtraError) as error:
                failure = error
        try:
            is_whole = await self._follow_pager(fetched, pages)
        except (FetchError, InputError, MissingExtraError) as error:
            failure = error
            is_whole = False
        incomplete = failure is not None or not is_whole
        article = accept_as_news(merge([page.article for page in pages], incomplete=incomplete))
        if self.image_folder:
            article = await with_measured_images(article, self.fetch_image, self.image_folder)
        may_pass = failure is not None and not (isinstance(failure, FetchError) and failure.is_gone)
        return WholeArticle(article, tuple(page.document for page in pages), incomplete and not may_pass)

    async def fetch_image(self, url: str) -> bytes:
        return (await self.client.get(url, max_bytes=MAX_BYTES)).body

    async def _follow_pager(self, fetched: FetchedPage, pages: list[FetchedPage]) -> bool:
        """Adds the further pages to `pages`. False if there are more than the limit."""
        seen = {url_key(pages[0].url)}
        while (url := pages[-1].article.next_page) and url_key(url) not in seen:
            if len(pages) >= MAX_MERGED_PAGES:
                return False
            seen.add(url_key(url))
            page = await self._further_page(fetched, url)
            earlier = [each.article for each in pages]
            is_same_article = continues(earlier[0], page.article)
            if not is_same_article and page.article.kind is not Kind.NEWS:
                raise FetchError(why_redirected(url, page) or Reason.WALL)
            # Under a comments pager, each page has the same article again.
            if not is_same_article or not new_blocks(earlier, page.article):
                break
            pages.append(page)
        return True

    async def _further_page(self, fetched: FetchedPage, url: str) -> FetchedPage:
        if url_key(url) == url_key(fetched.url):
            return fetched
        page = await self.open(await self.client.get(url, site=site_of(fetched.url)))
        if wall := why_walled(url, page):
            raise FetchError(wall)
        return page

    async def _compute(self, read: Callable[[], bool]) -> bool:
        return await asyncio.to_thread(read) if self.in_thread else read()

    def _needs_rendering(self, fetched: FetchedPage, as_list: bool) -> bool:
        if self.render is not Render.AUTO:
            return self.render is Render.ALWAYS
        if as_list and links_to_articles(fetched.links):
            return False
        if is_likely_article(fetched.article) or len(fetched.article.body) >= _MIN_BODY_CHARS:
            return False
        if self.is_rendered_site and site_of(fetched.url) == self.site:
            return has_scripts(fetched.page)
        return is_shell(fetched.page)

    def _page_of(self, response: Response, *, is_rendered: bool) -> FetchedPage:
        url = response.url if self.keeps_tracking else without_tracking(response.url)
        document = Document(url, response.content_type, response.fetched_at, response.body)
        verifier = self.verifier if site_of(url) == self.site else TemplateVerifier()
        return FetchedPage(document, self.models, verifier, None if is_rendered else response)


@asynccontextmanager
async def open_shared(
    models: str | Path | None = None, robots: RobotsCache | None = None
) -> AsyncIterator[SharedResources]:
    renderer = Renderer()
    try:
        yield SharedResources(Models.found_in(models), Hosts(robots), renderer)
    finally:
        await renderer.close()


@asynccontextmanager
async def open_reader(
    shared: SharedResources, delay_seconds: float, image_folder: Path | None = None, headers: SiteHeaders | None = None
) -> AsyncIterator[Reader]:
    check_delay(delay_seconds)
    transport = Transport(headers)
    try:
        yield Reader(Client(transport, delay_seconds, shared.hosts), shared, image_folder)
    finally:
        await transport.close()

"""From a URL to a whole article or a list's links: fetching, rendering where needed, and further pages."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from newsloom.defaults import Render
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.classify import accept_as_news
from newsloom.extraction.links import find_first_page
from newsloom.extraction.merge import continues, merge, new_blocks
from newsloom.fetch.browser import LoadMore, Navigation, Renderer
from newsloom.fetch.client import Client, check_delay
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.hosts import Hosts
from newsloom.fetch.images import MAX_BYTES, with_measured_images
from newsloom.fetch.response import Response
from newsloom.fetch.robots import RobotsCache
from newsloom.fetch.transport import Transport
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.rendering import Need, RenderStats, article_urls, has_next_page, has_paid, need_of
from newsloom.reader.shells import load_more_pattern
from newsloom.reader.walls import why_redirected, why_walled
from newsloom.reasons import Reason
from newsloom.records import Article, Kind
from newsloom.store.url_records import Document
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import host_of, site_of, url_key, without_tracking

log = logging.getLogger(__name__)

MAX_MERGED_PAGES = 50
"""Ends a pager that never ends. Galleries, which have the most pages, seldom pass this."""

# A challenge reloads its page once, and a home page may then choose an edition.
_MAX_SCRIPT_REDIRECTS = 3

T = TypeVar("T")
AreKnown = Callable[[Collection[str]], Awaitable[bool]]
"""Says whether earlier runs have dealt with all these URLs."""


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
    render_stats: RenderStats = field(default_factory=RenderStats)

    @property
    def models(self) -> Models:
        return self.shared.models

    async def open(
        self, response: Response, *, as_list: bool = False, are_known: AreKnown | None = None, may_leave: bool = False
    ) -> FetchedPage:
        """Reads the page of a response, and renders it if that may pay.

        A list loads more until it names no article, or only those that `are_known`. With `may_leave`, scripts may
        redirect to another site.
        """
        site = None if may_leave else site_of(response.url)
        for redirects in range(_MAX_SCRIPT_REDIRECTS + 1):
            opened = await self._open_one(response, as_list, are_known)
            if isinstance(opened, FetchedPage):
                # The answer of another URL cannot tell whether the first has changed.
                return replace(opened, response=None) if redirects else opened
            response = await self.client.get(opened.url, site=site)
        raise FetchError(Reason.REDIRECT_LOOP, host=host_of(response.url), lasting=True)

    async def run_long_work(self, work: Callable[[], object]) -> None:
        """For work that takes seconds. In the event loop, it would stall other sites and a worker's heartbeat."""
        async with self.shared.long_work:
            await asyncio.to_thread(work)

    async def article_at(self, url: str) -> Article:
        fetched = await self.open(await self.client.get(url), may_leave=True)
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

    async def _open_one(
        self, response: Response, as_list: bool, are_known: AreKnown | None
    ) -> FetchedPage | Navigation:
        plain = self._page_of(response, is_rendered=False)
        is_rendered_site = self.is_rendered_site and site_of(plain.url) == self.site
        need = await self._compute(lambda: need_of(plain, as_list=as_list, is_rendered_site=is_rendered_site))
        if self.render is Render.ALWAYS:
            return await self._rendered(response, as_list, are_known)
        if need is None:
            return plain
        if need is Need.MORE and are_known and not is_rendered_site and await are_known(article_urls(plain)):
            return plain
        if self.render is Render.NEVER:
            return _without_browser(plain, need, Message(Reason.RENDERING_IS_OFF))
        if not self.render_stats.is_worth_trying(plain.url, as_list=as_list):
            return _without_browser(plain, need, self.render_stats.last_failure)
        try:
            rendered = await self._rendered(response, as_list, are_known)
        except (FetchError, MissingExtraError) as error:
            if need is Need.CONTENT:
                raise
            plain = _without_browser(plain, need, error.message)
            log.warning("%s: %s", plain.url, plain.why_unfinished)
            self.render_stats.learn(plain.url, as_list=as_list, has_paid=False)
            self.render_stats.last_failure = error.message
            return plain
        if isinstance(rendered, Navigation):
            return rendered if need is Need.CONTENT else plain
        page = rendered
        paid = await self._compute(lambda: has_paid(plain, page))
        self.render_stats.learn(plain.url, as_list=as_list, has_paid=paid)
        return page if paid else plain

    async def _rendered(
        self, response: Response, as_list: bool, are_known: AreKnown | None
    ) -> FetchedPage | Navigation:
        seen: set[str] = set()
        is_satisfied = not as_list

        async def wants_more(snapshot: Response) -> bool:
            nonlocal is_satisfied
            page = self._page_of(snapshot, is_rendered=True)
            new = set(await self._compute(lambda: article_urls(page))) - seen
            seen.update(new)
            # A pager's links are followed without the browser.
            is_at_end = not new or has_next_page(page)
            is_satisfied = is_at_end or bool(are_known and await are_known(new))
            return not is_satisfied

        more = LoadMore(load_more_pattern(), wants_more) if as_list else None
        rendered = await self.shared.renderer.render(response, self.client, more)
        if isinstance(rendered, Navigation):
            return rendered
        page = self._page_of(rendered, is_rendered=True)
        if not is_satisfied:
            page = replace(page, why_unfinished=Message(Reason.LIST_CUT_OFF))
            log.warning("%s: %s", page.url, page.why_unfinished)
        await self._compute(lambda: page.article)
        return page

    async def _compute(self, read: Callable[[], T]) -> T:
        """A page keeps what is read of it here."""
        return await asyncio.to_thread(read) if self.in_thread else read()

    def _page_of(self, response: Response, *, is_rendered: bool) -> FetchedPage:
        url = response.url if self.keeps_tracking else without_tracking(response.url)
        document = Document(url, response.content_type, response.fetched_at, response.body)
        verifier = self.verifier if site_of(url) == self.site else TemplateVerifier()
        return FetchedPage(document, self.models, verifier, None if is_rendered else response)


def _without_browser(plain: FetchedPage, need: Need, cause: Message | None) -> FetchedPage:
    """If there is a cause for which a list was not loaded, it is marked, so that a later run loads all of it."""
    if need is Need.MORE and cause:
        return replace(plain, why_unfinished=Message(Reason.LIST_NOT_LOADED, cause=cause))
    return plain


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

"""Turns what lists, feeds and sitemaps name into records for the frontier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from newsloom.crawl.feeds import Listing
from newsloom.crawl.priority import AFTER_ALL_LISTS
from newsloom.crawl.scope import Scope
from newsloom.extraction.links import Link, group_links
from newsloom.store.url_records import NamedBy, UrlKind, UrlRecord
from newsloom.urls import day_in, origin_of, page_step, resolve, site_of, url_key
from newsloom.urls.lists import is_list_url, is_near_page

MAX_DEPTH = 4
"""Home page, channel, section, subsection, and one more. Beyond that lie only facets and calendars."""

# A link that the network gives less is not worth even a trial.
_MIN_TRIAL_PROBABILITY = 0.03
_USUAL_FEED_PATHS = ("/feed", "/rss.xml")
_USUAL_SITEMAP_PATH = "/sitemap.xml"


@dataclass(frozen=True)
class FoundLinks:
    """The links of one list page."""

    articles: list[UrlRecord]
    sections: list[UrlRecord]
    next_page: UrlRecord | None
    passed_over: list[UrlRecord]
    """Those that the network did not take for articles, but may be. The likeliest are first."""


@dataclass(frozen=True)
class Discovery:
    scope: Scope
    start: str

    def record(self, url: str, kind: UrlKind, named_by: NamedBy, depth: int = 0, page_number: int = 1) -> UrlRecord:
        day = day_in(url) if kind is UrlKind.ARTICLE else None
        return UrlRecord(url_key(url), url, self.scope.site, self.start, kind, named_by, depth, page_number, day)

    def on_list(self, page: UrlRecord, url: str, links: list[Link]) -> FoundLinks:
        """`url` is where the request for the page arrived."""
        scope = self.scope
        grouped = group_links(url, links)
        articles = [
            self._listed_article(each, page, grouped.next_page)
            for each in scope.own_articles(grouped.articles)
            if scope.has_article(each)
        ]
        # A pager's other numbers would each start the same list again.
        own_sections = [each for each in grouped.sections if not _is_in_pager(each, grouped.next_page)]
        sections = [
            self.record(each, UrlKind.LIST, NamedBy.LIST, page.depth + 1)
            for each in own_sections
            if page.depth < MAX_DEPTH and scope.has_list(each)
        ]
        next_page = None
        if grouped.next_page and scope.has_page(grouped.next_page):
            next_page = self.record(grouped.next_page, UrlKind.LIST, NamedBy.LIST, page.depth, page.page_number + 1)

        taken = {*grouped.articles, *grouped.sections, grouped.next_page}
        doubtful = [link for link in links if link.article >= _MIN_TRIAL_PROBABILITY and link.url not in taken]
        passed_over = [
            self.record(link.url, UrlKind.ARTICLE, NamedBy.GUESS, page.depth, page.page_number)
            for link in sorted(doubtful, key=lambda link: -link.article)
            if scope.is_in_section(link.url) and scope.has_page(link.url)
        ]
        return FoundLinks(articles, sections, next_page, passed_over)

    def _listed_article(self, url: str, page: UrlRecord, next_page: str | None) -> UrlRecord:
        """A link that is spelled like the pager's waits, so that the list can claim it first."""
        may_be_in_pager = next_page is not None and is_near_page(url, next_page)
        page_number = AFTER_ALL_LISTS if may_be_in_pager else page.page_number
        return self.record(url, UrlKind.ARTICLE, NamedBy.LIST, page.depth, page_number)

    def in_articles(self, urls: Iterable[str]) -> Iterator[UrlRecord]:
        """Of the URLs that articles link to, those that may be further articles."""
        for url in urls:
            if self.scope.has_page(url) and self.scope.is_in_section(url) and not is_list_url(url):
                yield self.record(url, UrlKind.ARTICLE, NamedBy.GUESS, MAX_DEPTH - 1, AFTER_ALL_LISTS)

    def sitemaps_in(self, index: UrlRecord, listing: Listing) -> list[UrlRecord]:
        site = self.scope.site
        depth = index.depth + 1
        return [
            UrlRecord(
                url_key(item.url), item.url, site, self.start, UrlKind.SITEMAP, NamedBy.SITEMAP, depth, day=item.changed
            )
            for item in listing.sitemaps
            if depth <= MAX_DEPTH
        ]

    def articles_in(self, listing: Listing) -> Iterator[UrlRecord]:
        named_by = NamedBy.FEED if listing.is_feed else NamedBy.SITEMAP
        for item in listing.articles:
            key = url_key(item.url)
            is_home_page = "/" not in key and "?" not in key
            if is_home_page or not self.scope.has_article(item.url):
                continue
            # A sitemap's or an Atom entry's day of change only says that the article is no younger.
            exact_day = item.published or day_in(item.url)
            # A tag page changes with every article, and would go before them all.
            changed = None if is_list_url(item.url) else item.changed
            yield UrlRecord(
                key,
                item.url,
                site_of(item.url),
                self.start,
                UrlKind.ARTICLE,
                named_by,
                day=exact_day or changed,
                day_is_exact=exact_day is not None or changed is None,
                feed_time=item.publication_time if listing.is_feed else None,
            )

    def site_listings(self, home: str, declared_feeds: Iterable[str], in_robots: Iterable[str]) -> list[UrlRecord]:
        """The feeds and sitemaps that the site declares or, where it declares none, their usual URLs."""
        feeds = self._declared_feeds(declared_feeds)
        if self.scope.section:
            return feeds
        origin = origin_of(home)
        if not feeds:
            feeds = [self.record(origin + path, UrlKind.FEED, NamedBy.GUESS) for path in _USUAL_FEED_PATHS]
        sitemaps = self._declared_sitemaps(filter(None, (resolve(each, home) for each in in_robots)))
        if not sitemaps:
            sitemaps = [self.record(origin + _USUAL_SITEMAP_PATH, UrlKind.SITEMAP, NamedBy.GUESS)]
        return feeds + sitemaps

    def _declared_sitemaps(self, urls: Iterable[str]) -> list[UrlRecord]:
        """They may lie on any host. A subdomain with its own leaves out its siblings', which share its robots.txt."""
        declared = list(urls)
        own = [url for url in declared if site_of(url) != self.scope.site or self.scope.has_host_of(url)]
        return [self.record(url, UrlKind.SITEMAP, NamedBy.LIST) for url in own or declared]

    def _declared_feeds(self, urls: Iterable[str]) -> list[UrlRecord]:
        """Blogs also declare a feed of their comments, and sections the whole site's."""
        return [
            self.record(url, UrlKind.FEED, NamedBy.LIST)
            for url in urls
            if "comments" not in url and self.scope.is_in_section(url)
        ]


def _is_in_pager(url: str, next_page: str | None) -> bool:
    """Sections may be numbered too, as /list/1 and /list/2 are, so the number must be called a page's."""
    return next_page is not None and "page" in url.lower() and page_step(next_page, url) is not None

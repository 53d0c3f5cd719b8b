"""Turns what lists, feeds and sitemaps name into entries for the frontier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from newsloom.crawl.feeds import Listing
from newsloom.crawl.scope import Scope
from newsloom.extraction.links import Link, group_links
from newsloom.store.url_records import NamedBy, UrlKind, UrlRecord
from newsloom.urls import day_in, host_of, is_home, origin_of, resolve, site_of, url_key, without_tracking

MAX_DEPTH = 4
_MIN_PROBABILITY = 0.03
"""A link that the network gives less is not worth even a trial."""
_USUAL_FEEDS = ("/feed", "/rss.xml")


@dataclass(frozen=True)
class Found:
    stories: list[UrlRecord]
    sections: list[UrlRecord]
    next_page: UrlRecord | None
    passed_over: list[UrlRecord]
    """The likeliest first."""


@dataclass(frozen=True)
class Discovery:
    scope: Scope
    start: str

    def entry(
        self, url: str, role: UrlKind, named_by: NamedBy, depth: int = 0, page_number: int = 1, day: date | None = None
    ) -> UrlRecord:
        day = day or (day_in(url) if role is UrlKind.ARTICLE else None)
        return UrlRecord(
            url_key(url), without_tracking(url), self.scope.site, self.start, role, named_by, depth, page_number, day
        )

    def on_list(self, page: UrlRecord, url: str, links: list[Link]) -> Found:
        scope, sorted_links = self.scope, group_links(url, links)
        own, taken = scope.own_articles(sorted_links.articles), {*sorted_links.articles, *sorted_links.sections}
        doubtful = sorted((link for link in links if link.article >= _MIN_PROBABILITY), key=lambda link: -link.article)
        next_page = sorted_links.next_page

        def stories(urls: Iterable[str], named_by: NamedBy) -> list[UrlRecord]:
            return [
                self.entry(url, UrlKind.ARTICLE, named_by, page.depth, page.page_number)
                for url in urls
                if scope.has_page(url)
            ]

        return Found(
            stories((url for url in sorted_links.articles if url in own), NamedBy.LIST),
            [
                self.entry(url, UrlKind.LIST, NamedBy.LIST, page.depth + 1)
                for url in sorted_links.sections
                if scope.has_list(url) and page.depth < MAX_DEPTH
            ],
            self.entry(next_page, UrlKind.LIST, NamedBy.LIST, page.depth, page.page_number + 1)
            if next_page and scope.has_page(next_page)
            else None,
            stories(
                (
                    link.url
                    for link in doubtful
                    if link.url not in taken | {next_page} and scope.is_in_section(link.url)
                ),
                NamedBy.GUESS,
            ),
        )

    def in_listing(self, page: UrlRecord, listing: Listing) -> Iterator[UrlRecord]:
        for item in listing.sitemaps:
            if site_of(item.url) == self.scope.site and page.depth < MAX_DEPTH:
                yield self.entry(item.url, UrlKind.SITEMAP, NamedBy.SITEMAP, page.depth + 1, day=item.changed)
        named_by = NamedBy.FEED if listing.is_feed else NamedBy.SITEMAP
        for item in listing.stories:
            if self.scope.has_page(item.url) and not is_home(item.url):
                # An Atom entry may have only its time of change, which a story cannot be younger than.
                day = item.published or day_in(item.url) or item.changed
                exact = item.published or not item.changed
                yield self.entry(item.url, UrlKind.ARTICLE, named_by if exact else NamedBy.SITEMAP, day=day)

    def feeds(self, declared: Iterable[str]) -> list[UrlRecord]:
        """Blogs also declare a feed of their comments, and sections the whole site's."""
        urls = [url for url in declared if site_of(url) == self.scope.site and "comments" not in url]
        return [self.entry(url, UrlKind.FEED, NamedBy.LIST) for url in urls if self.scope.is_in_section(url)]

    def site_listings(self, home: str, feeds: Iterable[str], in_robots: Iterable[str]) -> list[UrlRecord]:
        """The feeds and sitemaps that the site declares or, where it declares none, their usual addresses."""
        if self.scope.section:
            return self.feeds(feeds)
        origin = origin_of(home)
        named = [url for each in in_robots if (url := resolve(each, home)) and site_of(url) == site_of(home)]
        sitemaps = [self.entry(url, UrlKind.SITEMAP, NamedBy.LIST) for url in named if self._is_own_host(url)]
        return [
            *(self.feeds(feeds) or [self.entry(origin + path, UrlKind.FEED, NamedBy.GUESS) for path in _USUAL_FEEDS]),
            *(sitemaps or [self.entry(f"{origin}/sitemap.xml", UrlKind.SITEMAP, NamedBy.GUESS)]),
        ]

    def _is_own_host(self, url: str) -> bool:
        return self.scope.host.removeprefix("www.") in {self.scope.site, host_of(url).removeprefix("www.")}

"""Where a crawl may go."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from newsloom.urls import host_of, is_home, site_of
from newsloom.urls.files import is_file_url
from newsloom.urls.keys import loose_key

# Broken relative links make paths that grow for ever, and facets make queries that do. Real lists stay below these.
_MAX_SEGMENTS = 14
_MAX_REPEATS = 2
_MAX_PARAMETERS = 8
# Fewer than this below a section's URL may be chance, unless they are a quarter of the page's articles.
_MIN_OWN_ARTICLES = 3
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$")


@dataclass(frozen=True)
class Scope:
    site: str
    host: str
    section: str | None
    """The key of the section that the crawl keeps to, or None for the whole site."""
    takes_any_site: bool = False
    """For a feed or sitemap that the user gave, whose articles count on whichever site they are."""

    @classmethod
    def starting_at(cls, given: str, reached: str) -> Scope:
        """A home page stays one when it redirects to an edition, such as /en/."""
        is_whole_site = any(is_home(f"http://{loose_key(url)}") for url in (given, reached))
        section = None if is_whole_site else _PAGE_SUFFIX.sub("", loose_key(reached))
        return cls(site_of(reached), host_of(reached), section)

    @classmethod
    def whole_site(cls, site: str) -> Scope:
        return cls(site, site, None)

    @classmethod
    def of_listing(cls, main_site: str) -> Scope:
        return cls(main_site, main_site, None, takes_any_site=True)

    def has_article(self, url: str) -> bool:
        """An article's links are not followed, so however odd its URL is, it leads into no trap."""
        is_on_site = self.takes_any_site or site_of(url) == self.site
        return is_on_site and not is_file_url(url)

    def has_page(self, url: str) -> bool:
        return site_of(url) == self.site and self.has_article(url) and not _is_trap(url)

    def has_list(self, url: str) -> bool:
        is_inside = self.is_in_section(url) if self.section else self.has_host_of(url)
        return is_inside and self.has_page(url)

    def has_host_of(self, url: str) -> bool:
        """A crawl from the main domain has every subdomain, and one from a subdomain only its own."""
        return self.host.removeprefix("www.") in {self.site, host_of(url).removeprefix("www.")}

    def is_in_section(self, url: str) -> bool:
        if self.section is None:
            return True
        return loose_key(url).startswith((f"{self.section}/", f"{self.section}?", f"{self.section}&"))

    def own_articles(self, urls: Sequence[str]) -> list[str]:
        """Where a section's articles lie below its URL, those elsewhere are from its sidebars."""
        inside = [url for url in urls if self.is_in_section(url)]
        if inside and len(inside) >= min(_MIN_OWN_ARTICLES, len(urls) / 4):
            return inside
        return list(urls)


def _is_trap(url: str) -> bool:
    path, _, query = url.split("/", 3)[3].partition("?")
    segments = [segment for segment in path.split("/") if segment]
    folders = Counter(segment for segment in segments if not segment.isdecimal())
    parameters = Counter(pair.partition("=")[0] for pair in query.split("&"))
    repeats = max([*folders.values(), *parameters.values()])
    return len(segments) > _MAX_SEGMENTS or repeats > _MAX_REPEATS or parameters.total() > _MAX_PARAMETERS

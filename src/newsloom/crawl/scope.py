"""Where a crawl may go."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from newsloom.urls import host_of, is_home, site_of, url_key

_MAX_SEGMENTS, _MAX_REPEATS, _MAX_PARAMETERS = 14, 2, 8
_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|ico|pdf|docx?|xlsx?|pptx?|zip|rar|7z|gz|exe|apk|dmg|mp[34]|m4a|mov|flv|swf|css|js|ics)$",
    re.IGNORECASE,
)
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$")


@dataclass(frozen=True)
class Scope:
    site: str
    host: str
    section: str | None
    """The key of the section that the crawl keeps to, or None for the whole site."""

    @classmethod
    def starting_at(cls, given: str, reached: str) -> Scope:
        """A home page stays one when it redirects to an edition, such as /en/."""
        section = None if is_home(given) or is_home(reached) else _PAGE_SUFFIX.sub("", url_key(reached))
        return cls(site_of(reached), host_of(reached), section)

    def has_page(self, url: str) -> bool:
        return site_of(url) == self.site and not _FILE.search(url.partition("?")[0]) and not _is_trap(url)

    def has_list(self, url: str) -> bool:
        if self.section:
            return self.is_in_section(url) and self.has_page(url)
        return self.host.removeprefix("www.") in {self.site, host_of(url).removeprefix("www.")} and self.has_page(url)

    def is_in_section(self, url: str) -> bool:
        return self.section is None or url_key(url).startswith(
            (f"{self.section}/", f"{self.section}?", f"{self.section}&")
        )

    def own_articles(self, urls: Sequence[str]) -> set[str]:
        """Where a section's stories lie below its address, those elsewhere are from its sidebars."""
        inside = set(filter(self.is_in_section, urls))
        return inside if len(inside) >= min(3, len(urls) / 4) and inside else set(urls)


def _is_trap(url: str) -> bool:
    """Broken relative links make paths that grow for ever, and facets make queries that do."""
    path, _, query = url.split("/", 3)[3].partition("?")
    segments = [segment for segment in path.split("/") if segment]
    repeats = Counter(segment for segment in segments if not segment.isdecimal())
    names = Counter(pair.partition("=")[0] for pair in query.split("&"))
    max_repeats = max([*repeats.values(), *names.values()])
    return len(segments) > _MAX_SEGMENTS or max_repeats > _MAX_REPEATS or names.total() > _MAX_PARAMETERS

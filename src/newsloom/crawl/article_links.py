"""Keeps the links within articles until the lists are read, since some lead to articles that no list names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from newsloom.page import Page
from newsloom.urls import resolve

# Bounds the memory of a crawl of millions. Links beyond it are mostly to articles that have been met.
_MAX_HREFS = 500_000


@dataclass(frozen=True)
class Hrefs:
    """A page's links as they are written. Resolving them all, page after page, would cost more than reading it."""

    base: str
    hrefs: frozenset[str]

    @classmethod
    def of(cls, page: Page, url: str) -> Hrefs:
        hrefs = (link.attr("href") for link in page.source.root.select("a"))
        return cls(page.source.base or url, frozenset(filter(None, hrefs)))


class ArticleLinks:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._held: list[tuple[str, str]] = []

    def add(self, links: Hrefs) -> None:
        folder = links.base.rpartition("/")[0]
        for href in sorted(links.hrefs - self._seen):
            is_relative = not href.startswith(("/", "http:", "https:"))
            spelling = f"{folder}/{href}" if is_relative else href
            if spelling not in self._seen and not href.startswith("#") and len(self._seen) < _MAX_HREFS:
                self._seen.add(spelling)
                self._held.append((href, links.base))

    def take(self) -> Iterable[str]:
        """The URLs that were added since the last call."""
        held = self._held
        self._held = []
        return dict.fromkeys(_resolved(held))


def _resolved(held: Iterable[tuple[str, str]]) -> Iterator[str]:
    for href, base in held:
        if url := resolve(href, base):
            yield url

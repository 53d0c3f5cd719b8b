"""The store's records of addresses and fetched pages."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from isal import isal_zlib


class UrlKind(StrEnum):
    ARTICLE = "story"
    LIST = "list"
    FEED = "feed"
    SITEMAP = "sitemap"


class NamedBy(StrEnum):
    USER = "user"
    LIST = "list"
    FEED = "feed"
    SITEMAP = "sitemap"
    ARCHIVE = "archive"
    REVIEW = "review"
    """A user restored or dropped it."""
    GUESS = "guess"
    """A usual address of a feed or sitemap, or a link that the network passed over."""


class State(StrEnum):
    WAITING = "waiting"
    READ = "read"
    """A list, feed or sitemap whose links were taken."""
    STORED = "stored"
    INCOMPLETE = "incomplete"
    DUPLICATE = "duplicate"
    """Another address, or a later page, of a stored story."""
    DROPPED = "dropped"
    OUT_OF_RANGE = "out of range"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class UrlRecord:
    """An address that a crawl has met."""

    key: str
    url: str
    site: str
    start: str
    """The key of the start address of the crawl that met it."""
    role: UrlKind
    named_by: NamedBy
    depth: int = 0
    """How many lists lie between the start and the list that it is, or is on."""
    page_number: int = 1
    day: date | None = None
    state: State = State.WAITING
    reason: str | None = None
    attempts: int = 0
    checked_at: datetime | None = None
    due_at: datetime | None = None
    """When a worker is to fetch it again."""
    quiet_since: datetime | None = None
    """When a list last named a new story, a story was stored, or a page first failed."""
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True)
class Document:
    url: str
    content_type: str | None
    fetched_at: datetime
    html: bytes

    def to_row(self) -> dict[str, Any]:
        packed = isal_zlib.compress(self.html)  # zlib's format, in under half the time of zlib's fast levels
        return {"url": self.url, "content_type": self.content_type, "fetched_at": self.fetched_at, "html": packed}

    @classmethod
    def from_row(cls, row: Any) -> Document:
        return cls(row.url, row.content_type, row.fetched_at, isal_zlib.decompress(row.html))

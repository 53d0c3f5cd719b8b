"""The store's records of URLs and of fetched pages. The values of these enums are stored, so they must not change."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from isal import isal_zlib

from newsloom.messages import Message
from newsloom.page import Page
from newsloom.reasons import Reason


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
    """A usual URL of a feed or sitemap, or a link that the network passed over."""


class State(StrEnum):
    WAITING = "waiting"
    READ = "read"
    """A list, feed or sitemap whose links were taken."""
    STORED = "stored"
    INCOMPLETE = "incomplete"
    """Stored, with a page missing."""
    DUPLICATE = "duplicate"
    """Another URL, or a later page, of a stored article."""
    DROPPED = "dropped"
    """Not news, by what it holds or by a user's word."""
    GONE = "gone"
    """The site answers 404 or 410."""
    FORBIDDEN = "forbidden"
    """By robots.txt."""
    OUT_OF_RANGE = "out of range"
    EXCLUDED = "excluded"
    """By the user's patterns."""
    SKIPPED = "skipped"
    """Put off, since URLs like it have not been worth fetching."""
    FAILED = "failed"
    """The attempt said nothing about the page, and there will be another."""
    GIVEN_UP = "given up"
    """It has failed for 30 days."""


HOLDS_ARTICLE = (State.STORED, State.INCOMPLETE)
MISSING_STATES = (State.FAILED, State.GIVEN_UP, State.INCOMPLETE, State.GONE, State.FORBIDDEN, State.SKIPPED)
LISTING_KINDS = (UrlKind.LIST, UrlKind.FEED, UrlKind.SITEMAP)

# No URL's key begins so, since a colon there is followed by a port.
_LISTED_PREFIX = "listed::"


def listed_start(host: str) -> str:
    """What the URLs that a user has listed have in place of a crawl's start URL."""
    return _LISTED_PREFIX + host


@dataclass(frozen=True, slots=True)
class UrlRecord:
    """A URL that a crawl has met, and what became of it."""

    key: str
    url: str
    """As it was linked."""
    site: str
    start: str
    """The key of the start URL of the crawl that met it; empty for a page of a WARC file. See `listed_start`."""
    kind: UrlKind
    named_by: NamedBy
    depth: int = 0
    """How many lists lie between the start and the list that it is, or is on."""
    page_number: int = 1
    day: date | None = None
    day_is_exact: bool = True
    """False for a day of change, such as a sitemap's `lastmod`: the article may be much older."""
    state: State = State.WAITING
    reason: Message | None = None
    attempts: int = 0
    """How many attempts in a row have ended in this state."""
    checked_at: datetime | None = None
    due_at: datetime | None = None
    """When it is to be fetched again. A waiting URL has no time: it is due with its site's next run."""
    failing_since: datetime | None = None
    quiet_since: datetime | None = None
    """When a list last named a new article, or when an article was stored or first tried."""
    etag: str | None = None
    last_modified: str | None = None
    digest: str | None = None
    """Of a sitemap's bytes, to see that it is unchanged; or of a doubtful page's text, to see it at other URLs."""
    article_id: int | None = None
    feed_time: str | None = None
    """The time of publication that a feed gave, in ISO 8601."""

    @property
    def is_article(self) -> bool:
        return self.kind is UrlKind.ARTICLE

    @property
    def has_been_asked_for(self) -> bool:
        """Whether a user wants it fetched, whatever the crawl makes of URLs like it."""
        return self.has_reason(Reason.RETRY_ASKED)

    @property
    def listed_host(self) -> str | None:
        """For a URL of a user's list, the host that the list named."""
        return self.start.removeprefix(_LISTED_PREFIX) if self.start.startswith(_LISTED_PREFIX) else None

    def has_reason(self, reason: Reason) -> bool:
        return self.reason is not None and self.reason.reason is reason


@dataclass(frozen=True, slots=True)
class Document:
    """A page as it was fetched."""

    url: str
    content_type: str | None
    fetched_at: datetime
    html: bytes

    def parse(self) -> Page:
        return Page.parse(self.html, self.url, self.content_type)

    def to_row(self) -> dict[str, Any]:
        packed = isal_zlib.compress(self.html)  # zlib's format, in under half the time of zlib's fast levels
        return {"url": self.url, "content_type": self.content_type, "fetched_at": self.fetched_at, "html": packed}

    @classmethod
    def from_row(cls, row: Any) -> Document:
        return cls(row.url, row.content_type, row.fetched_at, isal_zlib.decompress(row.html))

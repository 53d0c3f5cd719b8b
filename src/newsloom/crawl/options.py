"""What a crawl is told, and what it reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from newsloom.defaults import CHECK_DAYS
from newsloom.errors import InputError
from newsloom.records.period import Period
from newsloom.store.templates import Event
from newsloom.store.url_records import UrlRecord


@dataclass(frozen=True)
class CrawlOptions:
    delay_seconds: float
    limit: int | None = None
    """The most new stories for each start address."""
    period: Period = field(default_factory=Period)
    pictures: Path | None = None
    check_every: timedelta = timedelta(days=CHECK_DAYS)
    """How often a site's template is checked. Zero is never."""
    models: str | Path | None = None
    max_seconds: float | None = None
    may_be_private: bool = True
    """Whether the start address may be on a private host."""
    is_watched: bool = False
    """For a worker's turn: requests are conditional, and recent stories are looked at again."""
    only_due: bool = False
    """Lists and failed pages wait for their own time."""

    def __post_init__(self) -> None:
        check_delay(self.delay_seconds)
        if self.limit is not None and self.limit < 1:
            raise InputError("the limit must be 1 or more, not {limit}", limit=self.limit)


@dataclass
class CrawlSummary:
    """One start address's counts. The crawl keeps them current, so they also show its progress."""

    url: str
    new: int = 0
    known: int = 0
    corrected: int = 0
    dropped: int = 0
    failed: int = 0
    out_of_range: int = 0
    waiting: int = 0
    error: str | None = None
    """Why the site could not be collected, or has no story at all."""
    events: list[Event] = field(default_factory=list)
    """What happened to the site's template."""
    start: UrlRecord | None = None
    """What became of the start address."""

    def counts(self) -> dict[str, int]:
        names = ("new", "known", "corrected", "dropped", "failed", "out_of_range", "waiting")
        return {name: getattr(self, name) for name in names}


def check_delay(seconds: float) -> None:
    if not 0 <= seconds < float("inf"):
        raise InputError("the delay must be 0 seconds or more, not {seconds}", seconds=seconds)

"""What a crawl is told, and what it reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from newsloom.defaults import CHECK_DAYS, Render
from newsloom.errors import InputError
from newsloom.fetch.client import check_delay
from newsloom.maintenance.recheck import Finding
from newsloom.messages import Message
from newsloom.records.period import Period
from newsloom.store.templates import Event
from newsloom.store.url_records import UrlRecord
from newsloom.urls.filters import UrlFilter


@dataclass(frozen=True)
class CrawlOptions:
    delay_seconds: float
    limit: int | None = None
    """The most new articles for each start URL."""
    period: Period = field(default_factory=Period)
    pictures: Path | None = None
    """The folder for the articles' pictures, if they are to be saved."""
    check_every: timedelta = timedelta(days=CHECK_DAYS)
    """How often a site's template is checked. Zero is never."""
    models: str | Path | None = None
    url_filter: UrlFilter = field(default_factory=UrlFilter)
    render: Render = Render.AUTO
    max_seconds: float | None = None
    may_be_private: bool = True
    """Whether the start URL may be on a private host."""
    is_watched: bool = False
    """For a worker's turn: lists are asked for conditionally, and recent articles are checked for corrections."""
    only_due: bool = False
    """Whether each list waits for its own time."""

    def __post_init__(self) -> None:
        check_delay(self.delay_seconds)
        if self.limit is not None and self.limit < 1:
            raise InputError("the limit must be 1 or more, not {limit}", limit=self.limit)


@dataclass
class CrawlSummary:
    """One start URL's counts. The crawl keeps them current, so they also show its progress."""

    url: str
    new: int = 0
    known: int = 0
    corrected: int = 0
    removed: int = 0
    dropped: int = 0
    failed: int = 0
    skipped: int = 0
    """Article URLs that were put off to a later run."""
    out_of_range: int = 0
    excluded: int = 0
    """Article URLs that the user's patterns left out."""
    waiting: int = 0
    error: Message | None = None
    """Why the site could not be collected, or has no article at all."""
    blocked: Message | None = None
    """Set if the site refuses us, so that the run is not complete."""
    unfinished_lists: list[str] = field(default_factory=list)
    """The pages of lists that were not read: they failed, still wait, or seem only to repeat other lists."""
    events: list[Event] = field(default_factory=list)
    """What happened to the site's template."""
    start: UrlRecord | None = None
    """What became of the start URL."""

    def count_recheck(self, finding: Finding) -> None:
        if finding is Finding.CORRECTED:
            self.corrected += 1
        elif finding is Finding.REMOVED:
            self.removed += 1

    def counts(self) -> dict[str, int]:
        names = ("new", "known", "corrected", "removed", "dropped", "failed", "skipped", "out_of_range")
        return {name: getattr(self, name) for name in (*names, "excluded", "waiting")}

    def to_dict(self) -> dict[str, object]:
        return {
            "url": self.url,
            **self.counts(),
            "error": self.error and str(self.error),
            "blocked": self.blocked and str(self.blocked),
            "unfinished_lists": self.unfinished_lists,
            "events": [event.to_dict() for event in self.events],
        }

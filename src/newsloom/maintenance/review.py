"""What a crawl left out: the dropped pages, and a site's coverage."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from newsloom.crawl.schedule import MAX_ATTEMPTS
from newsloom.errors import InputError
from newsloom.extraction.by_network import read_article
from newsloom.extraction.merge import merge
from newsloom.maintenance.reread import page_of
from newsloom.models import Models
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.urls import url_key

_GAPS = {State.WAITING: "not fetched yet", State.OUT_OF_RANGE: "outside the dates asked for"}
_HELD = {State.STORED, State.INCOMPLETE}


@dataclass(frozen=True)
class DayCoverage:
    day: date | None
    named: int
    """Stories that the site's lists, feeds and sitemaps name, each counted once."""
    stored: int
    gaps: dict[str, int]
    """How many are missing, for each reason."""


def coverage(entries: Iterable[UrlRecord]) -> list[DayCoverage]:
    """The newest day first, and last the stories whose day is unknown."""
    days: dict[date | None, Counter[str | None]] = {}
    for entry in entries:
        is_named = entry.named_by is not NamedBy.GUESS or entry.state in _HELD
        if entry.role is UrlKind.ARTICLE and entry.state is not State.DUPLICATE and is_named:
            gap = None if entry.state in _HELD else _GAPS.get(entry.state) or f"{entry.state}: {entry.reason}"
            days.setdefault(entry.day, Counter())[gap] += 1
    return [
        DayCoverage(day, counts.total(), counts[None], {gap: count for gap, count in counts.most_common() if gap})
        for day, counts in sorted(days.items(), key=lambda pair: pair[0] or date.min, reverse=True)
    ]


def total_coverage(days: Sequence[DayCoverage]) -> DayCoverage:
    gaps = sum((Counter(day.gaps) for day in days), Counter[str]())
    return DayCoverage(None, sum(day.named for day in days), sum(day.stored for day in days), dict(gaps.most_common()))


def dropped_articles(store: Store, site: str | None, models: Models) -> Iterator[Article]:
    for entry in store.pages.all(site=site, state=State.DROPPED):
        yield from (_read(each, models) for each in store.pages.documents(entry.key)[:1])


def restore(store: Store, url: str, models: Models) -> Article:
    """Stores a dropped page as news after all, from the HTML that was kept."""
    entry, kept = store.pages.find([url_key(url)]).get(url_key(url)), store.pages.documents(url_key(url))
    if not entry or entry.state is not State.DROPPED or not kept:
        raise InputError(
            "{url} is not among the dropped pages that can be restored; 'newsloom dropped' lists them", url=url
        )
    pages = [_read(each, models) for each in kept]
    article = merge(pages, incomplete=pages[-1].incomplete).as_news()
    store.add_article(replace(entry, named_by=NamedBy.REVIEW, day=article.day or entry.day), article, kept)
    return article


def drop(store: Store, url: str) -> None:
    """For good: no crawl reads the page again, unless it is restored."""
    if (story := store.story(url_key(url))) is None:
        raise InputError("{url} is not a stored story", url=url)
    entry = replace(story[0], state=State.DROPPED, named_by=NamedBy.REVIEW, reason="dropped by a user")
    store.drop_article(replace(entry, attempts=MAX_ATTEMPTS, due_at=None, quiet_since=None))


def _read(document: Document, models: Models) -> Article:
    return read_article(page_of(document), models, document.fetched_at)

"""Enters listed URLs into the store, where they wait as a crawl's do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from newsloom import clock
from newsloom.crawl.options import CrawlOptions
from newsloom.crawl.revisits import should_fetch
from newsloom.listed.plan import Plan
from newsloom.store import Store
from newsloom.store.listed_hosts import ListedHost
from newsloom.store.url_records import State, UrlRecord
from newsloom.urls.parsing import site_of_host

BATCH_SIZE = 1000
"""A host's URLs are taken so many at a time, which keeps transactions short and memory small."""

_PUT_ASIDE = (State.SKIPPED, State.OUT_OF_RANGE, State.EXCLUDED)


def enlist(store: Store, plan: Plan, options: CrawlOptions, due_at: datetime) -> None:
    """`due_at` is when a worker is to take up the hosts."""
    for lines in plan.by_host.values():
        for start in range(0, len(lines), BATCH_SIZE):
            _enlist_batch(store, [line.record() for line in lines[start : start + BATCH_SIZE]], options)
    store.listed_hosts.save(
        [
            ListedHost(host, site_of_host(host), options.delay_seconds, options.may_be_private, due_at)
            for host in plan.by_host
        ]
    )


def with_history(store: Store, listed: Sequence[UrlRecord]) -> list[UrlRecord]:
    """What the store knows of each of these enlisted URLs, under the spelling that the list has."""
    found = store.pages.find([record.key for record in listed])
    return [replace(found[record.key], url=record.url) for record in listed]


def is_wanted(record: UrlRecord, options: CrawlOptions) -> bool:
    """Whether a listed URL is fetched now. A user's word outweighs a crawl's reasons to put it aside."""
    if record.state is State.READ:
        return False
    return record.state in _PUT_ASIDE or should_fetch(record, None, options, clock.now())


def _enlist_batch(store: Store, listed: Sequence[UrlRecord], options: CrawlOptions) -> None:
    found = store.pages.find([record.key for record in listed])
    store.pages.add_unfetched([record for record in listed if record.key not in found])
    taken_over = []
    for record in listed:
        earlier = found.get(record.key)
        if earlier and earlier.start != record.start and is_wanted(earlier, options):
            taken_over.append(_taken_over(earlier, record))
    store.pages.record(taken_over)


def _taken_over(earlier: UrlRecord, listed: UrlRecord) -> UrlRecord:
    """A URL that a crawl has met and not settled keeps its history."""
    if earlier.state in _PUT_ASIDE or not earlier.is_article:
        return listed
    return replace(earlier, url=listed.url, start=listed.start, named_by=listed.named_by)

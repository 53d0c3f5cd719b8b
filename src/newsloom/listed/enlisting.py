"""Enters listed URLs into the store, where they wait as a crawl's do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from newsloom import clock
from newsloom.crawl.options import CrawlOptions
from newsloom.crawl.revisits import should_fetch
from newsloom.listed.plan import Line, Plan
from newsloom.listed.turns import WAIT_WHEN_BLOCKED
from newsloom.store import Store
from newsloom.store.listed_hosts import ListedHost
from newsloom.store.url_records import State, UrlRecord
from newsloom.urls.parsing import site_of_host

# A host's URLs are taken so many at a time, which keeps transactions short and memory small.
_BATCH_SIZE = 1000
# Until then a worker keeps away from the hosts of a run that a user started. If that was stopped, it then goes on.
_LEFT_TO_THE_RUN = timedelta(days=1)
_PUT_ASIDE = (State.SKIPPED, State.OUT_OF_RANGE, State.EXCLUDED)


def enlist_for_run(store: Store, plan: Plan, options: CrawlOptions) -> None:
    """For a run that a user started."""
    for lines in plan.by_host.values():
        _enlist_host(store, lines, options)
    due_at = clock.now() + _LEFT_TO_THE_RUN
    store.listed_hosts.save([_listed_host(host, options, due_at) for host in plan.by_host])


def enlist_for_workers(store: Store, plan: Plan, options: CrawlOptions) -> None:
    """To queue a list again, as users do to see how it stands, does not shorten a refusing host's rest."""
    options = replace(options, is_watched=True)
    now = clock.now()
    with_new_urls = []
    others = []
    for host, lines in plan.by_host.items():
        if _enlist_host(store, lines, options):
            with_new_urls.append(_listed_host(host, options, now))
        else:
            others.append(_listed_host(host, options, now))
    store.listed_hosts.save(with_new_urls)
    store.listed_hosts.save(others, unless_due_by=clock.now() + WAIT_WHEN_BLOCKED)


def batches(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    return (lines[start : start + _BATCH_SIZE] for start in range(0, len(lines), _BATCH_SIZE))


def with_history(store: Store, listed: Sequence[UrlRecord]) -> list[UrlRecord]:
    """What the store knows of each of these enlisted URLs, under the spelling that the list has."""
    found = store.pages.find([record.key for record in listed])
    return [replace(found[record.key], url=record.url) for record in listed]


def is_wanted(record: UrlRecord, options: CrawlOptions) -> bool:
    """Whether a listed URL is fetched now. A user's word outweighs a crawl's reasons to put it aside."""
    if record.state is State.READ:
        return False
    return record.state in _PUT_ASIDE or should_fetch(record, None, options, clock.now())


def _listed_host(host: str, options: CrawlOptions, due_at: datetime) -> ListedHost:
    return ListedHost(host, site_of_host(host), options.delay_seconds, options.may_be_private, due_at)


def _enlist_host(store: Store, lines: Sequence[Line], options: CrawlOptions) -> int:
    """Gives the number of URLs that no list had named."""
    return sum(_enlist_batch(store, [line.record() for line in batch], options) for batch in batches(lines))


def _enlist_batch(store: Store, listed: Sequence[UrlRecord], options: CrawlOptions) -> int:
    found = store.pages.find([record.key for record in listed])
    new = [record for record in listed if record.key not in found]
    store.pages.add_unfetched(new)
    taken_over = []
    for record in listed:
        earlier = found.get(record.key)
        if earlier and earlier.start != record.start and is_wanted(earlier, options):
            taken_over.append(_taken_over(earlier, record))
    store.pages.record(taken_over)
    return len(new) + len(taken_over)


def _taken_over(earlier: UrlRecord, listed: UrlRecord) -> UrlRecord:
    """A URL that a crawl has met and not settled keeps its history."""
    if earlier.state in _PUT_ASIDE or not earlier.is_article:
        return listed
    return replace(earlier, url=listed.url, start=listed.start, named_by=listed.named_by)

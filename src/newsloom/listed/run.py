"""Goes through a whole list, and gives an outcome for each of its lines."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from dataclasses import replace
from typing import Any

from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.visits import Visitor
from newsloom.listed.enlisting import batches, enlist_for_run, enlist_for_workers, is_wanted, with_history
from newsloom.listed.host import HostFetcher
from newsloom.listed.ledgers import MemoryLedger
from newsloom.listed.outcomes import Outcome
from newsloom.listed.plan import Line, Plan
from newsloom.listed.turns import StoringTurn, discovery_for, open_host_reader, writing_limit
from newsloom.reader.reader import SharedResources
from newsloom.store import Store
from newsloom.tasks import task_group

Tell = Callable[[Outcome], Awaitable[None]]

# At the default delay, so many hosts send more pages than one core can read. Each holds a connection and one page.
_MAX_HOSTS_AT_ONCE = 400
# For the database, the browser and the caller's own files.
_SPARE_FILES = 100
# A host's connection, and one that a redirect left open.
_FILES_A_HOST = 2


async def fetch_list(shared: SharedResources, plan: Plan, options: CrawlOptions, tell: Tell) -> None:
    """Without a store."""

    async def fetch_host(host: str, lines: list[Line]) -> None:
        fetcher = HostFetcher()
        async with open_host_reader(shared, host, options) as reader:
            visitor = Visitor(reader, discovery_for(host), options)
            for batch in batches(lines):
                records = [line.record() for line in batch]
                numbers = {record.key: line.number for record, line in zip(records, batch, strict=True)}
                async for record, article in fetcher.fetch(records, visitor, MemoryLedger()):
                    await tell(Outcome.of_record(numbers[record.key], record, article))

    await _for_each_host(plan, fetch_host, tell)


async def store_list(shared: SharedResources, store: Store, plan: Plan, options: CrawlOptions, tell: Tell) -> None:
    """What the store has settled is not fetched again, so a run goes on from where the last one stopped."""
    writing = writing_limit(store)

    async def store_batch(turn: StoringTurn, batch: Sequence[Line]) -> None:
        async with writing:
            records = await store.call(with_history, store, [line.record() for line in batch])
        lines = {record.key: line for record, line in zip(records, batch, strict=True)}
        wanted = []
        for record in records:
            if is_wanted(record, options):
                wanted.append(record)
            else:
                await tell(Outcome.of_record(lines[record.key].number, record))
        if not wanted:
            return
        async for record, article in turn.fetch(wanted):
            line = lines[record.key]
            await tell(Outcome.of_record(line.number, replace(record, url=line.url), article))

    async def store_host(host: str, lines: list[Line]) -> None:
        async with open_host_reader(shared, host, options) as reader:
            turn = StoringTurn(store, reader, host, options, writing, CrawlSummary(host))
            for batch in batches(lines):
                await store_batch(turn, batch)
            await turn.finish()

    await store.call(enlist_for_run, store, plan, options)
    await _for_each_host(plan, store_host, tell)


def queue_list(store: Store, plan: Plan, options: CrawlOptions) -> Iterator[Outcome]:
    """Leaves the list to the workers, and says how each line stands."""
    enlist_for_workers(store, plan, options)
    yield from plan.passed_over
    for lines in plan.by_host.values():
        for batch in batches(lines):
            records = with_history(store, [line.record() for line in batch])
            yield from (Outcome.of_record(line.number, record) for line, record in zip(batch, records, strict=True))


def hosts_at_once() -> int:
    """As many as the system's limit on open files allows, which is 256 on macOS."""
    if sys.platform == "win32":
        return _MAX_HOSTS_AT_ONCE
    import resource

    max_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if max_files == resource.RLIM_INFINITY:
        return _MAX_HOSTS_AT_ONCE
    return max(1, min(_MAX_HOSTS_AT_ONCE, (max_files - _SPARE_FILES) // _FILES_A_HOST))


async def _for_each_host(
    plan: Plan, fetch_host: Callable[[str, list[Line]], Coroutine[Any, Any, None]], tell: Tell
) -> None:
    # The host with the most URLs takes longest, so it starts first.
    pending = iter(sorted(plan.by_host.items(), key=lambda item: -len(item[1])))

    async def fetch_pending() -> None:
        for host, lines in pending:
            await fetch_host(host, lines)

    for outcome in plan.passed_over:
        await tell(outcome)
    async with task_group() as tasks:
        for _ in range(min(hosts_at_once(), len(plan.by_host))):
            tasks.create_task(fetch_pending())

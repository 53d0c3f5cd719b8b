"""One host's turn with a store: in a run that a user started, or at a worker."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta

from newsloom import clock
from newsloom.crawl.discovery import Discovery
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.scope import Scope
from newsloom.crawl.start import note_pause, why_closed
from newsloom.crawl.state import CrawlState
from newsloom.crawl.visits import Visitor
from newsloom.listed.host import HostFetcher
from newsloom.listed.ledgers import RecordedVisit, StoreLedger
from newsloom.maintenance.recheck import recheck
from newsloom.reader.reader import Reader, SharedResources, open_reader
from newsloom.store import Store
from newsloom.store.listed_hosts import ListedHost
from newsloom.store.url_records import State, UrlRecord, listed_start
from newsloom.urls.parsing import site_of_host

WAIT_WHEN_BLOCKED = timedelta(hours=1)
"""As long as a watched site that refuses us is left alone."""

# A few minutes at the default delay. Then other hosts get their turn.
_MAX_URLS_A_TURN = 200


@asynccontextmanager
async def open_host_reader(shared: SharedResources, host: str, options: CrawlOptions) -> AsyncIterator[Reader]:
    """Each host has its own, so that no page can lead to a private host that another line of the list names."""
    async with open_reader(shared, options.delay_seconds, options.pictures) as reader:
        if options.may_be_private:
            reader.client.transport.guard.trust(host)
        yield replace(reader, site=site_of_host(host), keeps_tracking=False)


def discovery_for(host: str) -> Discovery:
    return Discovery(Scope.whole_site(site_of_host(host)), listed_start(host))


@dataclass
class StoringTurn:
    store: Store
    reader: Reader
    host: str
    options: CrawlOptions
    writing: asyncio.Semaphore
    summary: CrawlSummary
    _fetcher: HostFetcher = field(default_factory=HostFetcher)

    async def fetch(self, records: Sequence[UrlRecord]) -> AsyncIterator[RecordedVisit]:
        """Reads with the site's template if it has one. Learning one would take longer than the list."""
        discovery = discovery_for(self.host)
        async with self.writing:
            state = await self.store.call(
                CrawlState, self.store, discovery, self.options, self.summary, self.reader.models
            )
        self._fetcher.blocked = self._fetcher.blocked or why_closed(state.site)
        self.reader = replace(self.reader, verifier=state.repairer.verifier, is_rendered_site=state.site.rendered)
        visitor = Visitor(self.reader, discovery, self.options)
        async for recorded in self._fetcher.fetch(records, visitor, StoreLedger(state, self.writing)):
            if recorded.record.state is State.WAITING:
                self.summary.waiting += 1
            yield recorded

    async def recheck(self, records: Sequence[UrlRecord]) -> None:
        if self._fetcher.blocked:
            return
        for record in records:
            self.summary.count_recheck(await recheck(self.reader, self.store, record))

    async def finish(self) -> None:
        """Leaves to a worker what is still to be fetched, or to be tried again."""
        site = site_of_host(self.host)
        not_before = self.reader.client.free_at(site)
        self.summary.blocked = self._fetcher.blocked
        if self.summary.blocked:
            not_before = max(not_before, clock.now() + WAIT_WHEN_BLOCKED)
        async with self.writing:
            await note_pause(self.reader, self.store, site)
            await self.store.call(self.store.listed_hosts.reschedule, self.host, not_before)


async def take_listed_turn(
    shared: SharedResources,
    store: Store,
    listed: ListedHost,
    base: CrawlOptions,
    writing: asyncio.Semaphore,
    records: Sequence[UrlRecord],
) -> CrawlSummary:
    """Fetches these URLs of the host, or rechecks those that are stored."""
    options = replace(base, delay_seconds=listed.delay_seconds, may_be_private=listed.may_be_private)
    async with open_host_reader(shared, listed.host, options) as reader:
        turn = StoringTurn(store, reader, listed.host, options, writing, CrawlSummary(listed.host))
        async for _ in turn.fetch([record for record in records if record.state is not State.STORED]):
            pass
        await turn.recheck([record for record in records if record.state is State.STORED])
        await turn.finish()
    return turn.summary


def due_urls(store: Store, host: str) -> list[UrlRecord]:
    """Those of a worker's next turn."""
    start = listed_start(host)
    waiting, _ = store.pages.waiting_articles(start, _MAX_URLS_A_TURN)
    due = [record for record in store.pages.due_by(start, clock.now()) if record.state is not State.WAITING]
    return [*waiting, *due][:_MAX_URLS_A_TURN]


def writing_limit(store: Store) -> asyncio.Semaphore:
    """For hundreds of hosts to share. Further threads would only wait for SQLite's one writer, or for each other."""
    return asyncio.Semaphore(1 if store.database.path else 4)

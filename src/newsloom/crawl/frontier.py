"""What one crawl has yet to fetch, newest first. The store has a copy, from which the next run goes on."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import count

from newsloom.crawl.options import Period, Summary
from newsloom.store import Store
from newsloom.store.entries import Entry, NamedBy, Role, State

_MOST_ATTEMPTS = 3
"""For a dead link, a dropped page, or a story whose missing page stays missing."""
_FRESH_DAYS = 2
_UNDATED_ARCHIVE_ROUND = 1000
_HAS_STORY = {State.STORED, State.INCOMPLETE, State.DUPLICATE}

Rank = tuple[int, ...]


class Frontier:
    def __init__(self, store: Store, site: str, period: Period, summary: Summary, today: date) -> None:
        self._store, self._period, self._summary, self._today = store, period, summary, today
        self.earlier = {entry.key: entry for entry in store.entries(site=site)}
        """What earlier runs met."""
        self._met: dict[str, Entry] = {}
        self._queued: set[str] = set()
        self._heap: list[tuple[Rank, int, str]] = []
        self._order = count()

    def __contains__(self, key: str) -> bool:
        return key in self._met

    def __getitem__(self, key: str) -> Entry:
        return self._met[key]

    def offer(self, entries: Iterable[Entry]) -> None:
        """Queues what this run has not met and no earlier run has settled."""
        unsaved = []
        for entry in entries:
            if met := self._met.get(entry.key):
                if entry.named_by is NamedBy.FEED and met.role is Role.STORY and met.key in self._queued:
                    self._queue(replace(met, day=entry.day or met.day))
                continue
            earlier = self.earlier.get(entry.key)
            if earlier and self._is_settled(earlier, entry):
                self._met[entry.key] = earlier
                self._summary.known += earlier.state in {State.STORED, State.INCOMPLETE}
                continue
            entry = replace(entry, state=State.WAITING, attempts=earlier.attempts if earlier else 0)
            if self._is_out_of_range(entry):
                self._met[entry.key] = entry = replace(entry, state=State.OUT_OF_RANGE)
                self._summary.out_of_range += entry.role is Role.STORY
            else:
                self._queue(entry)
            # A later page that is due again must be due to the next run too, should this one be stopped.
            if earlier is None or (earlier.state is State.READ and entry.page_number > 1):
                unsaved.append(entry)
        self._store.record(unsaved)

    def resume(self, start: str) -> None:
        """Queues what earlier runs from this start left undone, and the sections and feeds that they knew."""
        undone = {State.WAITING, State.FAILED, State.INCOMPLETE, State.OUT_OF_RANGE}
        self.offer(
            entry
            for entry in self.earlier.values()
            if entry.start == start
            and (
                entry.state in undone
                or (entry.state is State.READ and entry.role is Role.LIST and entry.page_number == 1)
            )
        )

    def peek(self) -> Entry | None:
        while self._heap:
            rank, _, key = self._heap[0]
            if key in self._queued and rank == self._rank(self._met[key]):
                return self._met[key]
            heapq.heappop(self._heap)
        return None

    def settle(self, entry: Entry) -> None:
        """Takes the entry off the queue, and keeps it as this run's word on its address."""
        self._met[entry.key] = entry
        self._queued.discard(entry.key)
        self._summary.waiting = len(self._queued)

    def _queue(self, entry: Entry) -> None:
        self._met[entry.key] = entry
        self._queued.add(entry.key)
        self._summary.waiting = len(self._queued)
        heapq.heappush(self._heap, (self._rank(entry), next(self._order), entry.key))

    def _is_settled(self, earlier: Entry, offered: Entry) -> bool:
        if earlier.state in {State.FAILED, State.INCOMPLETE}:
            # Sections and feeds that a page still links to are always tried: without them a site falls silent.
            return earlier.attempts >= _MOST_ATTEMPTS and (offered.role is Role.STORY or offered is earlier)
        if earlier.state is State.OUT_OF_RANGE and earlier.checked_at:
            outside = self._period.is_before(earlier.day) or self._period.is_after(earlier.day)
            self._summary.out_of_range += outside
            return outside
        if earlier.state is State.READ and offered.role is Role.SITEMAP:
            return bool(offered.day and earlier.checked_at and (earlier.checked_at.date() - offered.day).days > 1)
        if earlier.state is State.DROPPED and offered.role is Role.STORY:
            # What was dropped may have been an error page or a consent wall, so a page still listed gets further looks.
            is_recent = earlier.checked_at is None or (self._today - earlier.checked_at.date()).days < 2
            return is_recent or earlier.attempts >= _MOST_ATTEMPTS
        return earlier.state in _HAS_STORY

    def _is_out_of_range(self, entry: Entry) -> bool:
        """A day from a feed or an address may be in another zone than the page's, hence the margin."""
        exact = entry.role is Role.STORY and entry.named_by is not NamedBy.SITEMAP
        return self._period.is_before(entry.day, 1) or (exact and self._period.is_after(entry.day, 1))

    def _rank(self, entry: Entry) -> Rank:
        """Round by round: the first pages of all lists, then the second. In a round, stories go before more lists."""
        age = max(0, (self._today - entry.day).days) if entry.day else None
        if entry.role is Role.SITEMAP or entry.named_by is NamedBy.SITEMAP:
            if (
                entry.role is Role.SITEMAP
                and age is None
                and (entry.depth == 0 or "news" in entry.key.partition("/")[2])
            ):
                return (0,)
            # A sitemap holds the whole archive, which takes its turn among the lists' pages by its age.
            weeks = _UNDATED_ARCHIVE_ROUND if age is None else 0 if age <= _FRESH_DAYS else 1 + age // 7
            return (1 + weeks, 0, entry.role is Role.STORY, age or 0)
        if entry.role is Role.FEED:
            return (0,)
        return (entry.page_number, entry.depth, entry.role is Role.STORY, age or 0)

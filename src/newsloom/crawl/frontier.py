"""What one crawl has yet to fetch, newest first. The store has a copy, from which the next run goes on."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from newsloom import clock
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.schedule import MAX_ATTEMPTS, WEEK, is_due
from newsloom.store.pages import Pages
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

_FRESH_DAYS = 2
_UNDATED_ARCHIVE_ROUND = 1000
_BACKLOG = 2000
"""How much of what waits a worker takes up in one turn. A sitemap may have named a million stories."""
_HAS_ARTICLE = {State.STORED, State.INCOMPLETE, State.DUPLICATE}
_CARRIED = ("attempts", "quiet_since", "etag", "last_modified")

Rank = tuple[int, ...]


class Frontier:
    def __init__(self, pages: Pages, options: CrawlOptions, summary: CrawlSummary) -> None:
        self._pages, self._options, self._summary = pages, options, summary
        self._period, self._now = options.period, clock.now()
        self._earlier: dict[str, UrlRecord | None] = {}
        self._met: dict[str, UrlRecord] = {}
        self._queued: set[str] = set()
        self._heap: list[tuple[Rank, int, str]] = []
        self._order = count()
        self._has_more = False

    def __contains__(self, key: str) -> bool:
        return key in self._met

    def __getitem__(self, key: str) -> UrlRecord:
        return self._met[key]

    def earlier(self, keys: Sequence[str]) -> list[UrlRecord | None]:
        """What earlier runs made of these addresses. Only those that come up are read, however large the site."""
        unknown = [key for key in keys if key not in self._earlier]
        self._earlier |= dict.fromkeys(unknown) | self._pages.find(unknown)
        return [self._earlier[key] for key in keys]

    def unknown(self, keys: Sequence[str]) -> list[str]:
        """Those that no run has met, this one included."""
        return [key for key, was in zip(keys, self.earlier(keys), strict=True) if was is None and key not in self._met]

    def with_past(self, entry: UrlRecord) -> UrlRecord:
        [earlier] = self.earlier([entry.key])
        return replace(entry, **{name: getattr(earlier, name) for name in _CARRIED}) if earlier else entry

    def offer(self, entries: Iterable[UrlRecord]) -> None:
        """Queues what this run has not met and no earlier run has settled."""
        offered, unsaved = list(entries), []
        for entry, earlier in zip(offered, self.earlier([entry.key for entry in offered]), strict=True):
            if met := self._met.get(entry.key):
                if entry.named_by is NamedBy.FEED and met.role is UrlKind.ARTICLE and met.key in self._queued:
                    self._queue(replace(met, named_by=NamedBy.FEED, day=entry.day or met.day))
                continue
            if earlier and self._is_settled(earlier, entry):
                self._met[entry.key] = earlier
                self._summary.known += earlier.state in {State.STORED, State.INCOMPLETE}
                continue
            entry = replace(self.with_past(entry), state=State.WAITING, checked_at=None, due_at=None)
            if self._is_out_of_range(entry):
                self._met[entry.key] = entry = replace(entry, state=State.OUT_OF_RANGE)
                self._summary.out_of_range += entry.role is UrlKind.ARTICLE
            else:
                self._queue(entry)
            # A later page that is due again must be due to the next run too, should this one be stopped.
            is_later_page = earlier is not None and earlier.state is State.READ and entry.page_number > 1
            if (
                earlier is None
                or is_later_page
                or (earlier.state is State.WAITING and entry.state is not State.WAITING)
            ):
                unsaved.append(entry)
        self._pages.record(unsaved)

    def resume(self, site: str, start: str) -> None:
        """Queues what earlier runs from this start left undone, and the sections and feeds that they knew."""
        pages, options = self._pages, self._options
        found = pages.in_states(site, start, [State.WAITING], _BACKLOG if options.is_watched else None)
        self._has_more = options.is_watched and len(found) == _BACKLOG
        if options.only_due:
            found += (each for each in pages.due_by(start, self._now, self._now + WEEK / 4) if is_due(each, self._now))
        else:
            undone = [State.FAILED, State.INCOMPLETE, State.READ, *([] if options.is_watched else [State.OUT_OF_RANGE])]
            found += (each for each in pages.in_states(site, start, undone) if _is_resumed(each))
        self._earlier = {entry.key: entry for entry in found} | self._earlier
        self.offer(self._earlier[entry.key] or entry for entry in found if entry.state is not State.STORED)
        self._count()

    def peek(self) -> UrlRecord | None:
        while self._heap:
            rank, _, key = self._heap[0]
            if key in self._queued and rank == self._rank(self._met[key]):
                return self._met[key]
            heapq.heappop(self._heap)
        return None

    def settle(self, entry: UrlRecord) -> None:
        """Takes the entry off the queue, and keeps it as this run's word on its address."""
        self._earlier.setdefault(entry.key, None)
        self._met[entry.key] = entry
        self._queued.discard(entry.key)
        self._count()

    def _queue(self, entry: UrlRecord) -> None:
        self._met[entry.key] = entry
        self._queued.add(entry.key)
        self._count()
        heapq.heappush(self._heap, (self._rank(entry), next(self._order), entry.key))

    def _count(self) -> None:
        self._summary.waiting = len(self._queued) + self._has_more

    def _is_settled(self, earlier: UrlRecord, offered: UrlRecord) -> bool:
        if earlier.state is State.READ and offered.role is UrlKind.SITEMAP and offered.day and earlier.checked_at:
            if (earlier.checked_at.date() - offered.day).days > 1:
                return offered is not earlier
            if offered.day != earlier.day:
                return False
        is_paced = earlier.state in {State.FAILED, State.INCOMPLETE} or (
            earlier.state is State.READ and offered.page_number == 1
        )
        if self._options.only_due and is_paced and earlier.start == offered.start and not is_due(earlier, self._now):
            return True
        if earlier.state in {State.FAILED, State.INCOMPLETE}:
            # Sections and feeds that a page still links to are always tried: without them a site falls silent.
            return earlier.attempts >= MAX_ATTEMPTS and (offered.role is UrlKind.ARTICLE or offered is earlier)
        if earlier.state is State.OUT_OF_RANGE and earlier.checked_at:
            outside = self._period.is_before(earlier.day) or self._period.is_after(earlier.day)
            self._summary.out_of_range += outside
            return outside
        if earlier.state is State.DROPPED and offered.role is UrlKind.ARTICLE:
            # What was dropped may have been an error page or a consent wall, so a page still listed gets further looks.
            is_recent = earlier.checked_at is None or (self._now.date() - earlier.checked_at.date()).days < 2
            return is_recent or earlier.attempts >= MAX_ATTEMPTS
        return earlier.state in _HAS_ARTICLE

    def _is_out_of_range(self, entry: UrlRecord) -> bool:
        """A day from a feed or an address may be in another zone than the page's, hence the margin."""
        exact = entry.role is UrlKind.ARTICLE and entry.named_by is not NamedBy.SITEMAP
        return self._period.is_before(entry.day, 1) or (exact and self._period.is_after(entry.day, 1))

    def _rank(self, entry: UrlRecord) -> Rank:
        """Round by round: the first pages of all lists, then the second. In a round, stories go before more lists."""
        age = max(0, (self._now.date() - entry.day).days) if entry.day else None
        if entry.role is UrlKind.SITEMAP or entry.named_by is NamedBy.SITEMAP:
            is_main = entry.depth == 0 or "news" in entry.key.partition("/")[2]
            if entry.role is UrlKind.SITEMAP and age is None and is_main:
                return (0,)
            # A sitemap holds the whole archive, which takes its turn among the lists' pages by its age.
            weeks = _UNDATED_ARCHIVE_ROUND if age is None else 0 if age <= _FRESH_DAYS else 1 + age // 7
            return (1 + weeks, 0, entry.role is UrlKind.ARTICLE, age or 0)
        if entry.role is UrlKind.FEED:
            return (0,)
        return (entry.page_number, entry.depth, entry.role is UrlKind.ARTICLE, age or 0)


def _is_resumed(entry: UrlRecord) -> bool:
    return entry.state is not State.READ or (entry.role is not UrlKind.SITEMAP and entry.page_number == 1)

"""What one crawl has yet to fetch, newest first. The store has every URL too, and the next run goes on from there."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from newsloom import clock
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.priority import Rank, rank_of
from newsloom.crawl.revisits import is_misjudged_page, is_outside_period, should_fetch
from newsloom.crawl.schedule import MAX_EARLINESS, MAX_WAIT
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store.pages import Pages
from newsloom.store.url_records import HOLDS_ARTICLE, LISTING_KINDS, NamedBy, State, UrlKind, UrlRecord

# A sitemap may name a million articles. They wait in the store, and come into memory this many at a time.
_BACKLOG_BATCH = 2000
_RETRIED = (State.FAILED, State.INCOMPLETE, State.GONE)
_NOT_RESUMED = (State.GONE, State.GIVEN_UP, State.FORBIDDEN)


class Frontier:
    """A queued record keeps the state that the store has for it until its visit is recorded."""

    def __init__(self, pages: Pages, site: str, start: str, options: CrawlOptions, summary: CrawlSummary) -> None:
        self._pages = pages
        self._site = site
        self._start = start
        self._options = options
        self._summary = summary
        self._now = clock.now()
        self._why_excluded = Message(Reason.OUTSIDE_PATTERNS, patterns=str(options.url_filter))
        self._earlier: dict[str, UrlRecord | None] = {}
        self._met: dict[str, UrlRecord] = {}
        self._queued: set[str] = set()
        self._articles: list[tuple[Rank, int, str]] = []
        self._lists: list[tuple[Rank, int, str]] = []
        self._order = count()
        self._backlog_batch: set[str] = set()
        self._backlog_in_store = 0

    def __contains__(self, key: str) -> bool:
        """Whether this run has met the URL."""
        return key in self._met

    def get(self, key: str) -> UrlRecord | None:
        """What this run has made of the URL."""
        return self._met.get(key)

    def earlier(self, keys: Sequence[str]) -> list[UrlRecord | None]:
        """What earlier runs made of these URLs. Only those that come up are read, however large the site."""
        unread = [key for key in keys if key not in self._earlier]
        self._earlier |= dict.fromkeys(unread) | self._pages.find(unread)
        return [self._earlier[key] for key in keys]

    def unknown(self, records: Sequence[UrlRecord]) -> list[UrlRecord]:
        """Those that no run has met, this one included, or only as a guess that has not been tried."""
        self.earlier([record.key for record in records if record.key not in self._met])
        known = [self._met.get(record.key) or self._earlier[record.key] for record in records]
        return [record for record, was in zip(records, known, strict=True) if was is None or _is_untried_guess(was)]

    def with_history(self, linked: UrlRecord) -> UrlRecord:
        """The URL as it is linked now, with what earlier runs know of it."""
        [earlier] = self.earlier([linked.key])
        return _merged(earlier, linked) if earlier else linked

    def offer(self, linked: Iterable[UrlRecord]) -> None:
        """Queues the URLs that a page names, unless this run has met them or an earlier run has settled them."""
        records = list(linked)
        self.earlier([record.key for record in records if record.key not in self._met])
        new: list[UrlRecord] = []
        changed: list[UrlRecord] = []
        for record in records:
            if record.key in self._met:
                self._note_referral(record)
            elif earlier := self._earlier[record.key]:
                changed += self._admit_again(earlier, record)
            else:
                new.append(self._admit(record))
        self._pages.add_unfetched(new)
        self._pages.record(changed)

    def offer_as_list(self, linked: UrlRecord) -> None:
        """Like `offer`. A URL that was taken for an article, or waits as a list of its own, becomes this page."""
        met = self._met.get(linked.key)
        if met is None:
            self.offer([linked])
            return
        is_misjudged = (met.is_article and met.state is State.WAITING) or is_misjudged_page(met, linked)
        is_other_list = met.state is State.WAITING and met.page_number < linked.page_number
        if is_misjudged or is_other_list:
            self._pages.record([linked])
            self.requeue(linked)

    def offer_backlog(self, linked: Sequence[UrlRecord]) -> list[UrlRecord]:
        """Like `offer`, for a sitemap's articles: new ones only go to the store. Gives those that are new."""
        found = self._pages.find([record.key for record in linked])
        new = []
        unsettled = []
        for record in linked:
            earlier = found.get(record.key)
            if earlier is None:
                new.append(self._as_left_out(record) or record)
            elif earlier.state in HOLDS_ARTICLE and record.key not in self._met:
                self._summary.known += 1
            elif earlier.start != self._start or earlier.named_by is NamedBy.GUESS or earlier.state in _NOT_RESUMED:
                unsettled.append(record)
        self._pages.add_unfetched(new)
        self.offer(unsettled)
        return new

    def reopen_excluded(self) -> None:
        """Lets the URLs wait again that an earlier run left out by other patterns."""
        self._pages.reopen_excluded(self._site, self._start, self._why_excluded)

    def resume(self) -> None:
        """Queues what earlier runs from this start left undone or made due, and the lists that they knew."""
        pages = self._pages
        pages.reopen_period(self._site, self._start, self._options.period)
        found = pages.in_states(self._start, [State.WAITING], LISTING_KINDS)
        found += pages.due_by(self._start, self._now, self._now + MAX_WAIT * MAX_EARLINESS)
        if not self._options.only_due:
            read = pages.in_states(self._start, [State.READ], [UrlKind.LIST, UrlKind.FEED])
            found += (record for record in read if record.page_number == 1)
        if not self._options.is_watched:
            found += (record for record in pages.in_states(self._start, _RETRIED) if record.due_at)
            found += pages.in_states(self._start, [State.OUT_OF_RANGE], LISTING_KINDS)
        self._take_up(record for record in found if record.state is not State.STORED)
        self.load_backlog()

    def load_backlog(self) -> None:
        """Queues the newest of the articles that wait in the store."""
        while True:
            records, total = self._pages.waiting_articles(self._start, _BACKLOG_BATCH)
            unmet = [record for record in records if record.key not in self._met]
            self._take_up(unmet)
            self._backlog_batch = {record.key for record in records} & self._queued
            self._backlog_in_store = total - len(records)
            # A whole batch may have been outside the period.
            if self._backlog_batch or not unmet:
                return self._count_waiting()

    def requeue(self, record: UrlRecord) -> None:
        """Queues a URL whatever became of it before."""
        self._met[record.key] = record
        self._queued.add(record.key)
        heap = self._articles if record.is_article else self._lists
        heapq.heappush(heap, (rank_of(record, self._now), next(self._order), record.key))
        self._count_waiting()

    def peek(self, *, articles: bool = True, lists: bool = True) -> UrlRecord | None:
        """The URL of these kinds that is to be fetched next."""
        if articles and self._backlog_in_store and not self._backlog_batch:
            self.load_backlog()
        firsts = []
        if articles:
            firsts += self._first_of(self._articles)
        if lists:
            firsts += self._first_of(self._lists)
        return self._met[min(firsts)[2]] if firsts else None

    def queued(self, *, articles: bool) -> list[UrlRecord]:
        """The queued articles, or the queued lists, in their order."""
        keys = dict.fromkeys(key for _, _, key in sorted(self._articles if articles else self._lists))
        return [self._met[key] for key in keys if key in self._queued]

    def settle(self, record: UrlRecord) -> None:
        """Takes the URL off the queue, and keeps the record as this run's word on it."""
        self._earlier.setdefault(record.key, None)
        self._met[record.key] = record
        self._queued.discard(record.key)
        self._backlog_batch.discard(record.key)
        self._count_waiting()

    def _take_up(self, stored: Iterable[UrlRecord]) -> None:
        changed: list[UrlRecord] = []
        for record in stored:
            if record.key not in self._met:
                self._earlier[record.key] = record
                if should_fetch(record, None, self._options, self._now):
                    changed += self._admit_known(record, record)
        self._pages.record(changed)

    def _admit(self, record: UrlRecord) -> UrlRecord:
        if left_out := self._as_left_out(record):
            self._met[record.key] = left_out
            return left_out
        self.requeue(record)
        return record

    def _as_left_out(self, record: UrlRecord) -> UrlRecord | None:
        """The record in its new state, if the user's patterns or period leave it out."""
        if self._options.url_filter.leaves_out(record.url, is_article=record.is_article):
            left_out = replace(record, state=State.EXCLUDED, reason=self._why_excluded, checked_at=None, due_at=None)
        elif is_outside_period(record, self._options.period):
            left_out = replace(record, state=State.OUT_OF_RANGE, reason=None, checked_at=None, due_at=None)
        else:
            return None
        self._count_unfetched(left_out)
        return left_out

    def _admit_again(self, earlier: UrlRecord, linked: UrlRecord) -> list[UrlRecord]:
        """Gives the record if the store must learn of a change."""
        if should_fetch(earlier, linked, self._options, self._now):
            return self._admit_known(earlier, _merged(earlier, linked))
        self._met[earlier.key] = earlier
        self._count_unfetched(earlier)
        return []

    def _count_unfetched(self, record: UrlRecord) -> None:
        if record.state in HOLDS_ARTICLE:
            self._summary.known += 1
        elif record.is_article and record.state is State.OUT_OF_RANGE:
            self._summary.out_of_range += 1
        elif record.is_article and record.state is State.EXCLUDED:
            self._summary.excluded += 1

    def _admit_known(self, earlier: UrlRecord, record: UrlRecord) -> list[UrlRecord]:
        # A later page that is due again must be due to the next run too, should this one be stopped.
        if earlier.state is State.READ and record.page_number > 1:
            record = replace(record, state=State.WAITING)
        record = self._admit(record)
        is_read_list_left_out = earlier.state is State.READ and record.state is State.OUT_OF_RANGE
        return [record] if record.state is not earlier.state and not is_read_list_left_out else []

    def _note_referral(self, linked: UrlRecord) -> None:
        """That a feed names an article, or a list one that was a guess or in a sitemap, speaks for the page."""
        met = self._met[linked.key]
        if not (met.is_article and linked.is_article) or met.key not in self._queued:
            return
        is_now_listed = linked.named_by is NamedBy.LIST and met.named_by is NamedBy.SITEMAP
        if linked.named_by is NamedBy.FEED or met.named_by is NamedBy.GUESS or is_now_listed:
            self.requeue(_merged(met, linked))

    def _first_of(self, heap: list[tuple[Rank, int, str]]) -> list[tuple[Rank, int, str]]:
        """The heap's first entry, if it has one. Entries of URLs that were settled or ranked anew are dropped."""
        while heap:
            rank, _, key = heap[0]
            if key in self._queued and rank == rank_of(self._met[key], self._now):
                break
            heapq.heappop(heap)
        return heap[:1]

    def _count_waiting(self) -> None:
        self._summary.waiting = len(self._queued) + self._backlog_in_store


def _is_untried_guess(record: UrlRecord) -> bool:
    return record.named_by is NamedBy.GUESS and record.is_article and record.checked_at is None


def _merged(earlier: UrlRecord, linked: UrlRecord) -> UrlRecord:
    """Where the URL stands in the site is taken from the link, and all else from its history."""
    record = replace(
        earlier,
        url=linked.url,
        site=linked.site,
        start=linked.start,
        kind=linked.kind,
        depth=linked.depth,
        page_number=linked.page_number,
        feed_time=earlier.feed_time or linked.feed_time,
    )
    # A feed's word for an article outlasts the feed's window.
    if earlier.is_article and linked.is_article and earlier.named_by is NamedBy.FEED:
        return record
    if linked.day is None and earlier.is_article:
        return replace(record, named_by=linked.named_by)
    return replace(record, named_by=linked.named_by, day=linked.day, day_is_exact=linked.day_is_exact)

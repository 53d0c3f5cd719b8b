"""Chooses the URLs that are fetched next, and those that are skipped. It blocks, as the recorder does."""

from __future__ import annotations

from dataclasses import replace

from newsloom.crawl.priority import is_main_list_page
from newsloom.crawl.recorder import Recorder
from newsloom.crawl.state import CrawlState
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

PARALLEL_REQUESTS = 4
"""To one site, where it has no delay. A browser makes six."""

# So many fetched articles may wait for the database, which at the default delay bridges half a minute.
_MAX_ARTICLES_A_BATCH = 32


class Planner:
    def __init__(self, state: CrawlState, recorder: Recorder) -> None:
        self._state = state
        self._frontier = state.frontier
        self._recorder = recorder

    def next_batch(self) -> list[UrlRecord]:
        """Only articles or only lists: lists may name newer articles, and articles' dates say whether to page on."""
        batch = self._fill_batch()
        while not batch and (self._state.paginator.unpark() or self._recorder.offer_article_links()):
            batch = self._fill_batch()
        return batch

    def proven_keys(self, batch: list[UrlRecord]) -> set[str]:
        """The keys of the batch's pages whose URL pattern has given articles. A list read before is known to be one."""
        unknown = [each for each in batch if each.is_article or (each.page_number == 1 and each.checked_at is None)]
        return {record.key for record in unknown if self._state.patterns.is_proven(record.url)}

    def _fill_batch(self) -> list[UrlRecord]:
        paginator = self._state.paginator
        batch: list[UrlRecord] = []
        while record := self._next_url():
            if batch and (record.is_article != batch[0].is_article or len(batch) >= self._batch_size(record)):
                break
            # What becomes of a later list depends on what the lists before it bring.
            if batch and record.kind is UrlKind.LIST and not is_main_list_page(record):
                break
            planned = self._plan(record)
            if planned is None:
                continue
            if paginator.is_probe(planned):
                return [*batch, planned]
            self._frontier.settle(planned)
            batch.append(planned)
        return batch

    def _next_url(self) -> UrlRecord | None:
        state = self._state
        record = self._frontier.peek(
            articles=not state.article_blocking.is_blocked, lists=not state.list_blocking.is_blocked
        )
        if record and state.blocking_of(record).is_probing:
            return state.blocking_of(record).choose_probe(self._frontier.queued(articles=record.is_article))
        return record

    def _batch_size(self, record: UrlRecord) -> int:
        state = self._state
        if state.blocking_of(record).is_wary:
            return 1
        size = PARALLEL_REQUESTS
        if record.is_article:
            size = max(size, min(_MAX_ARTICLES_A_BATCH, state.repairer.articles_until_due))
        if state.options.limit is not None:
            size = min(size, state.options.limit - state.summary.new)
        return size

    def _plan(self, record: UrlRecord) -> UrlRecord | None:
        """What to fetch now that this URL has come up. None if the crawl has since learned not to fetch it now."""
        if record.is_article:
            return self._plan_article(record)
        if record.kind is not UrlKind.LIST:
            return record
        paginator = self._state.paginator
        planned = paginator.plan(record)
        if planned is None or planned is record or paginator.is_probe(planned):
            return planned
        # The page is out of the period's range.
        self._recorder.record_without_article(planned, record)
        return None

    def _plan_article(self, record: UrlRecord) -> UrlRecord | None:
        patterns = self._state.patterns
        # A URL is put off only once, so that no guess about its pattern can lose it.
        if record.state is not State.WAITING:
            return record
        if record.named_by is not NamedBy.FEED and patterns.is_list(record.url):
            self._frontier.offer_as_list(replace(record, kind=UrlKind.LIST, depth=record.depth + 1, day=None))
            return None
        if patterns.should_put_off(record):
            skipped = replace(record, state=State.SKIPPED, reason=Message(Reason.UNFRUITFUL_PATTERN), checked_at=None)
            self._recorder.record_without_article(skipped, record)
            return None
        return record

"""Chooses the URLs that are fetched next, and those that are skipped. It blocks, as the recorder does."""

from __future__ import annotations

from dataclasses import replace

from newsloom.crawl.recorder import Recorder
from newsloom.crawl.state import CrawlState
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store.url_records import State, UrlKind, UrlRecord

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
        batch: list[UrlRecord] = []
        while record := self._next_url():
            if batch and (record.is_article != batch[0].is_article or len(batch) >= self._batch_size(record)):
                break
            if skipped := self._as_skipped(record):
                self._recorder.record_without_article(skipped, record)
            else:
                self._frontier.settle(record)
                batch.append(record)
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

    def _as_skipped(self, record: UrlRecord) -> UrlRecord | None:
        """The record with its reason, if what the crawl has learned since it was queued says not to fetch it now."""
        state = self._state
        if record.is_article:
            # A URL is put off only once, so that no guess about its pattern can lose it.
            if record.state is State.WAITING and state.patterns.should_put_off(record.url):
                return _skipped(record, Reason.UNFRUITFUL_PATTERN)
            return None
        is_deep_section = record.kind is UrlKind.LIST and record.depth > 1 and record.page_number == 1
        has_own_pace = state.options.only_due and record.due_at is not None
        if is_deep_section and not has_own_pace and state.patterns.is_unfruitful_list(record.url):
            return _skipped(record, Reason.UNFRUITFUL_LIST)
        return state.paginator.past_period(record)


def _skipped(record: UrlRecord, reason: Reason) -> UrlRecord:
    return replace(record, state=State.SKIPPED, reason=Message(reason), checked_at=None)

"""Where one host's visits are written down: in the store as a crawl's are, or only in memory."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple, Protocol

from newsloom.crawl.recorder import Recorder
from newsloom.crawl.state import CrawlState
from newsloom.crawl.visits import Visit
from newsloom.crawl.witnesses import MAX_WITNESSES, is_wall
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store.url_records import State, UrlRecord


class RecordedVisit(NamedTuple):
    """The last word on a visit."""

    record: UrlRecord
    article: Article | None = None
    """The article, if it is to be handed to the user."""


class Ledger(Protocol):
    async def record(self, visit: Visit) -> RecordedVisit: ...


def as_wall(record: UrlRecord) -> UrlRecord:
    return replace(record, state=State.FAILED, reason=Message(Reason.SAME_PAGE_AT_MANY_URLS), article_id=None)


class MemoryLedger:
    """With no store to keep a page that seems to be no news, the user gets that too."""

    def __init__(self) -> None:
        self._by_digest: dict[str, list[UrlRecord]] = defaultdict(list)

    async def record(self, visit: Visit) -> RecordedVisit:
        record = visit.record
        if record.digest:
            others = self._by_digest[record.digest]
            has_witnesses = is_wall(record, others)
            if len(others) < MAX_WITNESSES:
                others.append(record)
            if has_witnesses:
                return RecordedVisit(as_wall(record))
        return RecordedVisit(record, visit.whole.article if visit.whole else visit.rejected)


class StoreLedger:
    def __init__(self, state: CrawlState, writing: asyncio.Semaphore) -> None:
        """`writing` is shared with the other hosts."""
        self._store = state.store
        self._recorder = Recorder(state)
        self._writing = writing

    async def record(self, visit: Visit) -> RecordedVisit:
        async with self._writing:
            return await self._store.call(self._record, visit)

    def _record(self, visit: Visit) -> RecordedVisit:
        article = self._recorder.record(visit)
        record = self._store.pages.get(visit.record.key)
        assert record is not None  # it was enlisted, and no URL is ever deleted
        return RecordedVisit(record, article)

"""Fetches the listed URLs of one host, one after another."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from newsloom.crawl.blocking import BlockDetector, is_refusal
from newsloom.crawl.visits import Visit, Visitor
from newsloom.listed.ledgers import Ledger, RecordedVisit, as_wall
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store.url_records import State, UrlRecord
from newsloom.urls import site_of

# A page that may be a wall is held back until the pages after it have had their say. Three witnesses prove a wall.
_MAX_HELD_PAGES = 3


class HostFetcher:
    def __init__(self) -> None:
        self.blocked: Message | None = None
        """Why the host gets no further request in this run."""
        self._blocking = BlockDetector()

    async def fetch(
        self, records: Sequence[UrlRecord], visitor: Visitor, ledger: Ledger
    ) -> AsyncIterator[RecordedVisit]:
        """Gives one for each URL, also for those that are left because the host refuses us."""
        # Those that have failed come last, so that they cannot keep the others waiting run after run.
        pending = deque(sorted(records, key=lambda record: record.attempts))
        held: deque[RecordedVisit] = deque()
        while pending and not self.blocked:
            visit = await visitor.visit(self._take_next(pending))
            recorded = await ledger.record(_at_own_site(visit))
            self._note_answer(recorded.record)
            if recorded.record.has_reason(Reason.SAME_PAGE_AT_MANY_URLS):
                held = deque(_unless_wall(each, recorded.record) for each in held)
            if recorded.record.digest is None:
                yield recorded
                continue
            held.append(recorded)
            if len(held) > _MAX_HELD_PAGES:
                yield held.popleft()
        for recorded in held:
            yield recorded
        for record in pending:
            yield RecordedVisit(replace(record, state=State.WAITING, reason=self.blocked))

    def _take_next(self, pending: deque[UrlRecord]) -> UrlRecord:
        if not self._blocking.is_probing:
            return pending.popleft()
        probe = self._blocking.choose_probe(list(pending))
        pending.remove(probe)
        return probe

    def _note_answer(self, record: UrlRecord) -> None:
        # Old lists are full of articles whose sites send their readers home, and that says nothing of the next URL.
        if record.has_reason(Reason.REDIRECTED_HOME):
            return
        if record.article_id or record.state in (State.STORED, State.INCOMPLETE):
            self._blocking.note_success()
        elif is_refusal(record, None):
            self._blocking.note_refusal(record.url)
        if self._blocking.is_blocked:
            self.blocked = Message(Reason.BLOCKED, causes=[record.reason])


def _at_own_site(visit: Visit) -> Visit:
    """A short link's article belongs to the site that the link leads to."""
    if visit.whole is None:
        return visit
    return replace(visit, record=replace(visit.record, site=site_of(visit.whole.documents[0].url)))


def _unless_wall(recorded: RecordedVisit, wall: UrlRecord) -> RecordedVisit:
    if recorded.record.digest != wall.digest:
        return recorded
    return RecordedVisit(replace(as_wall(recorded.record), due_at=wall.due_at))

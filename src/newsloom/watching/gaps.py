"""What a site lacks, with the reason and the next attempt of each; and the pages that were dropped."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.page.metadata import Topic
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.url_records import MISSING_STATES, Document, State, UrlRecord


@dataclass(frozen=True)
class Gap:
    """An article that is missing, or a page at which a list was left."""

    url: str
    state: State
    reason: Message
    checked_at: datetime | None
    next_attempt: datetime | None
    """None if there will be none unless a user asks for it."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"reason": str(self.reason)}


@dataclass(frozen=True)
class DroppedPage:
    record: UrlRecord
    headline: str | None
    dropped_at: datetime | None
    can_be_restored: bool


def count_gaps(store: Store, site: str) -> dict[State, int]:
    """For each state that has any, and last for those that only wait for their turn."""
    counts = store.gaps.count_missing(site)
    if waiting := store.gaps.count_waiting(site):
        counts[State.WAITING] = waiting
    return counts


def missing_articles(store: Store, site: str, state: State | None, limit: int, offset: int = 0) -> list[Gap]:
    """The last that were met first. Those that only wait for their turn are given only if that is the state."""
    return _gaps(store, site, store.gaps.missing(site, [state] if state else MISSING_STATES, limit, offset))


def unfinished_lists(store: Store, site: str) -> list[Gap]:
    return _gaps(store, site, store.pages.unfinished_lists(site))


def dropped_pages(store: Store, site: str | None, limit: int, offset: int, *, by_user: bool) -> Sequence[DroppedPage]:
    pages = []
    for record, dropped_at in store.gaps.dropped(site, limit, offset, by_user=by_user):
        if record.has_reason(Reason.DROPPED_BY_USER) and (article := store.dropped.find(record.key)):
            pages.append(DroppedPage(record, article.title, dropped_at, can_be_restored=True))
        else:
            kept = store.pages.documents(record.key)
            headline = _declared_headline(kept[0]) if kept else None
            pages.append(DroppedPage(record, headline, dropped_at, can_be_restored=bool(kept)))
    return pages


def _declared_headline(document: Document) -> str | None:
    """Reading each page of a list with the network would take several times as long."""
    try:
        source = document.parse().source
    except InputError:
        return None
    title = next(iter(source.metadata.values(Topic.TITLE)), "")
    headings = [" ".join(heading.text.split()) for heading in source.root.select("h1")]
    # A title mostly goes on with the site's name, and a heading may be only a logo.
    opening = next((heading for heading in headings if heading and title.startswith(heading)), None)
    return opening or title or next(filter(None, headings), None)


def _gaps(store: Store, site: str, records: Iterable[UrlRecord]) -> list[Gap]:
    next_turns = {url.key: url.due_at for url in store.watched.all(site) if not url.paused}
    gaps = []
    for record in records:
        next_turn = next_turns.get(record.start)
        next_attempt = None
        if next_turn and record.state is State.WAITING:
            next_attempt = next_turn
        elif next_turn and record.due_at:
            next_attempt = max(record.due_at, next_turn)
        elif record.listed_host:
            next_attempt = record.due_at
        reason = record.reason or Message(Reason.NOT_FETCHED_YET)
        gaps.append(Gap(record.url, record.state, reason, record.checked_at, next_attempt))
    return gaps

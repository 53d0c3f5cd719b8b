"""Compares the articles that a site names with those that are stored."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store.url_records import HOLDS_ARTICLE, NamedBy, State, UrlRecord

_STATE_NAMES = {
    State.DROPPED: Message("dropped"),
    State.FAILED: Message("failed"),
    State.FORBIDDEN: Message("forbidden"),
    State.GIVEN_UP: Message("given up"),
    State.GONE: Message("gone"),
    State.SKIPPED: Message("skipped"),
}


@dataclass(frozen=True)
class DayCoverage:
    day: date | None
    named: int
    """Articles that the site's lists, feeds and sitemaps name, each counted once."""
    stored: int
    gaps: dict[Message, int]
    """How many are missing, for each reason. The commonest is first."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"gaps": {str(gap): count for gap, count in self.gaps.items()}}


def coverage(records: Iterable[UrlRecord]) -> list[DayCoverage]:
    """The newest day first, and last the articles whose day is unknown."""
    stored: Counter[date | None] = Counter()
    gaps: dict[date | None, Counter[Message]] = defaultdict(Counter)
    for record in records:
        if record.state in HOLDS_ARTICLE:
            stored[record.day] += 1
        elif record.is_article and record.state is not State.DUPLICATE and record.named_by is not NamedBy.GUESS:
            gaps[record.day][_gap_of(record)] += 1
    days = sorted({*stored, *gaps}, key=lambda day: day or date.min, reverse=True)
    return [
        DayCoverage(day, stored[day] + gaps[day].total(), stored[day], dict(gaps[day].most_common())) for day in days
    ]


def total_coverage(days: Sequence[DayCoverage]) -> DayCoverage:
    gaps: Counter[Message] = Counter()
    for day in days:
        gaps.update(day.gaps)
    return DayCoverage(None, sum(day.named for day in days), sum(day.stored for day in days), dict(gaps.most_common()))


def _gap_of(record: UrlRecord) -> Message:
    if record.state in _STATE_NAMES:
        return Message("{state}: {reason}", state=_STATE_NAMES[record.state], reason=record.reason)
    if record.state is State.EXCLUDED and record.reason:
        return record.reason
    return Message(Reason.OUTSIDE_PERIOD if record.state is State.OUT_OF_RANGE else Reason.NOT_FETCHED_YET)

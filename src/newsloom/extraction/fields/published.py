"""Selects the time of publication, and reads it as exactly as the page gives it anywhere."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from functools import partial

from newsloom.extraction.fields.stamp import MAX_UTC_OFFSET, Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import Candidate, Winner, read_candidates, vote
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head, Reading
from newsloom.page.metadata import Topic

# Against the probability that the article is undated. Chosen on the dev split.
_MIN_SHARE = 0.35
# The same for a time that no metadata backs, which may be a comment's or a teaser's.
_MIN_UNDECLARED_SHARE = 0.93
# Publishing systems show a missing time as the start of the Unix epoch, in their own zone.
_EPOCH_DAYS = {date(1969, 12, 31), date(1970, 1, 1)}
# One moment can fall on two days, in two zones.
_ZONE_TOLERANCE = timedelta(days=1)
_ZONE_STEP = timedelta(minutes=30)


def select_published(output: Reading, values: ValueReader) -> SelectedField | None:
    """The node of the time of publication, with all others that were candidates."""
    read = partial(_plausible_stamp, values)
    candidates = read_candidates(output, Head.PUBLISHED, read)
    if candidates and not any(candidate.value.clock for candidate in candidates):
        # A less likely node may have the hour.
        candidates = read_candidates(output, Head.PUBLISHED, read, exhaustive=True)
    declared = values.declared_stamps(Topic.PUBLISHED)
    certain_days = _certain_days([*declared, *(candidate.value for candidate in candidates)])
    candidates = [Candidate(_settled(each.value, certain_days), each.node, each.probability) for each in candidates]

    winner = _vote_by_day(output, candidates)
    if winner is None or (not declared and winner.share < _MIN_UNDECLARED_SHARE):
        return None
    # Many pages show only their latest update, and merely declare when they were published.
    stamp = winner.candidates[0].value
    if _is_update_only(stamp, values):
        latest = stamp.day - _ZONE_TOLERANCE
        earlier = [each for each in candidates if each.value.day in certain_days and each.value.day < latest]
        winner = _vote_by_day(output, earlier) or winner
    return winner.selected(values, winner.candidates[0].node, [candidate.node for candidate in candidates])


def read_published(selected: SelectedField, values: ValueReader) -> Stamp | None:
    """The selected node's time, with the hour and the zone that related nodes and the metadata add to it."""
    stamp = _plausible_stamp(values, selected.node)
    if stamp is None:
        return None
    related = [other for node in selected.related_nodes if (other := _plausible_stamp(values, node))]
    declared = values.declared_stamps(Topic.PUBLISHED)
    certain_days = _certain_days([*declared, *related])
    witnesses = [_settled(other, certain_days) for other in related if not other.is_update] + declared

    stamp = _settled(stamp, certain_days)
    refinements = [other for other in witnesses if _refines(other, stamp)]
    stamp = max([stamp, *refinements], key=lambda each: each.exactness)
    for other in witnesses:
        zoned = _zoned_across_midnight(stamp, other) or _zoned_across_midnight(other, stamp)
        if zoned is not None:
            return zoned
    return stamp


def _vote_by_day(output: Reading, candidates: list[Candidate[Stamp]]) -> Winner[Stamp] | None:
    return vote(output, Head.PUBLISHED, candidates, lambda stamp: stamp.day, _MIN_SHARE)


def _plausible_stamp(values: ValueReader, node: int) -> Stamp | None:
    stamp = values.stamp(node)
    if stamp is None or stamp.day in _EPOCH_DAYS:
        return None
    if values.fetched_at and stamp.day > values.fetched_at.date() + _ZONE_TOLERANCE:
        return None
    return stamp


def _is_update_only(stamp: Stamp, values: ValueReader) -> bool:
    """Whether the page calls this day an update's, and does not declare it as the day of publication."""
    if any(stamp.day in declared.days for declared in values.declared_stamps(Topic.PUBLISHED)):
        return False
    return stamp.is_update or any(stamp.day in declared.days for declared in values.declared_stamps(Topic.MODIFIED))


def _certain_days(stamps: Iterable[Stamp]) -> set[date]:
    return {stamp.day for stamp in stamps if not stamp.ambiguous}


def _settled(stamp: Stamp, certain_days: set[date]) -> Stamp:
    """A date such as 04/03 is settled by any other in the page that can be read in only one way."""
    if not stamp.ambiguous or stamp.day in certain_days:
        return stamp
    swapped = stamp.day.replace(month=stamp.day.day, day=stamp.day.month)
    return replace(stamp, day=swapped) if swapped in certain_days else stamp


def _refines(finer: Stamp, stamp: Stamp) -> bool:
    """Whether `finer` can be the same time as `stamp`, given more exactly."""
    if finer.day != stamp.day or finer.clock is None or finer.is_midnight:
        return False
    return stamp.clock is None or (finer.clock.hour, finer.clock.minute) == (stamp.clock.hour, stamp.clock.minute)


def _zoned_across_midnight(local: Stamp, utc: Stamp) -> Stamp | None:
    """A page may show a local time, and declare that minute in UTC, on another day. Together they give the zone."""
    if local.day == utc.day or local.clock is None or local.clock.tzinfo is not None:
        return None
    if utc.clock is None or utc.clock.utcoffset() != timedelta() or utc.is_midnight:
        return None
    clock = local.clock.replace(second=utc.clock.second)
    offset = datetime.combine(local.day, clock) - datetime.combine(utc.day, utc.clock.replace(tzinfo=None))
    if offset % _ZONE_STEP or abs(offset) > MAX_UTC_OFFSET:
        return None
    return replace(local, clock=clock.replace(tzinfo=timezone(offset)))

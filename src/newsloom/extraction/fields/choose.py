"""Settles headline, times, authors and source. Nodes that give the same value pool their chances."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone
from itertools import starmap
from typing import Generic, TypeVar

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.times import Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.records import Evidence, Supplier

V = TypeVar("V")

_MIN_SHARE = {Head.TITLE: 0.0, Head.PUBLISHED: 0.35, Head.AUTHOR: 0.25, Head.SOURCE: 0.25}
"""The least chance, against that of the field's absence, at which a value is given. Chosen on dev."""
_UNDECLARED = 0.93
"""The same for a time that no metadata backs, which may be a comment's or a teaser's."""
_COAUTHOR = 0.5
_COAUTHOR_LINES = 6
_ENOUGH = 0.9
_EPOCH_DAYS = {date(1969, 12, 31), date(1970, 1, 1)}
"""How a missing time is shown."""
_FUTURE_TOLERANCE = timedelta(days=1)


@dataclass(frozen=True)
class Choice(Generic[V]):
    value: V
    node: int
    evidence: Evidence


@dataclass(frozen=True)
class FieldReader:
    page: Page
    reading: Reading
    values: ValueReader

    def title(self) -> Choice[str] | None:
        return self._vote(Head.TITLE, self._offers(Head.TITLE, self.page.graph.text), plain)

    def source(self) -> Choice[str] | None:
        return self._vote(Head.SOURCE, self._offers(Head.SOURCE, self.values.source), plain)

    def authors(self) -> Choice[tuple[str, ...]] | None:
        offers = self._offers(Head.AUTHOR, self.values.names)
        best = self._vote(Head.AUTHOR, offers, lambda names: frozenset(map(plain, names)))
        if best is None:
            return None
        graph, features = self.page.graph, self.page.features
        line = graph.outline.atom_line[graph.start[best.node]]
        # Writers who have a box each are marked up alike and stand together. Other names are other stories'.
        alike = [
            node
            for node, _ in self.reading.best(Head.COAUTHOR, _COAUTHOR, most=16)
            if node != best.node
            and features.peers[node] == features.peers[best.node]
            and abs(graph.outline.atom_line[graph.start[node]] - line) <= _COAUTHOR_LINES
        ]
        bylines = [best.value if node == best.node else self.values.names(node) for node in sorted({best.node, *alike})]
        declared = self.page.source.metadata.values(Topic.AUTHOR)
        return Choice(_distinct_names(best.value, bylines, declared), best.node, best.evidence)

    def published(self) -> Choice[Stamp] | None:
        offers = self._offers(Head.PUBLISHED, self._plausible_stamp)
        if offers and not any(stamp.clock for stamp, _, _ in offers):  # a less likely node may have the hour
            offers = self._offers(Head.PUBLISHED, self._plausible_stamp, enough=1)
        # 04/03 is settled by any other candidate that can be read in only one way.
        declared = self._declared(Topic.PUBLISHED)
        certain = {stamp.day for stamp in [*declared, *(offer[0] for offer in offers)] if not stamp.ambiguous}
        offers = [(_settled(stamp, certain), node, probability) for stamp, node, probability in offers]
        best = self._vote(Head.PUBLISHED, offers, lambda stamp: stamp.day)
        if best is None or (not declared and self._share(Head.PUBLISHED, best.evidence.confidence) < _UNDECLARED):
            return None
        # Many pages show only their latest update, and declare when they were published.
        if best.value.is_update or any(best.value.day in stamp.days for stamp in self._declared(Topic.MODIFIED)):
            earlier = [
                offer for offer in offers if offer[0].day in certain and offer[0].day < best.value.day - timedelta(1)
            ]
            if not any(best.value.day in stamp.days for stamp in declared):
                best = self._vote(Head.PUBLISHED, earlier, lambda stamp: stamp.day) or best
        agreeing = [stamp for stamp, _, _ in offers if not stamp.is_update] + declared
        finer = (stamp for stamp in agreeing if _refines(stamp, best.value))
        stamp = max([best.value, *finer], key=lambda stamp: stamp.exactness)
        pairs = (pair for other in agreeing for pair in ((stamp, other), (other, stamp)))
        return replace(best, value=next(filter(None, starmap(_across_midnight, pairs)), stamp))

    def modified(self, published: Choice[Stamp] | None) -> Choice[Stamp] | None:
        found = [Choice(stamp, 0, Evidence(Supplier.METADATA, 1.0)) for stamp in self._declared(Topic.MODIFIED)]
        if published and not found:
            graph = self.page.graph
            near = graph.line_nodes[
                max(0, (line := graph.outline.atom_line[graph.start[published.node]]) - 2) : line + 3
            ]
            cued = near[(self.page.features.cues["modified"][near] > 0) & ~graph.has(TagRole.FACT)[near]]
            evidence = Evidence(Supplier.NETWORK, published.evidence.confidence)
            stamps = ((stamp, node) for node in cued.tolist() for stamp in self.values.stamps(node))
            found = [Choice(stamp, node, evidence) for stamp, node in stamps if stamp.is_update]
        later = (each for each in found if not published or max(each.value.days) >= min(published.value.days))
        return max(later, key=lambda each: each.value.exactness, default=None)

    def _declared(self, topic: Topic) -> list[Stamp]:
        return [stamp for value in self.page.source.metadata.values(topic)[:3] for stamp in self.values.times_in(value)]

    def _plausible_stamp(self, node: int) -> Stamp | None:
        stamp, now = self.values.stamp(node), self.values.now
        if stamp and stamp.day in _EPOCH_DAYS:
            return None
        return None if stamp and now and stamp.day > now.date() + _FUTURE_TOLERANCE else stamp

    def _offers(
        self, head: Head, read: Callable[[int], V | None], enough: float = _ENOUGH
    ) -> list[tuple[V, int, float]]:
        """The values of the likeliest nodes, until the rest could not change the outcome."""
        offers, left = [], 1 - self.reading.probabilities.item(head, 0)
        for node, probability in self.reading.best(head, least=0.001):
            if value := read(node):
                offers.append((value, node, probability))
            left -= probability
            if left < (1 - enough) * (self.reading.probabilities.item(head, 0) + sum(offer[2] for offer in offers)):
                break
        return offers

    def _share(self, head: Head, probability: float) -> float:
        return float(probability / (probability + self.reading.probabilities.item(head, 0)))

    def _vote(self, head: Head, offers: list[tuple[V, int, float]], key: Callable[[V], Hashable]) -> Choice[V] | None:
        pools: dict[Hashable, list[tuple[V, int, float]]] = {}
        for offer in offers:
            pools.setdefault(key(offer[0]), []).append(offer)
        pool = max(pools.values(), key=lambda pool: sum(offer[2] for offer in pool), default=[])
        probability = sum(offer[2] for offer in pool)
        if probability < 0.02 or self._share(head, probability) < _MIN_SHARE[head]:
            return None
        # What the page shows goes before what it declares, which is often cut short or set in another case.
        value, node, _ = min(pool, key=lambda offer: head is Head.TITLE and self.values.is_fact(offer[1]))
        supplier = Supplier.METADATA if self.values.is_fact(node) else Supplier.NETWORK
        return Choice(value, node, Evidence(supplier, min(probability, 1.0)))


def _distinct_names(sure: list[str], bylines: list[list[str]], declared: list[str]) -> tuple[str, ...]:
    """The sure names and their companions in order, each once, and not in capitals if the metadata has it otherwise."""
    keys = list(map(plain, sure))
    names: dict[str, str] = {}
    for name in (name for byline in bylines for name in byline):
        key = plain(name)
        if key in keys or not any(key in other or other in key for other in [*keys, *names]):
            spelled = re.search(re.escape(name), " ".join(declared), re.IGNORECASE) if name.isupper() else None
            names.setdefault(key, spelled[0] if spelled else name)
    return tuple(names.values())


def _settled(stamp: Stamp, certain: set[date]) -> Stamp:
    if stamp.ambiguous and stamp.day not in certain:
        swapped = stamp.day.replace(month=stamp.day.day, day=stamp.day.month)
        return replace(stamp, day=swapped) if swapped in certain else stamp
    return stamp


def _across_midnight(local: Stamp, utc: Stamp) -> Stamp | None:
    """A page may show a local time, and declare that minute in UTC, on another day. Together they give the zone."""
    if (
        local.day == utc.day
        or not (local.clock and utc.clock)
        or local.clock.tzinfo
        or utc.clock.utcoffset() != timedelta()
    ):
        return None
    clock = local.clock.replace(second=utc.clock.second)
    shift = datetime.combine(local.day, clock) - datetime.combine(utc.day, utc.clock.replace(tzinfo=None))
    is_zone = not shift % timedelta(minutes=30) and abs(shift) <= timedelta(hours=14) and not _is_bare_midnight(utc)
    return replace(local, clock=clock.replace(tzinfo=timezone(shift))) if is_zone else None


def _is_bare_midnight(stamp: Stamp) -> bool:
    """Publishing systems write a day as its midnight."""
    return stamp.clock is not None and (stamp.clock.hour, stamp.clock.minute, stamp.clock.second) == (0, 0, 0)


def _refines(finer: Stamp, stamp: Stamp) -> bool:
    """Whether `finer` can be the same time, given more exactly."""
    if finer.day != stamp.day or finer.clock is None or _is_bare_midnight(finer):
        return False
    return stamp.clock is None or (finer.clock.hour, finer.clock.minute) == (stamp.clock.hour, stamp.clock.minute)

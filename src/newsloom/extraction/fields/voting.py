"""Chooses among the nodes that the network offers for a field. Nodes with the same value pool their probabilities."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head, Reading
from newsloom.records import Evidence, Supplier

V = TypeVar("V")

# A node that is less likely than this cannot change a vote, and is not read.
_MIN_NODE_PROBABILITY = 0.001
# Reading stops when the unread nodes have less than this share of the probability that has been counted.
_MAX_UNREAD_SHARE = 0.1
# A value that is less likely than this is noise, even where the field's absence is less likely still.
_MIN_VALUE_PROBABILITY = 0.02


@dataclass(frozen=True)
class Candidate(Generic[V]):
    """A node that may give a field, with the value that it would give."""

    value: V
    node: int
    probability: float


@dataclass(frozen=True)
class Winner(Generic[V]):
    """The candidates that give the likeliest value, the likeliest first."""

    candidates: list[Candidate[V]]
    probability: float
    share: float
    """The probability against that of the field's absence alone, leaving rival values aside."""

    def selected(self, values: ValueReader, node: int, related_nodes: Iterable[int] = ()) -> SelectedField:
        """One of the winning nodes, with the pooled probability as its evidence."""
        supplier = Supplier.METADATA if values.is_metadata(node) else Supplier.NETWORK
        return SelectedField(node, Evidence(supplier, min(self.probability, 1.0)), tuple(related_nodes))


def read_candidates(
    output: Reading, head: Head, read: Callable[[int], V | None], *, exhaustive: bool = False
) -> list[Candidate[V]]:
    """The likeliest nodes that give a value. Unless `exhaustive`, it stops when the rest could not win."""
    counted = _absence_probability(output, head)
    unread = 1 - counted
    candidates = []
    for node, probability in output.best(head, least=_MIN_NODE_PROBABILITY):
        value = read(node)
        if value:
            candidates.append(Candidate(value, node, probability))
            counted += probability
        unread -= probability
        if not exhaustive and unread < _MAX_UNREAD_SHARE * counted:
            break
    return candidates


def vote(
    output: Reading, head: Head, candidates: list[Candidate[V]], key: Callable[[V], Hashable], min_share: float
) -> Winner[V] | None:
    """The likeliest value, if it has `min_share` against the field's absence. Values with one key are the same."""
    pools: dict[Hashable, list[Candidate[V]]] = {}
    for candidate in candidates:
        pools.setdefault(key(candidate.value), []).append(candidate)
    best = max(pools.values(), key=_total_probability, default=[])
    probability = _total_probability(best)
    if probability < _MIN_VALUE_PROBABILITY:
        return None
    share = probability / (probability + _absence_probability(output, head))
    if share < min_share:
        return None
    return Winner(best, probability, share)


def _total_probability(candidates: list[Candidate[V]]) -> float:
    return sum(candidate.probability for candidate in candidates)


def _absence_probability(output: Reading, head: Head) -> float:
    """The network chooses the root for a field that the page lacks."""
    return float(output.probabilities.item(head, 0))

"""Gathers the values that a page offers for a field. Nodes with the same value pool their probabilities."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from newsloom.extraction.fields.places import Places
from newsloom.extraction.fields.ranking import Ranking
from newsloom.models.content import Head

V = TypeVar("V")

# A node that is less likely than this is not read on the network's word alone.
_MIN_NODE_PROBABILITY = 0.005
# Reading stops when the unread nodes have less than this share of the probability of those that gave a value.
# Stopping at 0.1 costs each field about 0.002 of F1 across sites.
_MAX_UNREAD_SHARE = 0.04
# Where the network is this sure of one value, the page is not searched for others.
_SURE_PROBABILITY = 0.85
# Below this the network has ruled a value out, and by how much says nothing more.
_PROBABILITY_FLOOR = 0.002


class Candidate(NamedTuple, Generic[V]):
    """A node that may give a field, with the value that it would give."""

    value: V
    node: int
    probability: float


class Option(NamedTuple):
    """A value that the field's chooser may take: the nodes that it is read from, and the evidence for it."""

    node: int
    features: Mapping[str, float]
    related_nodes: tuple[int, ...] = ()
    is_stated: bool = False
    """Whether the page says in so many words that this is the field, which is then not left empty."""


def read_candidates(
    ranking: Ranking, head: Head, read: Callable[[int], V | None], *, exhaustive: bool = False
) -> list[Candidate[V]]:
    """The likeliest nodes that give a value. Unless `exhaustive`, it stops when the rest could not win."""
    counted = 0.0
    unread = 1 - ranking.absence(head)
    candidates: list[Candidate[V]] = []
    for node, probability in ranking.best(head):
        cannot_win = probability < _MIN_NODE_PROBABILITY or unread < _MAX_UNREAD_SHARE * counted
        if cannot_win and not exhaustive:
            break
        value = read(node)
        if value:
            candidates.append(Candidate(value, node, probability))
            counted += probability
        unread -= probability
    return candidates


def is_settled(candidates: Iterable[Candidate[V]]) -> bool:
    """Whether the network is sure that the field is in these nodes."""
    return total_probability(candidates) >= _SURE_PROBABILITY


def is_unrivalled(pools: list[list[Candidate[V]]]) -> bool:
    """Whether the network is sure of the only value. Further evidence could not change that, and is not gathered."""
    return len(pools) == 1 and is_settled(pools[0])


def unrivalled_features(pool: list[Candidate[V]]) -> dict[str, float]:
    """The evidence for a value that has no rival. It is weighed apart from that of contested values."""
    doubt = max(1 - total_probability(pool), 0)
    return {"is_unrivalled": 1.0, "log_doubt": math.log(doubt + _PROBABILITY_FLOOR)}


def with_further_nodes(
    candidates: list[Candidate[V]], ranking: Ranking, head: Head, read: Callable[[int], V | None], nodes: Iterable[int]
) -> list[Candidate[V]]:
    """The candidates, followed by those of the nodes that give a value, whatever the network thinks of them."""
    known = {candidate.node for candidate in candidates}
    found = list(candidates)
    for node in nodes:
        value = None if node in known else read(node)
        if value:
            found.append(Candidate(value, node, ranking.probability(head, node)))
    return found


def pooled(candidates: Iterable[Candidate[V]], key: Callable[[V], Hashable]) -> list[list[Candidate[V]]]:
    """The candidates in groups that give one value. Values with one key are the same."""
    pools: dict[Hashable, list[Candidate[V]]] = {}
    for candidate in candidates:
        pools.setdefault(key(candidate.value), []).append(candidate)
    return list(pools.values())


def total_probability(candidates: Iterable[Candidate[V]]) -> float:
    return sum([candidate.probability for candidate in candidates])


def common_features(pool: list[Candidate[V]], ranking: Ranking, head: Head, places: Places) -> dict[str, float]:
    """The evidence that every field has: the network's probabilities, and the places that give the value."""
    probability = min(total_probability(pool), 1)
    nodes = [candidate.node for candidate in pool]
    features = {
        "bias": 1.0,
        "log_probability": math.log(probability + _PROBABILITY_FLOOR),
        "log_against": math.log(1 - probability + _PROBABILITY_FLOOR),
        "log_absence": math.log(ranking.absence(head) + _PROBABILITY_FLOOR),
        "log_lines_outside": math.log1p(min(map(places.lines_outside_article, nodes))),
    }
    for node in nodes:
        features[places.place_of(node)] = 1.0
    return features

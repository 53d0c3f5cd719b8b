"""The choosers: log-linear models that weigh the network's word on fields and images against what else the page shows.

The network cannot read a value. It does not know that two nodes give the same day, or that a line is a byline in a
language that it has hardly seen. A chooser gets such evidence as named features of each value that is on offer.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import orjson

WEIGHTS_FILE = Path(__file__).parent / "weights" / "choosers.json"

NamedNumbers = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Chooser:
    """A feature that has no weight counts for nothing."""

    choice: NamedNumbers
    """The weights by which the options compete with each other and with the field's absence."""
    confidence: NamedNumbers
    """The weights that say whether the chosen option is exactly right."""

    def probabilities(self, options: Sequence[NamedNumbers]) -> list[float]:
        """That each option is the field's value. What is left is the probability that none is."""
        odds = [math.exp(_weighed(features, self.choice)) for features in options]
        total = 1 + sum(odds)
        return [each / total for each in odds]

    def confidence_in(self, features: NamedNumbers, probability: float) -> float:
        """About the share of such choices that were exactly right on sites that the network had not seen."""
        odds = math.exp(_weighed(confidence_features(features, probability), self.confidence))
        return odds / (1 + odds)


def confidence_features(features: NamedNumbers, probability: float) -> NamedNumbers:
    """An option's features, with the chooser's own log odds for it."""
    return {**features, "log_odds": math.log((probability + 1e-4) / (1 - probability + 1e-4))}


@cache
def choosers() -> dict[str, Chooser]:
    """The shipped choosers, by the names of their fields."""
    return {field: Chooser(**weights) for field, weights in orjson.loads(WEIGHTS_FILE.read_bytes()).items()}


def _weighed(features: NamedNumbers, weights: NamedNumbers) -> float:
    return sum([value * weights.get(name, 0.0) for name, value in features.items() if value])

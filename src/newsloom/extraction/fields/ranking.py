"""The nodes that the network finds likeliest for each field."""

from __future__ import annotations

from operator import itemgetter

import numpy as np

from newsloom.models.content import Head, Reading

# A node that is less likely than this is never read. A co-author's must be more likely than not to name an author.
_MIN_PROBABILITY = {
    Head.TITLE: 0.005,
    Head.PUBLISHED: 0.001,
    Head.AUTHOR: 0.005,
    Head.SOURCE: 0.005,
    Head.COAUTHOR: 0.5,
}
_FLOORS = np.array([[_MIN_PROBABILITY.get(head, np.inf)] for head in Head], np.float32)
# Bounds the work on a page that is full of names or dates.
_MAX_NODES = 8
_MAX_COAUTHOR_NODES = 16


class Ranking:
    """Ranks the nodes of all heads at once, since a call to NumPy costs more than its work on so few."""

    def __init__(self, output: Reading) -> None:
        self._probabilities = output.probabilities
        places = (self._probabilities >= _FLOORS).ravel().nonzero()[0]
        found = list(zip(self._probabilities.take(places).tolist(), places.tolist(), strict=True))
        found.sort(key=itemgetter(0), reverse=True)
        self._best: dict[int, list[tuple[int, float]]] = {head: [] for head in _MIN_PROBABILITY}
        width = self._probabilities.shape[1]
        for probability, place in found:
            head, node = divmod(place, width)
            if node:
                self._best[head].append((node, probability))

    def best(self, head: Head) -> list[tuple[int, float]]:
        """The likeliest nodes with their probabilities, the likeliest first."""
        return self._best[head][:_MAX_NODES]

    def named_nodes(self) -> tuple[int, ...]:
        """The nodes that probably name an author."""
        return tuple([node for node, _ in self._best[Head.COAUTHOR][:_MAX_COAUTHOR_NODES]])

    def probability(self, head: Head, node: int) -> float:
        probability: float = self._probabilities.item(head, node)
        return probability

    def absence(self, head: Head) -> float:
        """That the page lacks the field, for which the network chooses the root."""
        return self.probability(head, 0)

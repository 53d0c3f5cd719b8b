"""Chooses the lines of one article by their clusters. `extraction/body/clusters.py` describes the method."""

from __future__ import annotations

import cython
import numpy as np

from newsloom.page import Page
from newsloom.page.arrays import Floats, Mask
from newsloom.page.tags import TagRole

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    FloatView = cython.typedef(cython.float[::1])
    DoubleView = cython.typedef(cython.double[::1])
else:
    from newsloom.page.arrays import ByteView, DoubleView, FloatView, IntView

MIN_ENCLOSED_PROBABILITY = 0.15
"""No less likely line is taken."""
MIN_SENTENCE_WORDS = 12
"""Shorter lines, such as subheadings, recur and stand alone for good reasons."""

# These were chosen on the dev split. A line needs this probability:
_MIN_PROBABILITY = cython.declare(cython.double, 0.45)
# ...this much when it is far from the body's cluster:
_MIN_DISTANT_PROBABILITY = cython.declare(cython.double, 0.75)
# ...and only this much when it is on the body's path, and lies between kept lines or in a likely cluster.
_MIN_ENCLOSED_PROBABILITY = cython.declare(cython.double, MIN_ENCLOSED_PROBABILITY)
_MIN_SIBLING_CLUSTER_PROBABILITY = cython.declare(cython.double, 0.2)
_MAX_GAP_LINES = cython.declare(cython.int, 12)
_MIN_SENTENCE_WORDS = cython.declare(cython.double, MIN_SENTENCE_WORDS)

# Where the network is sure of nothing, the best cluster is still the best answer: lines need only this share of
# its best line's probability.
_SHARE_OF_BEST_LINE = cython.declare(cython.double, 0.7)
# If even the best line is this unlikely, the page has no body.
_MIN_BEST_LINE_PROBABILITY = cython.declare(cython.double, 0.1)
# A line in which every fourth word is a mark such as | or » has half the information.
_BOILERPLATE_PENALTY = cython.declare(cython.double, 4)

_CODE_OR_CELL = cython.declare(cython.Py_ssize_t, (TagRole.CODE | TagRole.CELL).value)


@cython.final
@cython.cclass
class Clustering:
    """A line's *cluster* is its parent. The body's *path* has the best cluster and the peers of its best line."""

    nodes: IntView
    parent: IntView
    roles: IntView
    length: FloatView
    probability: FloatView
    best_cluster: cython.Py_ssize_t
    kept: ByteView
    on_path: ByteView
    _kept_array: Mask

    def __init__(self, page: Page, line_probabilities: Floats) -> None:
        graph = page.graph
        self.nodes = graph.line_nodes.data
        self.parent = graph.parent.data
        self.roles = graph.roles.data
        self.length = page.features.length.data
        self.probability = line_probabilities.data
        self._kept_array = np.zeros(len(line_probabilities), bool)
        self.kept = self._kept_array.view(np.uint8).data
        self.on_path = np.zeros(len(line_probabilities), np.uint8).data

        best_line = self._find_best_line(page.features.relevance.data, page.features.boilerplate.data)
        if best_line < 0 or self.probability[best_line] < _MIN_BEST_LINE_PROBABILITY:
            return
        self._keep_path(best_line, page.features.peers.data)
        self._keep_likely()
        self._keep_enclosed()
        self._keep_sibling_clusters()

    @property
    def is_kept(self) -> Mask:
        """For each line. A caller may take lines out."""
        return self._kept_array

    def is_on_path(self, line: cython.Py_ssize_t) -> bool:
        return bool(self.on_path[line])

    def kept_sentences(self) -> list[int]:
        """The kept lines that are sentences, and neither code nor cells."""
        sentences = []
        for line in range(len(self.nodes)):
            node = self.nodes[line]
            if self.kept[line] and self.length[node] >= _MIN_SENTENCE_WORDS and not self.roles[node] & _CODE_OR_CELL:
                sentences.append(line)
        return sentences

    def expected_f1(self) -> float:
        """That of the kept lines' words, if the probabilities are right."""
        right: cython.double = 0
        given: cython.double = 0
        wanted: cython.double = 0
        for line in range(len(self.nodes)):
            words: cython.double = self.length[self.nodes[line]]
            wanted += self.probability[line] * words
            if self.kept[line]:
                right += self.probability[line] * words
                given += words
        return 2 * right / (given + wanted) if given else 0

    @cython.cfunc
    def _find_best_line(self, relevance: FloatView, boilerplate: FloatView) -> cython.Py_ssize_t:
        """The line with the most information in the cluster with the most; -1 if no line has any."""
        of_line: DoubleView = np.zeros(len(self.nodes)).data
        of_cluster: DoubleView = np.zeros(len(self.parent)).data
        self.best_cluster = 0
        for line in range(len(self.nodes)):
            node = self.nodes[line]
            information: cython.double = self.probability[line]
            information *= self.length[node]
            information *= (1.0 + relevance[node]) / (1.0 + _BOILERPLATE_PENALTY * boilerplate[node])
            of_line[line] = information
            of_cluster[self.parent[node]] += information
            if of_cluster[self.parent[node]] > of_cluster[self.best_cluster]:
                self.best_cluster = self.parent[node]

        best_line: cython.Py_ssize_t = -1
        most: cython.double = 0
        for line in range(len(self.nodes)):
            if self.parent[self.nodes[line]] == self.best_cluster and of_line[line] > most:
                best_line = line
                most = of_line[line]
        return best_line

    @cython.cfunc
    def _keep_path(self, best_line: cython.Py_ssize_t, peers: IntView) -> None:
        least: cython.double = min(_MIN_PROBABILITY, _SHARE_OF_BEST_LINE * self.probability[best_line])
        best_peers = peers[self.nodes[best_line]]
        for line in range(len(self.nodes)):
            node = self.nodes[line]
            self.on_path[line] = self.parent[node] == self.best_cluster or peers[node] == best_peers
            self.kept[line] = self.on_path[line] and self.probability[line] >= least

    @cython.cfunc
    def _keep_likely(self) -> None:
        """Those that a kept line reaches without crossing a long run of unlikely ones, and the very likely anywhere."""
        self._spread(0, len(self.nodes), 1)
        self._spread(len(self.nodes) - 1, -1, -1)
        for line in range(len(self.nodes)):
            if self.probability[line] >= _MIN_DISTANT_PROBABILITY:
                self.kept[line] = True

    @cython.cfunc
    def _spread(self, line: cython.Py_ssize_t, stop: cython.Py_ssize_t, step: cython.Py_ssize_t) -> None:
        reach: cython.int = 0
        while line != stop:
            if self.kept[line] or (reach > 0 and self.probability[line] >= _MIN_PROBABILITY):
                self.kept[line] = True
                reach = _MAX_GAP_LINES
            else:
                reach -= 1
            line += step

    @cython.cfunc
    def _keep_enclosed(self) -> None:
        first: cython.Py_ssize_t = 0
        last: cython.Py_ssize_t = len(self.nodes) - 1
        while not self.kept[first]:
            first += 1
        while not self.kept[last]:
            last -= 1
        for line in range(first, last):
            fits: cython.bint = self.on_path[line] or self.roles[self.nodes[line]] & _CODE_OR_CELL != 0
            if fits and self.probability[line] >= _MIN_ENCLOSED_PROBABILITY:
                self.kept[line] = True

    @cython.cfunc
    def _keep_sibling_clusters(self) -> None:
        """The sentences of another cluster on the path stand or fall together."""
        words_in: DoubleView = np.zeros(len(self.parent)).data
        expected_words_in: DoubleView = np.zeros(len(self.parent)).data
        for line in range(len(self.nodes)):
            if self.on_path[line]:
                node = self.nodes[line]
                words: cython.double = self.length[node]
                words_in[self.parent[node]] += words
                expected_words_in[self.parent[node]] += self.probability[line] * words
        for line in range(len(self.nodes)):
            if not self.on_path[line] or self.probability[line] < _MIN_ENCLOSED_PROBABILITY:
                continue
            node = self.nodes[line]
            cluster = self.parent[node]
            is_likely: cython.bint = (
                expected_words_in[cluster] / (words_in[cluster] + 1) >= _MIN_SIBLING_CLUSTER_PROBABILITY
            )
            if is_likely and cluster != self.best_cluster and self.length[node] >= _MIN_SENTENCE_WORDS:
                self.kept[line] = True

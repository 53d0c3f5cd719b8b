"""What the networks read of each node: numbers, and hashed tokens of its markup and text.

The numbers are counts of what a node holds (`loops/counting.py`) and features of its place (`loops/numbers.py`).
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from newsloom.page.arrays import Floats, Ints, groups_of, prefix_sums
from newsloom.page.cues import CueWords, cue_table, current_cue_words
from newsloom.page.graph import Graph
from newsloom.page.loops.columns import Columns, log_counts
from newsloom.page.loops.counting import CUE_COUNTS, TEXT_COUNTS, count_cues, count_text, nodes_with_cue
from newsloom.page.loops.markup import Classes, group_peers, node_tokens, read_classes
from newsloom.page.loops.numbers import add_image_size, add_line_shape, add_position, add_relatives
from newsloom.page.tags import TagRole
from newsloom.page.words import split_words

FEATURE_VERSION = 1
"""Raised whenever features change, so that weights trained on others are refused."""

_COLUMN = {name: column for column, name in enumerate(TEXT_COUNTS)}
_PER_WORD = slice(_COLUMN["linked"], None)
"""These counts are also given for each word of the node."""
_MAX_PER_WORD = 2
"""A row of punctuation has hardly a word, and would dwarf every other feature."""

_TEXT_COUNT_NAMES = [f"count_of_{name}" for name in TEXT_COUNTS]
_CUE_COUNT_NAMES = [f"count_of_cue_{name}" for name in CUE_COUNTS]
_PER_WORD_NAMES = [f"{name}_per_word" for name in TEXT_COUNTS[_PER_WORD]]
_ROLE_NAMES = [f"in_{name.lower()}" for name in TagRole.__members__]


class Features:
    """A value, or a row, for each node. What only the networks read is made when they ask for it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._words = split_words(graph.outline.atom_text)
        atom_counts, self._shortest_title = count_text(graph, self._words)
        self._totals = _running_totals(atom_counts)
        self._counts = _in_spans(self._totals, graph.start, graph.end)
        self._cue_totals: dict[CueWords, Floats] = {}

        self.length = self._count("length")
        """In words, with Han characters counted as a part of one."""
        self.linked = self._count("linked")
        """The length of the part that is in links."""
        self.digits = self._count("digit_chars")
        words = np.maximum(self._counts[:, _COLUMN["words"]], 1)
        self.relevance = _per_word(self._counts[:, _COLUMN["title_words"]], words)
        """The share of the node's words that are in the page's titles."""
        self.boilerplate = _per_word(self._counts[:, _COLUMN["boilerplate_chars"]], words)
        """Characters such as | » © for each word."""

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """How many words of each kind of cue the node has, by the language files as they are now."""
        counts = _in_spans(self._total_cues(current_cue_words()), self._graph.start, self._graph.end)
        return dict(zip(CUE_COUNTS, counts.T, strict=True))

    def with_cue(self, kind: str, nodes: Ints) -> list[int]:
        """Those of these nodes that have a cue of this kind. For a few nodes it is quicker than `cues`."""
        return nodes_with_cue(self._graph, self._words, nodes, cue_table(current_cue_words()), kind)

    @cached_property
    def peers(self) -> Ints:
        """Nodes with the same DOM path and class share a number."""
        return group_peers(self._graph, self._classes)

    @cached_property
    def same_text(self) -> Ints:
        """Nodes with the same words share a number."""
        sum_before_atom = prefix_sums(self._words.hashes).take(self._words.offsets)
        return groups_of(sum_before_atom.take(self._graph.end) - sum_before_atom.take(self._graph.start))

    @cached_property
    def tokens(self) -> Ints:
        """The markup's slots, then the text's."""
        return node_tokens(self._graph, self._words, self._classes)

    def columns(self, cue_words: CueWords, nodes: Ints | None = None) -> Columns:
        """The named numbers of all nodes or of `nodes`, for a network that was trained with these cue words."""
        graph = self._graph
        rows = np.arange(len(graph)) if nodes is None else nodes
        counts = self._counts.take(rows, axis=0)
        cue_counts = _in_spans(self._total_cues(cue_words), graph.start.take(rows), graph.end.take(rows))

        columns = Columns(len(graph), nodes)
        columns.extend(_TEXT_COUNT_NAMES, log_counts(counts))
        columns.extend(_CUE_COUNT_NAMES, log_counts(cue_counts))
        words = np.maximum(counts[:, _COLUMN["words"], None], 1)
        columns.extend(_PER_WORD_NAMES, _per_word(counts[:, _PER_WORD], words))

        share_of_title = np.minimum(self._count("title_words") / self._shortest_title, 1)
        add_position(columns, graph, share_of_title * self.relevance, self._totals[:, _COLUMN["prose"]].copy())
        add_relatives(columns, graph, self.peers, self._count("prose"), self.length)
        add_line_shape(columns, graph, self._words, self.length, self.same_text)
        add_image_size(columns, graph)

        role_bytes = graph.roles.take(rows).astype("<u4").view(np.uint8).reshape(len(rows), -1)
        has_role = np.unpackbits(role_bytes, axis=1, count=len(TagRole), bitorder="little")
        columns.extend(_ROLE_NAMES, has_role)
        return columns

    @cached_property
    def _classes(self) -> Classes:
        return read_classes(self._graph)

    def _count(self, name: str) -> Floats:
        return self._counts[:, _COLUMN[name]].copy()

    def _total_cues(self, cue_words: CueWords) -> Floats:
        if cue_words not in self._cue_totals:
            self._cue_totals[cue_words] = _running_totals(count_cues(self._words, cue_table(cue_words)))
        return self._cue_totals[cue_words]


def _running_totals(atom_counts: Floats) -> Floats:
    """Row `i` sums the atoms before atom `i`, and one more row sums them all."""
    totals = np.zeros((len(atom_counts) + 1, atom_counts.shape[1]), np.float32)
    np.add.accumulate(atom_counts, out=totals[1:])
    return totals


def _in_spans(totals: Floats, start: Ints, end: Ints) -> Floats:
    counts: Floats = totals.take(end, axis=0)
    counts -= totals.take(start, axis=0)
    return counts


def _per_word(counts: Floats, words: Floats) -> Floats:
    shares: Floats = counts / words
    return np.minimum(shares, _MAX_PER_WORD, out=shares)

"""What the networks read of each node: numbers, and hashed tokens of its markup and text.

The numbers are counts of what a node holds (`loops/counting.py` and `loops/node_counts.py`) and features of its place
(`loops/numbers.py`).
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from newsloom.page.arrays import Floats, Ints, groups_of, prefix_sums
from newsloom.page.cues import CueWords, cue_table, current_cue_words
from newsloom.page.graph import Graph
from newsloom.page.loops.columns import Columns
from newsloom.page.loops.counting import CUE_COUNTS, TEXT_COUNTS, count_cues, count_text, nodes_with_cue
from newsloom.page.loops.markup import Classes, group_peers, node_tokens, read_classes
from newsloom.page.loops.node_counts import COUNT_FEATURES, count_features, in_nodes, per_word, running_totals
from newsloom.page.loops.numbers import add_image_size, add_line_shape, add_position, add_relatives
from newsloom.page.tags import TagRole
from newsloom.page.words import split_words

FEATURE_VERSION = 1
"""Raised whenever features change, so that weights trained on others are refused."""

_READ_COUNTS = ("words", "length", "linked", "digit_chars", "prose", "title_words", "boilerplate_chars")
_READ_COLUMNS = [TEXT_COUNTS.index(name) for name in _READ_COUNTS]
_PROSE_COLUMN = TEXT_COUNTS.index("prose")
_ROLE_NAMES = [f"in_{name.lower()}" for name in TagRole.__members__]


class Features:
    """A value, or a row, for each node. What only the networks read is made when they ask for it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._words = split_words(graph.outline.atom_text)
        atom_counts, self._shortest_title = count_text(graph, self._words)
        self._totals = running_totals(atom_counts)
        self._cue_totals: dict[CueWords, Floats] = {}
        counts = dict(zip(_READ_COUNTS, in_nodes(graph, self._totals, _READ_COLUMNS), strict=True))
        self._prose = counts["prose"]
        self._title_words = counts["title_words"]

        self.length: Floats = counts["length"]
        """In words, with Han characters counted as a part of one."""
        self.linked: Floats = counts["linked"]
        """The length of the part that is in links."""
        self.digits: Floats = counts["digit_chars"]
        self.relevance = per_word(counts["title_words"], counts["words"])
        """The share of the node's words that are in the page's titles."""
        self.boilerplate = per_word(counts["boilerplate_chars"], counts["words"])
        """Characters such as | » © for each word."""

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """How many words of each kind of cue the node has, by the language files as they are now."""
        counts = in_nodes(self._graph, self._total_cues(current_cue_words()), list(range(len(CUE_COUNTS))))
        return dict(zip(CUE_COUNTS, counts, strict=True))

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
        columns = Columns(len(graph), nodes)
        columns.extend(COUNT_FEATURES, count_features(graph, rows, self._totals, self._total_cues(cue_words)))

        share_of_title = np.minimum(self._title_words / self._shortest_title, 1)
        add_position(columns, graph, share_of_title * self.relevance, self._totals[:, _PROSE_COLUMN].copy())
        add_relatives(columns, graph, self.peers, self._prose, self.length)
        add_line_shape(columns, graph, self._words, self.length, self.same_text)
        add_image_size(columns, graph)

        role_bytes = graph.roles.take(rows).astype("<u4").view(np.uint8).reshape(len(rows), -1)
        has_role = np.unpackbits(role_bytes, axis=1, count=len(TagRole), bitorder="little")
        columns.extend(_ROLE_NAMES, has_role)
        return columns

    @cached_property
    def _classes(self) -> Classes:
        return read_classes(self._graph)

    def _total_cues(self, cue_words: CueWords) -> Floats:
        if cue_words not in self._cue_totals:
            self._cue_totals[cue_words] = running_totals(count_cues(self._words, cue_table(cue_words)))
        return self._cue_totals[cue_words]

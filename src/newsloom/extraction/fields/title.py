"""Selects the headline."""

from __future__ import annotations

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import read_candidates, vote
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head, Reading


def select_title(output: Reading, values: ValueReader) -> SelectedField | None:
    """The node of the headline. Every article has one, so it need not be likelier than its absence."""
    candidates = read_candidates(output, Head.TITLE, values.title)
    winner = vote(output, Head.TITLE, candidates, plain, min_share=0)
    if winner is None:
        return None
    # What the page shows goes before what it declares, which is often cut short or set in another case.
    nodes = sorted((candidate.node for candidate in winner.candidates), key=values.is_metadata)
    return winner.selected(values, nodes[0])

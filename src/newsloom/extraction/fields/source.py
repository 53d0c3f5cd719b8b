"""Selects the credit to the outlet that an article comes from."""

from __future__ import annotations

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import read_candidates, vote
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head, Reading

# Against the probability that no source is credited. Chosen on the dev split.
_MIN_SHARE = 0.25


def select_source(output: Reading, values: ValueReader) -> SelectedField | None:
    """The node that names the source."""
    candidates = read_candidates(output, Head.SOURCE, values.source)
    winner = vote(output, Head.SOURCE, candidates, plain, _MIN_SHARE)
    if winner is None:
        return None
    return winner.selected(values, winner.candidates[0].node)

"""Decides where new layouts go among a site's old ones, by trying each order on pages of both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from newsloom.extraction.assemble import Draft
from newsloom.models import Models
from newsloom.templates.apply import apply_template
from newsloom.templates.judge import judge
from newsloom.templates.schema import Layout, Template
from newsloom.templates.tally import Outcome

MAX_KEPT_LAYOUTS = 12
"""Each layout costs every page a look at its frame."""

# What a reading costs for each part. A page that the network reads costs less than any loss, and more than a doubt.
_COSTS = {Outcome.AGREED: 0, Outcome.DIFFERED: 0.05, Outcome.FILLED_IN: 0.5, Outcome.LOST: 2}
_MISFIT_COST = 0.5

Layouts = tuple[Layout, ...]


def with_new_layouts(
    old: Layouts, new: Layouts, old_drafts: Sequence[Draft], new_drafts: Sequence[Draft], models: Models
) -> Layouts:
    """A new layout goes first only if that reads its pages better than in reserve, and no old page suffers by it."""
    best = old
    for layout in new:
        old_cost = _cost(best, old_drafts, models)
        best_cost = _cost(best, new_drafts, models)
        kept = best[: MAX_KEPT_LAYOUTS - 1]
        for layouts in [(replace(layout, reserve=True), *kept), (layout, *kept)]:
            cost = _cost(layouts, new_drafts, models)
            if cost < best_cost and _cost(layouts, old_drafts, models) <= old_cost:
                best, best_cost = layouts, cost
    return best


def _cost(layouts: Layouts, by_network: Sequence[Draft], models: Models) -> float:
    total = 0.0
    for draft in by_network:
        reading = apply_template(draft.page.source, Template(layouts), models, draft.values.fetched_at)
        if reading is None:
            total += _MISFIT_COST
        else:
            total += sum(_COSTS[outcome] for outcome in judge(reading.layout, reading.draft, draft).values())
    return total

"""Reads the time of an article's last update, from the metadata or from beside the time of publication."""

from __future__ import annotations

from typing import NamedTuple

from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import SelectedField
from newsloom.page.metadata import Topic
from newsloom.records import Evidence, Supplier

# An update stands in the same dateline as the time of publication. One further off is another article's.
_REACH_LINES = 2


class Update(NamedTuple):
    stamp: Stamp
    evidence: Evidence


def read_modified(published: Stamp | None, dateline: SelectedField | None, values: ValueReader) -> Update | None:
    """The most exact time of an update that is not before publication. `dateline` is where `published` stands."""
    updates = [Update(stamp, Evidence(Supplier.METADATA, 1.0)) for stamp in values.declared_stamps(Topic.MODIFIED)]
    if published is not None and dateline is not None:
        updates = updates or _updates_beside(dateline, values)
        updates = [update for update in updates if max(update.stamp.days) >= min(published.days)]
    return max(updates, key=lambda update: update.stamp.exactness, default=None)


def _updates_beside(dateline: SelectedField, values: ValueReader) -> list[Update]:
    """These are as sure as the dateline that led to them."""
    graph = values.page.graph
    evidence = dateline.evidence
    if evidence.supplier is Supplier.METADATA:
        evidence = Evidence(Supplier.NETWORK, evidence.confidence)
    line = graph.outline.atom_line.item(graph.start.item(dateline.node))
    updates = []
    for node in graph.line_nodes[max(0, line - _REACH_LINES) : line + _REACH_LINES + 1].tolist():
        if values.says_updated(node) and not values.is_metadata(node):
            updates += [Update(stamp, evidence) for stamp in values.stamps(node) if stamp.is_update]
    return updates

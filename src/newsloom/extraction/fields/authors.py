"""Selects the byline, and reads the authors from it and from their co-authors' bylines."""

from __future__ import annotations

import re

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import read_candidates, vote
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.metadata import Topic

# Against the probability that the article is unsigned. Chosen on the dev split.
_MIN_SHARE = 0.25
# A co-author's node must be more likely than not to name an author.
_MIN_COAUTHOR_PROBABILITY = 0.5
# Bounds the work on a page that is full of names.
_MAX_COAUTHOR_NODES = 16
# Room for a portrait, a job title and a link for each author. Names further off are other articles'.
_COAUTHOR_REACH_LINES = 6


def select_authors(output: Reading, values: ValueReader) -> SelectedField | None:
    """The node of the byline, with all others that probably name an author."""
    candidates = read_candidates(output, Head.AUTHOR, values.names)
    winner = vote(output, Head.AUTHOR, candidates, lambda names: frozenset(map(plain, names)), _MIN_SHARE)
    if winner is None:
        return None
    named = output.best(Head.COAUTHOR, _MIN_COAUTHOR_PROBABILITY, most=_MAX_COAUTHOR_NODES)
    return winner.selected(values, winner.candidates[0].node, [node for node, _ in named])


def read_authors(byline: SelectedField, values: ValueReader) -> tuple[str, ...]:
    """The authors in the page's order, each once."""
    nodes = {byline.node}
    nodes.update(node for node in byline.related_nodes if _is_same_byline(values.page, byline.node, node))
    sure_keys = [plain(name) for name in values.names(byline.node)]
    authors: dict[str, str] = {}
    for node in sorted(nodes):
        for name in values.names(node):
            key = plain(name)
            is_variant = any(key in other or other in key for other in [*sure_keys, *authors])
            if key in sure_keys or not is_variant:
                authors.setdefault(key, _as_declared(name, values.page))
    return tuple(authors.values())


def _is_same_byline(page: Page, byline: int, other: int) -> bool:
    """Authors who have a box each are marked up alike, and stand together."""
    if other == byline:
        return True
    graph = page.graph
    lines_apart = abs(graph.outline.atom_line[graph.start[other]] - graph.outline.atom_line[graph.start[byline]])
    return bool(lines_apart <= _COAUTHOR_REACH_LINES and page.features.peers[other] == page.features.peers[byline])


def _as_declared(name: str, page: Page) -> str:
    """A name that is set in capitals takes its case from the metadata, if that has it."""
    if not name.isupper():
        return name
    declared = re.search(re.escape(name), " ".join(page.source.metadata.values(Topic.AUTHOR)), re.IGNORECASE)
    return declared[0] if declared else name

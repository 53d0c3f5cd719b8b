"""Completes an article that is set in many boxes: a live blog, a list article, or a closing paragraph apart.

The role network judges each line alone, and calls plain prose outside the body's container boilerplate as often as not.
The boxes' own order settles that doubt. It never overrules a line's being a promotion, a comment or the like.
"""

from __future__ import annotations

import numpy as np

from newsloom.models.roles import RoleReading, role_mask
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, where
from newsloom.page.tags import TagRole
from newsloom.records import LineRole

_IS_NEEDED = role_mask(LineRole.TEXT, LineRole.SUBHEADING)
_IS_FOREIGN = role_mask(
    LineRole.PROMO, LineRole.ADVERT, LineRole.BIO, LineRole.LEGAL, LineRole.COMMENT, LineRole.HIDDEN
)
_BESIDE_THE_TEXT = (
    TagRole.ASIDE | TagRole.NAV | TagRole.FOOTER | TagRole.FORM | TagRole.CAPTION | TagRole.HIDDEN
).value
_SENTENCE_ENDS = (".", "。", "।", '."', ".”", "。”")

# These were chosen on written pages. They are strict enough to add no stray line to a labelled one.
_MIN_SENTENCE_WORDS = 10
_MAX_LINKED_SHARE = 0.3
_MAX_FOREIGN_PROBABILITY = 0.3
_MIN_ENTRIES = 3
_MIN_MEAN_HEADING_PROBABILITY = 0.5
_MIN_CLOSING_PROBABILITY = 0.1


def lines_in_further_boxes(page: Page, reading: RoleReading, is_body: Mask) -> Ints:
    """The lines that belong with the body. `is_body` has a value for each line of the page."""
    graph, features = page.graph, page.features
    nodes = graph.line_nodes[reading.lines]
    in_body = is_body[reading.lines]
    tags = graph.roles[nodes]
    is_plain = (features.linked[nodes] <= _MAX_LINKED_SHARE * features.length[nodes]) & (tags & _BESIDE_THE_TEXT == 0)
    is_plain &= reading.probabilities @ _IS_FOREIGN <= _MAX_FOREIGN_PROBABILITY
    is_plain &= graph.end[nodes] <= graph.end[reading.article_box]
    is_plain[: in_body.argmax()] = False
    is_heading = tags & TagRole.HEADING.value != 0
    is_prose = is_plain & ~is_heading & (features.length[nodes] >= _MIN_SENTENCE_WORDS)
    if not (is_prose & ~in_body).any():
        return reading.lines[:0]

    needed = reading.probabilities @ _IS_NEEDED
    rows = _entries(page, nodes, where(is_heading & is_plain), needed, is_prose)
    return reading.lines[rows + _closing_paragraph(page, nodes, in_body, needed, is_prose)]


def _entries(page: Page, nodes: Ints, headings: Ints, needed: Floats, is_prose: Mask) -> list[int]:
    """The headings and the prose of like boxes, whose headings are on the whole taken for the article's."""
    graph = page.graph
    peers = page.features.peers[nodes[headings]]
    atoms = graph.start[nodes]
    rows = []
    for group in where(np.bincount(peers) >= _MIN_ENTRIES).tolist():
        alike = headings[peers == group]
        if needed[alike].mean() < _MIN_MEAN_HEADING_PROBABILITY:
            continue
        starts = atoms[alike]
        for row in alike.tolist():
            box = nodes.item(row)
            while _count_within(page, graph.parent.item(box), starts) == 1:
                box = graph.parent.item(box)
            end = int(atoms.searchsorted(graph.end[box]))
            prose = where(is_prose[row:end]) + row
            # The network knows a caption beside the text. It is an entry's only prose that it mistakes for one.
            if len(prose):
                rows += [row, *prose[needed[prose] >= needed[prose].max() / 2].tolist()]
    return rows


def _count_within(page: Page, node: int, atoms: Ints) -> int:
    return int(atoms.searchsorted(page.graph.end[node]) - atoms.searchsorted(page.graph.start[node]))


def _closing_paragraph(page: Page, nodes: Ints, in_body: Mask, needed: Floats, is_prose: Mask) -> list[int]:
    """The only prose after the body, if it is a paragraph in the body's own `article` element."""
    graph = page.graph
    last = where(in_body).item(-1)
    rows = (where(is_prose[last + 1 :]) + last + 1).tolist()
    if len(rows) != 1 or needed[rows[0]] < _MIN_CLOSING_PROBABILITY:
        return []
    node = nodes.item(rows[0])
    holder = graph.holder_of(node)
    article = holder.closest("article")
    is_own = article is not None and article == graph.holder_of(nodes.item(last)).closest("article")
    is_apart = graph.parent[node] != graph.parent[nodes[last]]
    return rows if is_own and is_apart and holder.tag == "p" and graph.text(node).endswith(_SENTENCE_ENDS) else []

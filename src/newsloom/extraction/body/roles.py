"""The second stage: corrects a selected body by the role of each line in and around it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from newsloom.extraction.body.boxes import lines_in_further_boxes
from newsloom.extraction.body.clusters import average_within_units, may_be_body
from newsloom.extraction.body.ties import correction_lines, tied_lines
from newsloom.extraction.selection import SelectedBody
from newsloom.models import Models
from newsloom.models.content import Reading
from newsloom.models.roles import ROLES, RoleReading, read_roles, role_mask
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, where
from newsloom.page.tags import TagRole
from newsloom.records import LineRole

# These were chosen by cross-validation over sites. Losing a true line is worse than keeping a stray one, so a
# selected line stays with this probability of being the article's rather than stray...
_MIN_PROBABILITY_TO_STAY = 0.2
# ...while any other needs this much to join the body, and a little less if its box has lines of the body...
_MIN_PROBABILITY_TO_JOIN = 0.6
_MIN_SIBLING_PROBABILITY_TO_JOIN = 0.4
# ...and must not be all but surely a note or a standfirst.
_MIN_WANTED_PROBABILITY_TO_JOIN = 0.3
# A list or code in the body's container may be a note, as long as it is probably not stray.
_MAX_STRUCTURE_STRAY_PROBABILITY = 0.4
# "Related articles:" may stay for want of certainty, and must not then keep its links.
_MIN_PROBABILITY_TO_VOUCH = 0.5
# A note or a standfirst may be in a body or not. A line that is either one of those or stray is better left out.
_OPTIONAL_WEIGHT = 0.05
# A first paragraph that went to the summary would be lost from the text, so a standfirst must be a clear one.
_MIN_STANDFIRST_PROBABILITY = 0.8
_MAX_STANDFIRST_TEXT_PROBABILITY = 0.03
# A line that is taken for a comment gives no field, so that must be more likely than not.
_MIN_COMMENT_PROBABILITY = 0.5
# As in the decoder: a shorter line, such as a subheading, may recur for a good reason.
_MIN_COPY_WORDS = 12
# Keeps a certain line from a division by zero.
_TINY = 1e-9

_IS_NEEDED = role_mask(LineRole.TEXT, LineRole.SUBHEADING)
_IS_EMBED = role_mask(LineRole.EMBED)
_IS_BY_OTHERS = role_mask(LineRole.COMMENT, LineRole.EMBED)
_IS_STANDFIRST = role_mask(LineRole.STANDFIRST)
_IS_OPTIONAL = _IS_EMBED + _IS_STANDFIRST + role_mask(LineRole.NOTE)
_KINDS = np.column_stack([_IS_NEEDED, _IS_EMBED, _IS_STANDFIRST, _IS_OPTIONAL, 1 - _IS_NEEDED - _IS_OPTIONAL])
_CODE_OR_CELL = (TagRole.CODE | TagRole.CELL).value
_CODE_OR_ITEM = (TagRole.CODE | TagRole.ITEM).value
_WORTH_TELLING = {"standfirst", "embed", "note", "caption", "promo", "advert", "bio", "legal"}
"""A line with another role, or outside the article, is told of only if it was taken out of the body."""
_IS_WORTH_TELLING = np.array([role in _WORTH_TELLING for role in ROLES])


def with_roles(
    page: Page, body: SelectedBody, models: Models, content: Reading | None = None, *, keep_lines: bool = False
) -> SelectedBody:
    """The body less its stray lines, which go to `other_lines` with their roles. No body is emptied.

    The content network passes its output as `content`, and then lost lines are recovered too. A template passes
    none, and may have a partial graph: the roles are also trained for that, and only take lines out. With
    `keep_lines`, as for a body that a user has taught, the lines stay as they are and those around get their roles.
    """
    if not len(body.lines):
        return body
    reading = read_roles(models.roles, page, body.lines, content)
    is_selected = np.zeros(len(page.graph.line_nodes), bool)
    is_selected[body.lines] = True
    is_body = is_selected
    if not keep_lines:
        is_body = _corrected(page, reading, is_selected, may_add=content is not None)
        if content is not None and is_body[reading.lines].any():
            is_body = is_body.copy()
            is_body[lines_in_further_boxes(page, reading, is_body)] = True
    return replace(
        body,
        lines=where(is_body),
        other_lines=_other_lines(page, reading, is_selected, is_body),
        comment_lines=reading.lines[reading.probabilities @ _IS_BY_OTHERS >= _MIN_COMMENT_PROBABILITY].tolist(),
    )


def _corrected(page: Page, reading: RoleReading, is_selected: Mask, may_add: bool) -> Mask:
    """For each line of the page, whether it is body."""
    graph, lines = page.graph, reading.lines
    needed, embed, standfirst, optional, stray = (reading.probabilities @ _KINDS).T
    welcome = needed + _OPTIONAL_WEIGHT * optional
    is_standfirst = (standfirst >= _MIN_STANDFIRST_PROBABILITY) & (needed < _MAX_STANDFIRST_TEXT_PROBABILITY)
    staying = welcome / (welcome + stray) * ~is_standfirst - _MIN_PROBABILITY_TO_STAY
    joining = _joining_margins(page, lines, is_selected, (needed + embed) * may_add, stray)
    # The first stage often loses the lists and code that close a short text. They join it unless they are stray.
    is_contained = _is_in_container(page, reading) & may_add
    # A container that is itself in a list makes none of its lines an item.
    structures = _CODE_OR_ITEM & ~graph.roles.item(reading.container)
    is_own_structure = is_contained & (graph.roles.take(graph.line_nodes.take(lines)) & structures != 0)
    joining[is_own_structure] = (_MAX_STRUCTURE_STRAY_PROBABILITY - stray - standfirst)[is_own_structure]

    # Above 0, a line is body. One without words has no role, and stays as it was.
    margins = is_selected - 0.5
    margins[lines] = np.where(is_selected[lines], staying, joining)
    is_left_out = (is_selected[lines] | is_contained) & (margins[lines] <= 0)
    margins[correction_lines(page, lines[is_left_out])] = 0.5
    moved = where((margins > 0) != is_selected)
    if not len(moved):
        return is_selected
    moved_tags = np.bitwise_or.reduce(graph.roles[graph.line_nodes[moved]])
    if moved_tags & _CODE_OR_ITEM:
        is_text = np.zeros(len(is_selected), bool)
        is_text[lines] = (margins[lines] > 0) & (needed >= _MIN_PROBABILITY_TO_VOUCH)
        may_be_tied = is_selected.copy()
        may_be_tied[lines[is_own_structure]] = True
        margins[tied_lines(page, may_be_tied & (margins <= 0), is_text)] = 0.5
    if moved_tags & _CODE_OR_CELL:
        margins += 0.5
        average_within_units(page, margins)
        margins -= 0.5
    is_body: Mask = (margins > 0) & (is_selected | may_be_body(page))
    is_body[_copies(page, where(is_body & ~is_selected), where(is_body & is_selected))] = False
    return is_body if is_body[lines].any() else is_selected


def _joining_margins(page: Page, lines: Ints, is_selected: Mask, wanted: Floats, stray: Floats) -> Floats:
    """For each of these lines, by how much it is likely enough to join the body."""
    boxes = page.graph.parent.take(page.graph.line_nodes)
    has_body = np.zeros(len(page.graph), bool)
    has_body[boxes[is_selected]] = True
    least = np.where(has_body[boxes[lines]], _MIN_SIBLING_PROBABILITY_TO_JOIN, _MIN_PROBABILITY_TO_JOIN)
    margins: Floats = wanted / (wanted + stray + _TINY) * (wanted >= _MIN_WANTED_PROBABILITY_TO_JOIN) - least
    return margins


def _is_in_container(page: Page, reading: RoleReading) -> Mask:
    """For each line with a role."""
    graph = page.graph
    nodes = graph.line_nodes.take(reading.lines)
    is_within: Mask = (nodes > reading.container) & (graph.end.take(nodes) <= graph.end.item(reading.container))
    return is_within


def _copies(page: Page, joining: Ints, staying: Ints) -> list[int]:
    """The joining sentences that the body has already, as a copy for print has. The decoder left them out for that."""
    graph, features = page.graph, page.features
    nodes = graph.line_nodes[joining]
    is_sentence = (features.length[nodes] >= _MIN_COPY_WORDS) & (graph.roles[nodes] & _CODE_OR_CELL == 0)
    if not is_sentence.any():
        return []
    texts = set(map(graph.text, graph.line_nodes[staying].tolist()))
    return [line for line in joining[is_sentence].tolist() if graph.text(graph.line_nodes.item(line)) in texts]


def _other_lines(page: Page, reading: RoleReading, is_selected: Mask, is_body: Mask) -> dict[int, LineRole]:
    graph = page.graph
    rows = where(~is_body[reading.lines])
    lines = reading.lines[rows]
    was_taken_out = is_selected[lines]
    # A line that was taken out is not called text, even where that is likelier than any one of the other roles.
    likeliest = (reading.probabilities[rows] * (1 - was_taken_out[:, None] * _IS_NEEDED)).argmax(axis=1)
    atoms = graph.start[graph.line_nodes[lines]]
    is_in_article = (graph.start[reading.article_box] <= atoms) & (atoms < graph.end[reading.article_box])
    is_told = was_taken_out | (_IS_WORTH_TELLING[likeliest] & is_in_article)
    return dict(zip(lines[is_told].tolist(), map(ROLES.__getitem__, likeliest[is_told].tolist()), strict=True))

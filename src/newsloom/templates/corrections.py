"""Puts a user's corrections into a selection, whether the network or a layout made it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from turbohtml import Element

from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import SelectedBody, SelectedField, Selection
from newsloom.page import Page
from newsloom.page.arrays import where
from newsloom.page.document import Source
from newsloom.records import Evidence, Supplier
from newsloom.templates.matching import (
    atoms_in,
    body_lines,
    field_elements,
    field_nodes,
    images_in,
    select_all,
    with_notices,
)
from newsloom.templates.schema import Corrections

_USERS_WORD = Evidence(Supplier.TEMPLATE, 1.0)


def corrected_parts(source: Source, corrections: Corrections) -> list[Element]:
    """The elements that must be in the page's graph for the corrections to be read."""
    parts = select_all(source.root, corrections.body)
    for name, selectors in corrections.fields.items():
        parts += field_elements(source, name, selectors)
    return parts


def corrected(selection: Selection, values: ValueReader, corrections: Corrections) -> Selection:
    """Where a correction finds nothing, the selection stays as it is. So one that a redesign outdates does no harm."""
    page = selection.page
    fields = dict(selection.fields)
    for name, selectors in corrections.fields.items():
        nodes = field_nodes(values, name, selectors)
        if nodes:
            fields[name] = SelectedField(nodes[0], _USERS_WORD, tuple(nodes))
        elif not selectors:
            fields.pop(name, None)
    return replace(selection, body=_corrected_body(page, selection.body, corrections), fields=fields)


def _corrected_body(page: Page, body: SelectedBody, corrections: Corrections) -> SelectedBody:
    if not (corrections.body or corrections.leave_out or corrections.leave_out_text):
        return body
    graph, root = page.graph, page.source.root
    left_out = atoms_in(graph, select_all(root, corrections.leave_out))
    in_boxes = atoms_in(graph, select_all(root, corrections.body)) & ~left_out
    is_body, notices = body_lines(page, in_boxes, corrections.leave_out_text)
    if is_body.any():
        others = {line: role for line, role in body.other_lines.items() if not is_body[line]}
        return with_notices(SelectedBody(where(is_body), images_in(graph, in_boxes), _USERS_WORD, others), notices)

    in_body = np.isin(graph.outline.atom_line, body.lines)
    is_body, notices = body_lines(page, in_body & ~left_out, corrections.leave_out_text)
    # A box that holds all the text is not the one that the user meant.
    if not is_body.any():
        return body
    images = tuple(image for image in body.images if not left_out[graph.outline.elements.start[image]])
    return with_notices(replace(body, lines=where(is_body), images=images), notices)

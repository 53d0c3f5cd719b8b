"""Selects an article's parts by a template. Only the parts that its selectors match are made into a graph."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from turbohtml import Element

from newsloom.extraction.assemble import Draft, assemble
from newsloom.extraction.body.clusters import may_be_body
from newsloom.extraction.fields.select import select_fields
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS, SelectedBody, SelectedField, Selection
from newsloom.models import Models
from newsloom.models.content import Head, read_content
from newsloom.page import Page
from newsloom.page.arrays import Mask, where
from newsloom.page.document import Source
from newsloom.page.tags import TagRole
from newsloom.records import Evidence, Supplier
from newsloom.templates.doubts import doubtful_lines, may_have_field
from newsloom.templates.frames import frame_share
from newsloom.templates.matching import atoms_in, field_elements, is_left_out, nodes_with_values, select_all
from newsloom.templates.schema import Layout, Template

# A line in the body's box is likelier to be body than another, so it needs less from the network than usual.
_MIN_DOUBTFUL_LINE_PROBABILITY = 0.3
# A box with more text around an image is a part of the page, and not the image's caption.
_MAX_CAPTION_CHARS = 800
# A body that is this much links is a list of articles.
_MAX_LINKED_SHARE = 0.8
# A longer text means that the headline's selector has matched something else.
_MAX_TITLE_CHARS = 300
_NO_TEXT = (TagRole.CONTROL | TagRole.NOSCRIPT).value


@dataclass(frozen=True, slots=True)
class LayoutReading:
    """A page as one of a template's layouts reads it."""

    layout: Layout
    draft: Draft


@dataclass(frozen=True, slots=True)
class _Matches:
    """The elements that a layout's selectors match in one page."""

    boxes: list[Element]
    fields: dict[str, list[Element]]
    images: list[Element]


def apply_template(
    source: Source, template: Template, models: Models, fetched_at: datetime | None
) -> LayoutReading | None:
    """Reads the page by the first layout that fits, trying them by how much of their frame the page has."""
    shares = [(frame_share(layout.frame_selectors, source.root), layout) for layout in template.layouts]
    shares.sort(key=lambda pair: -pair[0])
    for share, layout in shares:
        if share == 0:
            break
        draft = apply_layout(source, layout, models, fetched_at, read_by=f"template {template.version or ''}".strip())
        if draft is not None:
            return LayoutReading(layout, draft)
    return None


def apply_layout(
    source: Source, layout: Layout, models: Models, fetched_at: datetime | None, read_by: str | None = None
) -> Draft | None:
    """Reads the page by one layout; None if the page fails the layout's checks."""
    matches = _match(source, layout)
    if matches is None:
        return None
    page = _page_to_read(source, layout, matches)
    selection, values = _select(page, layout, matches, models, fetched_at)
    draft = assemble(selection, values, read_by)
    return draft if _passes_checks(draft, layout) else None


def _match(source: Source, layout: Layout) -> _Matches | None:
    main_boxes = source.root.select(layout.body[0])
    if layout.most_bodies and not 0 < len(main_boxes) <= layout.most_bodies:
        return None
    boxes = main_boxes + select_all(source.root, layout.body[1:])
    if not boxes:
        return None
    fields = {name: field_elements(source, name, selectors) for name, selectors in layout.fields.items()}
    return _Matches(boxes, fields, select_all(source.root, layout.pictures))


def _page_to_read(source: Source, layout: Layout, matches: _Matches) -> Page:
    # Only learning has tried how little the network needs to see to find the fields that are left to it.
    if not layout.is_learned and len(layout.fields) < len(FIELDS):
        return Page(source)
    parts = [*matches.boxes, *select_all(source.root, layout.context)]
    parts += [_with_caption(image) for image in matches.images]
    for elements in matches.fields.values():
        parts += elements
    return Page(source, parts)


def _select(
    page: Page, layout: Layout, matches: _Matches, models: Models, fetched_at: datetime | None
) -> tuple[Selection, ValueReader]:
    """The network runs only if some line is in doubt, or a field that the layout leaves to it may be there."""
    graph = page.graph
    evidence = Evidence(Supplier.TEMPLATE, layout.confidence)
    left_out = [part for box in matches.boxes for part in select_all(box, layout.leave_out)]
    body_atoms = atoms_in(graph, matches.boxes) & ~atoms_in(graph, left_out)
    is_body = _body_lines(page, body_atoms, layout)

    doubtful = doubtful_lines(page, matches.boxes, is_body, layout)
    open_fields = [name for name in FIELDS if name not in layout.fields]
    output = None
    if doubtful or any(may_have_field(name, page, is_body, layout) for name in open_fields):
        output = read_content(models.content_for(page), page)
        probabilities = output.probabilities[Head.BODY, graph.line_nodes[doubtful]]
        is_body[doubtful] = probabilities >= _MIN_DOUBTFUL_LINE_PROBABILITY

    image_atoms = body_atoms | atoms_in(graph, matches.images)
    images = graph.pictures[image_atoms[graph.outline.elements.start[graph.pictures]]]
    body = SelectedBody(where(is_body), tuple(images.tolist()), evidence)

    values = ValueReader.for_body(page, body.lines, fetched_at)
    fields = select_fields(output, values, open_fields) if output else {}
    for name, elements in matches.fields.items():
        nodes = nodes_with_values(values, name, elements)
        if nodes:
            fields[name] = SelectedField(nodes[0], evidence, tuple(nodes))
    return Selection(page, body, fields), values


def _body_lines(page: Page, body_atoms: Mask, layout: Layout) -> Mask:
    """For each line, whether it is body. A left-out phrase within such a line is erased from the page's graph."""
    graph, outline = page.graph, page.graph.outline
    is_body = np.bincount(outline.atom_line, body_atoms & outline.has_text) > 0
    is_body &= may_be_body(page)
    is_body &= graph.roles[graph.line_nodes] & _NO_TEXT == 0
    outline.erase(where(is_body[outline.atom_line] & ~body_atoms))
    if layout.leave_out_text:
        for line in where(is_body).tolist():
            if is_left_out(graph.text(graph.line_nodes.item(line)), layout.leave_out_text):
                is_body[line] = False
    return is_body


def _passes_checks(draft: Draft, layout: Layout) -> bool:
    article, features = draft.article, draft.page.features
    if not all(getattr(article, name) for name in layout.required):
        return False
    if len(article.title or "") > _MAX_TITLE_CHARS:
        return False
    # An empty body fails this too.
    nodes = draft.page.graph.line_nodes[draft.body.lines]
    return bool(features.linked[nodes].sum() < _MAX_LINKED_SHARE * features.length[nodes].sum())


def _with_caption(image: Element) -> Element:
    """The nearest box around the image that has any text, unless that is too much for a caption."""
    box = image
    while not box.text.strip() and isinstance(box.parent, Element) and len(box.parent.text) < _MAX_CAPTION_CHARS:
        box = box.parent
    return box

"""Selects an article's parts by a template. Only the parts that its selectors match are made into a graph."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from turbohtml import Element

from newsloom.extraction.assemble import Draft, assemble
from newsloom.extraction.fields.select import select_fields
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS, SelectedBody, SelectedField, Selection
from newsloom.models import Models
from newsloom.models.content import read_content
from newsloom.page import Page
from newsloom.page.arrays import where
from newsloom.page.document import Source
from newsloom.records import Article
from newsloom.templates.corrections import corrected, corrected_parts
from newsloom.templates.doubts import may_have_field
from newsloom.templates.frames import frame_share
from newsloom.templates.matching import (
    atoms_in,
    body_lines,
    field_elements,
    field_nodes,
    images_in,
    most_exact_time,
    select_all,
    with_notices,
)
from newsloom.templates.roles import with_site_roles
from newsloom.templates.schema import Corrections, Layout, Template
from newsloom.urls import site_of

# A box with more text around an image is a part of the page, and not the image's caption.
_MAX_CAPTION_CHARS = 800
# A body that is this much links is a list of articles, if they lead to the site's own pages.
_MAX_LINKED_SHARE = 0.8
# A longer text means that the headline's selector has matched something else.
_MAX_TITLE_CHARS = 300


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
    shares.sort(key=lambda pair: (pair[1].reserve, -pair[0]))
    for share, layout in shares:
        if share == 0:
            continue
        draft = apply_layout(source, layout, models, fetched_at, name_of(template), template.corrections)
        if draft is not None:
            return LayoutReading(layout, draft)
    return None


def name_of(template: Template) -> str:
    """What an article that the template has read has as its `read_by`."""
    return f"template {template.version or ''}".strip()


def is_read_by_template(article: Article) -> bool:
    """Whether one of a template's layouts has read the article."""
    return (article.read_by or "").startswith(name_of(Template(())))


def apply_layout(
    source: Source,
    layout: Layout,
    models: Models,
    fetched_at: datetime | None,
    read_by: str | None = None,
    corrections: Corrections | None = None,
) -> Draft | None:
    """Reads the page by one layout; None if the page fails the layout's checks."""
    matches = _match(source, layout)
    if matches is None:
        return None
    page = _page_to_read(source, layout, matches, corrected_parts(source, corrections) if corrections else [])
    selection, values = _select(page, layout, matches, models, fetched_at)
    required = layout.required
    if corrections:
        selection = corrected(selection, values, _with_left_out_parts(corrections, layout))
        required = tuple(name for name in required if corrections.fields.get(name) != ())
    draft = assemble(selection, values, read_by)
    return draft if _passes_checks(draft, required) else None


def _with_left_out_parts(corrections: Corrections, layout: Layout) -> Corrections:
    """What the layout leaves out stays out of a corrected body."""
    if not corrections.body:
        return corrections
    return replace(
        corrections,
        leave_out=(*layout.leave_out, *corrections.leave_out),
        leave_out_text=(*layout.leave_out_text, *corrections.leave_out_text),
    )


def _match(source: Source, layout: Layout) -> _Matches | None:
    main_boxes = source.root.select(layout.body[0])
    if layout.most_bodies and not 0 < len(main_boxes) <= layout.most_bodies:
        return None
    boxes = main_boxes + select_all(source.root, layout.body[1:])
    if not boxes:
        return None
    fields = {name: field_elements(source, name, selectors) for name, selectors in layout.fields.items()}
    return _Matches(boxes, fields, select_all(source.root, layout.pictures))


def _page_to_read(source: Source, layout: Layout, matches: _Matches, more_parts: list[Element]) -> Page:
    # Only learning has tried how little the network needs to see to find the fields that are left to it.
    if not layout.is_learned and len(layout.fields) < len(FIELDS):
        return Page(source)
    parts = [*matches.boxes, *select_all(source.root, layout.context), *more_parts]
    parts += [_with_caption(image) for image in matches.images]
    for elements in matches.fields.values():
        parts += elements
    return Page(source, parts)


def _select(
    page: Page, layout: Layout, matches: _Matches, models: Models, fetched_at: datetime | None
) -> tuple[Selection, ValueReader]:
    """The content network runs only if a field that the layout leaves to it may be there."""
    graph = page.graph
    left_out = [part for box in matches.boxes for part in select_all(box, layout.leave_out)]
    body_atoms = atoms_in(graph, matches.boxes) & ~atoms_in(graph, left_out)
    is_body, notices = body_lines(page, body_atoms, layout.leave_out_text)

    images = images_in(graph, body_atoms | atoms_in(graph, matches.images))
    body = SelectedBody(where(is_body), images, layout.evidence_for("body"))
    body = with_notices(with_site_roles(page, body, layout, models), notices)

    values = ValueReader.for_body(page, body.lines, fetched_at)
    open_fields = [name for name in FIELDS if name not in layout.fields and may_have_field(name, values, layout)]
    fields = {}
    if open_fields:
        fields = select_fields(read_content(models.content_for(page), page), values, open_fields)
    for name, selectors in layout.fields.items():
        nodes = field_nodes(values, name, selectors)
        if nodes:
            node = most_exact_time(values, nodes[0]) if name == "published" else nodes[0]
            fields[name] = SelectedField(node, layout.evidence_for(name), tuple(nodes))
    return Selection(page, body, fields), values


def _passes_checks(draft: Draft, required: tuple[str, ...]) -> bool:
    article, features = draft.article, draft.page.features
    if not all(getattr(article, name) for name in required):
        return False
    if len(article.title or "") > _MAX_TITLE_CHARS:
        return False
    nodes = draft.page.graph.line_nodes[draft.body.lines]
    is_prose = features.linked[nodes].sum() < _MAX_LINKED_SHARE * features.length[nodes].sum()
    return bool(is_prose) or _links_only_elsewhere(article)


def _links_only_elsewhere(article: Article) -> bool:
    """A post may be just a link or a playlist. A list of the site's articles is not, and nor is an empty body."""
    urls = [span.url for block in article.blocks for span in block.spans if span.url]
    sites = {site_of(url) for url in urls if url.startswith("http")}
    return bool(sites) and article.site is not None and article.site not in sites


def _with_caption(image: Element) -> Element:
    """The nearest box around the image that has any text, unless that is too much for a caption."""
    box = image
    while not box.text.strip() and isinstance(box.parent, Element) and len(box.parent.text) < _MAX_CAPTION_CHARS:
        box = box.parent
    return box

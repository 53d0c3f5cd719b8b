"""What a layout cannot settle alone on a page. These are quick looks that decide whether the network must run."""

from __future__ import annotations

from itertools import islice

from turbohtml import Element

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.paywall import may_be_teaser
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.paging import may_have_pages
from newsloom.page import Page
from newsloom.page.arrays import Mask, where
from newsloom.page.document import Source
from newsloom.page.tags import TagRole
from newsloom.records import Article
from newsloom.templates.credits import CREDIT_CUES, MAX_CREDIT_WORDS, labelled_credit
from newsloom.templates.matching import atoms_in, facts_of, lines_in, select_all, unknown_boxes
from newsloom.templates.schema import WHOLE_PAGE, Layout

# Room for a few names, or a name and a date.
_MAX_BARE_NAME_CHARS = 80
# Editors' credits and "read more" links close an article.
_CLOSING_LINES = 3
# About two paragraphs. An unknown box with less is a widget, and no part of the article.
_MIN_MOVED_PROSE_CHARS = 300
# An offer to subscribe follows the teaser at once, and says so in its first words.
_OFFER_REACH_SIBLINGS = 6
_OFFER_OPENING_CHARS = 500


def doubtful_lines(page: Page, boxes: list[Element], is_body: Mask, layout: Layout) -> list[int]:
    """The body's lines in boxes that learning never met, and closing lines that read like a credit or a teaser."""
    if layout.known_parts is None:
        return []
    graph = page.graph
    # The first line is never in doubt as a closing one, so that a brief keeps its text.
    closing_lines = where(is_body)[1:][-_CLOSING_LINES:].tolist()
    lines = {line for line in closing_lines if _is_credit_or_teaser(page, graph.line_nodes.item(line))}
    unknown = [part for box in boxes for part in unknown_boxes(box, layout.known_parts)]
    if unknown:
        lines.update(where(is_body & lines_in(graph, atoms_in(graph, unknown))).tolist())
    # The network has seen little code, and code is never boilerplate.
    return [line for line in sorted(lines) if not graph.roles[graph.line_nodes[line]] & TagRole.CODE.value]


def may_have_field(field: str, values: ValueReader, layout: Layout) -> bool:
    """Whether it is worth asking the network for a field that the layout leaves to it."""
    source = values.page.source
    if (
        field not in CREDIT_CUES
        or not layout.is_learned
        or layout.context == WHOLE_PAGE
        or any(facts_of(source, field))
    ):
        return True
    # A name in a box of its own needs no label.
    if any(0 < len(box.text.strip()) < _MAX_BARE_NAME_CHARS for box in select_all(source.root, layout.context)):
        return True
    return labelled_credit(field, values) is not None


def may_lack_field(field: str, draft: Draft, layout: Layout) -> bool:
    """Whether the page may have a field in which the layout found nothing, in a place that learning did not meet."""
    if getattr(draft.article, field):
        return False
    if layout.fields[field] and (field not in CREDIT_CUES or any(facts_of(draft.page.source, field))):
        return True
    return labelled_credit(field, draft.values) is not None


def may_go_on(source: Source, layout: Layout, article: Article) -> bool:
    """Whether the article may go on elsewhere: on another page, behind a paywall, or in a new box beside the body."""
    boxes = select_all(source.root, layout.body)
    holder = boxes[-1].parent
    if not isinstance(holder, Element) or may_have_pages(source):
        return True
    if layout.known_parts is not None:
        for box in unknown_boxes(holder, layout.known_parts, children_only=True):
            if box not in boxes and _prose_chars(box) > _MIN_MOVED_PROSE_CHARS:
                return True
    following = [*islice(boxes[-1].next_siblings, _OFFER_REACH_SIBLINGS)]
    following += islice(holder.next_siblings, _OFFER_REACH_SIBLINGS)
    return may_be_teaser(article, (sibling.text[:_OFFER_OPENING_CHARS] for sibling in following))


def _is_credit_or_teaser(page: Page, node: int) -> bool:
    features = page.features
    if features.length[node] >= MAX_CREDIT_WORDS:
        return False
    if features.cues["helpers"][node] > 0:
        return True
    is_list_item = page.graph.roles[node] & TagRole.ITEM.value
    return bool(features.cues["promotion"][node] > 0 and features.linked[node] > 0 and not is_list_item)


def _prose_chars(box: Element) -> int:
    return sum(len(paragraph.text) for paragraph in box.iter_elements("p"))

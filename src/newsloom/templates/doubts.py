"""What a layout cannot settle alone on a page. These are quick looks that decide whether the network must run."""

from __future__ import annotations

from itertools import islice

from turbohtml import Element

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.paywall import may_be_teaser
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.paging import may_have_pages
from newsloom.page.document import Source
from newsloom.records import Article
from newsloom.templates.credits import CREDIT_CUES, labelled_credit
from newsloom.templates.matching import facts_of, select_all, unknown_boxes
from newsloom.templates.schema import WHOLE_PAGE, Layout

# Room for a few names, or a name and a date.
_MAX_BARE_NAME_CHARS = 80
# About two paragraphs. An unknown box with less is a widget, and no part of the article.
_MIN_MOVED_PROSE_CHARS = 300
# An offer to subscribe follows the teaser at once, and says so in its first words.
_OFFER_REACH_SIBLINGS = 6
_OFFER_OPENING_CHARS = 500


def may_have_field(field: str, values: ValueReader, layout: Layout) -> bool:
    """Whether it is worth asking the network for a field that the layout leaves to it."""
    source = values.page.source
    sees_whole_page = not layout.is_learned or layout.context == WHOLE_PAGE
    if field not in CREDIT_CUES or sees_whole_page or any(facts_of(source, field)):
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


def _prose_chars(box: Element) -> int:
    return sum(len(paragraph.text) for paragraph in box.iter_elements("p"))

"""Changes to a live template that its site's articles call for, and the rereading of the articles that they touch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from newsloom.errors import InputError
from newsloom.maintenance.reread import as_new_reading, differences
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.templates import EventKind, Version
from newsloom.templates.apply import name_of
from newsloom.templates.learn.notices import closing_notices
from newsloom.templates.matching import is_left_out
from newsloom.templates.read import read_page
from newsloom.templates.schema import Layout, Template

# Enough to meet a notice that closes one article in a hundred.
MAX_SCANNED_ARTICLES = 800


def losing_parts(template: Template) -> Iterator[tuple[Layout, str]]:
    """The parts of learned layouts that lose their trial. A layout that a person wrote is never withdrawn."""
    for layout in template.layouts:
        if layout.is_learned:
            yield from ((layout, part) for part, tally in layout.trial.items() if tally.is_losing)


def without_losers(template: Template) -> tuple[Template, list[Message]]:
    """A field that loses goes back to the network. If the body loses, the whole layout goes."""
    layouts = []
    reasons = []
    for number, layout in enumerate(template.layouts, 1):
        parts = [part for _, part in losing_parts(Template((layout,)))]
        for part in parts:
            counts = {name: round(count) for name, count in layout.trial[part].to_dict().items()}
            reasons.append(
                Message(Reason.PART_LOST, part=part, layout=number, lost=counts["lost"], compared=counts["compared"])
            )
        if "body" not in parts:
            layouts.append(layout.without_fields(parts))
    return replace(template, layouts=tuple(layouts)), reasons


def with_new_notices(store: Store, site: str, template: Template) -> tuple[Template, list[str]]:
    """Leaves out the notices that are still in the articles that were stored last."""
    notices = closing_notices(store.last_paragraphs(site, MAX_SCANNED_ARTICLES))
    refused = _rolled_back_notices(store, site)
    notices = [each for each in notices if not is_left_out(each, refused)]
    layouts = []
    added: dict[str, None] = {}
    for layout in template.layouts:
        new = [each for each in notices if layout.is_learned and not is_left_out(each, layout.leave_out_text)]
        layouts.append(replace(layout, leave_out_text=(*layout.leave_out_text, *new)))
        added |= dict.fromkeys(new)
    return replace(template, layouts=tuple(layouts)), list(added)


def reread_touched(store: Store, live: Version, models: Models) -> int:
    """Reads again the articles of which the live template would now change something. Gives how many did change."""
    versions = store.templates.versions(live.site)
    template = live.template
    outdated = {name_of(each.template) for each in versions if _has_withdrawn_part(each.template, template)}
    patterns = tuple(pattern for layout in template.layouts for pattern in layout.leave_out_text)

    def is_touched(read_by: str | None, texts: list[str]) -> bool:
        return read_by in outdated or any(is_left_out(text, patterns) for text in texts)

    changed = 0
    for record, stored in store.stored_articles_if(live.site, is_touched):
        kept = store.pages.documents(record.key)
        try:
            pages = [read_page(each.parse(), models, template, each.fetched_at) for each in kept]
        except InputError:
            continue
        if not pages or not pages[0].body:
            continue
        fresh = as_new_reading(pages, stored)
        if differences(stored, fresh):
            store.replace_reading(record, fresh)
            changed += 1
    return changed


def _rolled_back_notices(store: Store, site: str) -> list[str]:
    """A user who has rolled an extension back does not want it made again."""
    events = store.templates.events(site)
    extended = {event.version for event in events if event.change is EventKind.EXTENDED}
    rolled_back = {event.reason.parameters.get("version") for event in events if event.change is EventKind.ROLLED_BACK}
    versions = [each for each in store.templates.versions(site) if each.version in extended & rolled_back]
    return [pattern for each in versions for layout in each.template.layouts for pattern in layout.leave_out_text]


def _has_withdrawn_part(earlier: Template, live: Template) -> bool:
    kept = [(layout.body, layout.frame, layout.fields) for layout in live.layouts]
    return any((layout.body, layout.frame, layout.fields) not in kept for layout in earlier.layouts)

"""The periodic check: stored articles are fetched again, to see whether the site's template still reads them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, StrEnum
from functools import partial
from typing import Any

from newsloom import clock
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.by_network import read_article
from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.selection import FIELDS
from newsloom.maintenance.changes import has_same_content
from newsloom.maintenance.reread import reread_with_template
from newsloom.maintenance.template_repair import TemplateRepairer
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.reader import Reader
from newsloom.reader.walls import why_walled
from newsloom.reasons import Reason
from newsloom.records import Article, Supplier
from newsloom.store import Store, StoredArticle
from newsloom.store.templates import Event, EventKind, Version
from newsloom.store.url_records import Document
from newsloom.templates.apply import is_read_by_template
from newsloom.templates.field_values import agrees
from newsloom.templates.learn import MAX_PAGES, MIN_PAGES
from newsloom.templates.schema import Template
from newsloom.text.similarity import containment, similarity

CHECKED_ARTICLES = 200
"""Enough to meet each layout that a site uses for one article in fifty."""

# Enough if they all fit. The whole check would be most of such a site's requests.
_CHECKED_ON_DORMANT_SITE = 20
# The articles that were fetched soon after a template was learned are surest to have been read rightly.
_TRUSTED_SPAN = timedelta(days=31)
_WAIT_AFTER_FAILURE = timedelta(days=1)
_MAX_UNREACHABLE_AT_START = 8
# A corrected word or a new related link leaves a text this similar.
_MIN_SAME_SIMILARITY = 0.95
# The network must read the page this much more like the stored text before the template is blamed.
_MIN_NETWORK_LEAD = 0.1
# A redesign may begin with one section. Three pages are more than an accident.
_MIN_REDESIGNED_SHARE = 0.3
_MIN_REDESIGNED_PAGES = 3
# No site takes down nine in ten of its recent articles.
_REMOVED_FOR_EACH_READ_WHEN_DOWN = 9


class PageFinding(Enum):
    SAME = Reason.FOUND_SAME
    EDITED = Reason.FOUND_EDITED
    REMOVED = Reason.FOUND_REMOVED
    UNREACHABLE = Reason.FOUND_UNREACHABLE
    CHANGED = Reason.FOUND_CHANGED
    """The template no longer reads it."""


class CheckOutcome(StrEnum):
    UNCHANGED = "unchanged"
    REDESIGNED = "redesigned"
    DOWN = "down"


@dataclass(frozen=True)
class Check:
    site: str
    outcome: CheckOutcome
    findings: dict[str, int]
    events: list[Event]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"events": [event.to_dict() for event in self.events]}


async def check_if_due(reader: Reader, store: Store, every: timedelta) -> list[Event]:
    """For the reader's site."""
    site = reader.site
    template = reader.verifier.template
    if not every or site is None or template is None or not template.layouts:
        return []
    events = await store.call(store.templates.events, site)
    settled_at = [
        each.at for each in events if each.change in (EventKind.LEARNED, EventKind.IMPORTED, EventKind.CHECKED)
    ][-1]
    retry_wait = min(every, _WAIT_AFTER_FAILURE)
    if clock.is_pending(settled_at + every, every) or clock.is_pending(events[-1].at + retry_wait, retry_wait):
        return []
    last_read_at = (await store.call(store.sites.get, site)).last_read_at
    is_dormant = last_read_at is None or last_read_at <= settled_at
    return (await check_site(reader, store, site, is_dormant=is_dormant)).events


async def check_site(reader: Reader, store: Store, site: str, *, is_dormant: bool = False) -> Check:
    """No stored article is changed by it. On a redesign, the pages just fetched teach a new template."""
    live = await store.call(store.templates.find, site)
    events: list[Event] = []
    repairer = await store.call(TemplateRepairer, store, site, reader.models, events)
    reader = replace(reader, site=site, verifier=repairer.verifier)
    trusted = (live.created_at, live.created_at + _TRUSTED_SPAN)

    findings: Counter[PageFinding] = Counter()
    changed: list[Document] = []
    for stored in await store.call(store.recent_articles, site, CHECKED_ARTICLES, trusted):
        stored = await store.call(_with_template_evidence, store, stored, live.template, reader.models)
        finding, document = await _fetch_again(reader, stored)
        findings[finding] += 1
        if finding is PageFinding.CHANGED and document and len(changed) < MAX_PAGES:
            changed.append(document)
        if findings[PageFinding.UNREACHABLE] == findings.total() >= _MAX_UNREACHABLE_AT_START:
            break
        if is_dormant and findings.total() >= _CHECKED_ON_DORMANT_SITE and not findings[PageFinding.CHANGED]:
            break

    outcome = _outcome(findings)
    change = EventKind.NOT_CHECKED if outcome is CheckOutcome.DOWN else EventKind.CHECKED
    event = Event(site, clock.now(), change, live.version, _reason(outcome, findings, live))
    events.append(await store.call(store.templates.note, event))
    if outcome is CheckOutcome.REDESIGNED and not live.pinned:
        learn = partial(repairer.learn, changed, Message(Reason.REDESIGN_FOUND), keep_layouts=True)
        await reader.run_long_work(learn)
    return Check(site, outcome, {each.name.lower(): findings[each] for each in PageFinding}, events)


def _outcome(findings: Counter[PageFinding]) -> CheckOutcome:
    read = findings[PageFinding.SAME] + findings[PageFinding.EDITED] + findings[PageFinding.CHANGED]
    if findings[PageFinding.CHANGED] >= min(MIN_PAGES, max(_MIN_REDESIGNED_PAGES, _MIN_REDESIGNED_SHARE * read)):
        return CheckOutcome.REDESIGNED
    # A site under maintenance may answer every URL with 404, or with one notice.
    if (
        findings[PageFinding.UNREACHABLE] > read
        or findings[PageFinding.REMOVED] > _REMOVED_FOR_EACH_READ_WHEN_DOWN * read
    ):
        return CheckOutcome.DOWN
    return CheckOutcome.UNCHANGED


def _reason(outcome: CheckOutcome, findings: Counter[PageFinding], live: Version) -> Message:
    counts = [Message(each.value, count=findings[each]) for each in PageFinding if findings[each]]
    reason = Reason.CHECK_PASSED
    if outcome is CheckOutcome.DOWN:
        reason = Reason.CHECK_FOUND_SITE_DOWN
    elif outcome is CheckOutcome.REDESIGNED:
        reason = Reason.CHECK_FOUND_REDESIGN_PINNED if live.pinned else Reason.CHECK_FOUND_REDESIGN
    return Message(reason, findings=counts or [Message(Reason.FOUND_NOTHING)])


def _with_template_evidence(store: Store, stored: StoredArticle, template: Template, models: Models) -> StoredArticle:
    """An article that the template reads just as the network did was never rewritten, and still names the network."""
    if is_read_by_template(stored.article):
        return stored
    try:
        kept = [(each.parse(), each.fetched_at) for each in store.pages.documents(stored.record.key)]
        again = reread_with_template(stored.article, kept, template, models)
    except InputError:
        return stored
    if again is None or not has_same_content(again, stored.article):
        return stored
    return StoredArticle(stored.record, again)


async def _fetch_again(reader: Reader, stored: StoredArticle) -> tuple[PageFinding, Document | None]:
    url = stored.article.url or stored.record.url
    try:
        fetched = await reader.open(await reader.client.get(url, site=stored.record.site))
        if wall := why_walled(url, fetched):
            return (PageFinding.REMOVED if wall.reason is Reason.REDIRECTED_HOME else PageFinding.UNREACHABLE), None
        return _compare(fetched, stored.article), fetched.document
    except FetchError as error:
        return (PageFinding.REMOVED if error.is_gone else PageFinding.UNREACHABLE), None
    except (InputError, MissingExtraError):
        return PageFinding.UNREACHABLE, None


def _compare(fetched: FetchedPage, stored: Article) -> PageFinding:
    """An edit changes what both the template and the network read. A redesign changes only the template's reading."""

    def likeness(article: Article) -> float:
        if article.next_page is not None:  # only the first of several pages was fetched
            return containment(article.body, stored.body)
        return similarity(article.body, stored.body)

    def has_stored_value(article: Article, name: str) -> bool:
        return agrees(name, getattr(article, name), getattr(stored, name))

    fresh = fetched.article
    fits = fetched.reading.fits
    from_template = [name for name, evidence in stored.evidence.items() if evidence.supplier is Supplier.TEMPLATE]
    lost = [name for name in FIELDS if name in from_template and not has_stored_value(fresh, name)]
    if fits and likeness(fresh) >= _MIN_SAME_SIMILARITY and not lost:
        return PageFinding.SAME

    by_network = read_article(fetched.page, fetched.models, fetched.document.fetched_at) if fits else fresh
    has_other_title = plain(by_network.title or "") != plain(stored.title or "")
    if has_other_title and containment(by_network.body, stored.body) < 0.5:
        return PageFinding.REMOVED
    if not from_template:
        return (
            PageFinding.SAME
            if max(likeness(by_network), likeness(fresh)) >= _MIN_SAME_SIMILARITY
            else PageFinding.EDITED
        )
    network_reads_better = likeness(by_network) > likeness(fresh) + _MIN_NETWORK_LEAD
    if not fits or network_reads_better or any(has_stored_value(by_network, name) for name in lost):
        return PageFinding.CHANGED
    return PageFinding.EDITED

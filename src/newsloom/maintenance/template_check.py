"""The periodic check: stored stories are fetched again, to see whether the site's template still reads them."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import partial

from newsloom import clock
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.by_network import read_article
from newsloom.extraction.fields.bylines import plain
from newsloom.maintenance.template_repair import TemplateRepairer
from newsloom.reader.reader import FetchedPage, Reader
from newsloom.records import Article, Supplier
from newsloom.store import Store
from newsloom.store.templates import Change, Event, Version
from newsloom.store.url_records import Document, UrlRecord
from newsloom.templates.learn import MAX_PAGES, MIN_PAGES
from newsloom.templates.learn.fields import agrees
from newsloom.templates.schema import FIELDS
from newsloom.templates.verify import Fit
from newsloom.text.similarity import containment, similarity
from newsloom.urls import is_home

log = logging.getLogger(__name__)

ARTICLES = 200
_ON_A_DORMANT_SITE = 20
"""Enough if they all fit. The whole check would be most of such a site's requests."""
_MONTH = timedelta(days=31)
_AFTER_FAILURE = timedelta(days=1)
_GIVE_UP_AFTER = 8
_SAME = 0.95
_REDESIGN_SHARE = 0.3


class Finding(StrEnum):
    SAME = "as stored"
    EDITED = "edited"
    REMOVED = "removed"
    UNREACHABLE = "unreachable"
    CHANGED = "no longer fit"


class Outcome(StrEnum):
    UNCHANGED = "unchanged"
    REDESIGNED = "redesigned"
    DOWN = "down"


@dataclass(frozen=True)
class Check:
    site: str
    outcome: Outcome
    findings: dict[str, int]
    events: list[Event]


async def check_if_due(reader: Reader, store: Store, site: str, every: timedelta) -> list[Event]:
    if not every or not store.templates.live(site):
        return []
    events, now = store.templates.events(site), clock.now()
    settled = max(each.at for each in events if each.change in {Change.LEARNED, Change.IMPORTED, Change.CHECKED})
    if now - settled < every or now - events[-1].at < min(every, _AFTER_FAILURE):
        return []
    is_dormant = not any(
        article.fetched_at and article.fetched_at > settled for _, article in store.recent_articles(site, 5)
    )
    return (await check_site(reader, store, site, is_dormant=is_dormant)).events


async def check_site(reader: Reader, store: Store, site: str, *, is_dormant: bool = False) -> Check:
    """No stored story is changed by it. On a redesign, the pages just fetched teach a new template."""
    live, events = store.templates.find(site), list[Event]()
    healer = TemplateRepairer(store, site, reader.models, events)
    reader.watches[site] = healer.watch
    findings: Counter[Finding] = Counter()
    changed: list[Document] = []
    for entry, stored in store.recent_articles(site, ARTICLES, (live.created_at, live.created_at + _MONTH)):
        finding, opened = await _fetch_again(reader, entry, stored)
        findings[finding] += 1
        if finding is Finding.CHANGED and opened and len(changed) < MAX_PAGES:
            changed.append(opened.document)
        if findings[Finding.UNREACHABLE] == findings.total() >= _GIVE_UP_AFTER:
            break
        if is_dormant and findings.total() >= _ON_A_DORMANT_SITE and not findings[Finding.CHANGED]:
            break
    outcome = _outcome(findings)
    counts = ", ".join(f"{findings[each]} {each}" for each in Finding if findings[each]) or "there are no stories"
    change = Change.NOT_CHECKED if outcome is Outcome.DOWN else Change.CHECKED
    events.append(store.templates.note(Event(site, clock.now(), change, live.version, _told(outcome, counts, live))))
    if outcome is Outcome.REDESIGNED and not live.pinned:
        await reader.aside(partial(healer.learn, changed, "the check found a redesign", keep_layouts=True))
    return Check(site, outcome, {each.name.lower(): findings[each] for each in Finding}, events)


def _outcome(findings: Counter[Finding]) -> Outcome:
    read = findings[Finding.SAME] + findings[Finding.EDITED] + findings[Finding.CHANGED]
    if findings[Finding.CHANGED] >= min(MIN_PAGES, max(3, _REDESIGN_SHARE * read)):
        return Outcome.REDESIGNED
    # A site under maintenance may answer every address with 404, or with one notice.
    is_down = findings[Finding.UNREACHABLE] > read or findings[Finding.REMOVED] > 9 * read
    return Outcome.DOWN if is_down else Outcome.UNCHANGED


def _told(outcome: Outcome, counts: str, live: Version) -> str:
    if outcome is Outcome.REDESIGNED:
        return f"the site was redesigned ({counts}){'; the template is pinned, so mend or unpin it' * live.pinned}"
    return f"{'the site is down, or its stories have moved' if outcome is Outcome.DOWN else 'it holds'} ({counts})"


async def _fetch_again(reader: Reader, entry: UrlRecord, stored: Article) -> tuple[Finding, FetchedPage | None]:
    try:
        opened = await reader.open(await reader.client.get(stored.url or entry.url, site=entry.site))
        return (Finding.REMOVED if is_home(opened.document.url) else _compare(opened, stored)), opened
    except FetchError as error:
        return (Finding.REMOVED if error.status in {404, 410} else Finding.UNREACHABLE), None
    except InputError:
        return Finding.REMOVED, None
    except MissingExtraError:
        return Finding.UNREACHABLE, None


def _compare(opened: FetchedPage, stored: Article) -> Finding:
    """An edit changes what both the template and the network read. A redesign changes only the template's reading."""

    def like(article: Article) -> float:
        return containment(article.body, stored.body) if article.next_page else similarity(article.body, stored.body)

    def has(article: Article, name: str) -> bool:
        return agrees(name, getattr(article, name), getattr(stored, name))

    by_template = [name for name, evidence in stored.evidence.items() if evidence.supplier is Supplier.TEMPLATE]
    fresh, fits = opened.article, opened.reading.fit in {Fit.FITS, Fit.CONFIRMED}
    lost = [name for name in FIELDS if name in by_template and not has(fresh, name)]
    if fits and like(fresh) >= _SAME and not lost:
        return Finding.SAME
    network = read_article(opened.page, opened.models, opened.document.fetched_at) if fits else fresh
    if plain(network.title or "") != plain(stored.title or "") and containment(network.body, stored.body) < 0.5:
        return Finding.REMOVED
    if not by_template:
        return Finding.SAME if like(network) >= _SAME or like(fresh) >= _SAME else Finding.EDITED
    is_misread = not fits or like(network) > like(fresh) + 0.1 or any(has(network, name) for name in lost)
    return Finding.CHANGED if is_misread else Finding.EDITED

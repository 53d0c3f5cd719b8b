"""When a site's template is learned, cut back and learned anew."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from newsloom import clock
from newsloom.errors import TemplateError
from newsloom.extraction.by_network import NetworkReading, draft_by_network
from newsloom.maintenance.reread import reread_with_template
from newsloom.maintenance.template_trial import (
    MAX_SCANNED_ARTICLES,
    losing_parts,
    reread_touched,
    with_new_notices,
    without_losers,
)
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.page import Page
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store import Store, StoredArticle
from newsloom.store.templates import Event, EventKind, Version
from newsloom.store.url_records import Document
from newsloom.templates.apply import apply_template, is_read_by_template
from newsloom.templates.learn import MAX_PAGES, learn_from_readings
from newsloom.templates.learn.contest import Layouts, with_new_layouts
from newsloom.templates.lessons import Lesson
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import Comparison, Fit, TemplateReading
from newsloom.urls import url_key

log = logging.getLogger(__name__)

MIN_ARTICLES_TO_LEARN = 50
"""With fewer, a line that recurs by chance is too easily taken for boilerplate."""

# With the pages that are in flight, a redesign is mended within 50 articles.
_MIN_MISFITS_TO_RELEARN = 40
_PAGES_IN_FLIGHT = 4
_RECENT = timedelta(weeks=2)
# A site that defeats learning is tried again after 320 misfits at the latest.
_MAX_DOUBLINGS = 3
# New layouts are tried on this many of the articles that the old ones read.
_OLD_PAGES_TRIED = 20
# Notices are looked for when a site has this many articles, at each doubling, and from then on at regular steps.
_FIRST_SCAN_ARTICLES = 100
_AWAITING_REREAD = (EventKind.WITHDRAWN, EventKind.EXTENDED)


class TemplateRepairer:
    """Keeps one site's template current, and the verifier that reads with it."""

    def __init__(self, store: Store, site: str, models: Models, events: list[Event]) -> None:
        """What happens to the template is appended to `events`."""
        self._store = store
        self._site = site
        self._models = models
        self._events = events
        self.verifier = TemplateVerifier()
        self.live: Version | None = None
        self._load_live()
        history = store.templates.events(site)
        self._failures = _failures_in_a_row(history)
        # A template may hold only a user's corrections, or have lost its layouts.
        self._has_had_layouts = any(event.change in (EventKind.LEARNED, EventKind.IMPORTED) for event in history)
        self._is_reread_due = _awaits_reread(history)
        self._is_scan_due = False
        self._article_count = store.count_articles(site)
        self._misfit_count = 0
        self._lessons: dict[tuple[str, datetime], Lesson] = {}
        """By a page's URL and the time of its fetching. They spare the first learning a second run of the network."""

    def note_article(self, document: Document, reading: TemplateReading, *, is_new: bool) -> None:
        """Counts an article that was stored, with how the template did on it."""
        if reading.comparison is not None:
            self._note_comparison(reading.comparison)
        if reading.lesson and is_new and len(self._lessons) < MAX_PAGES:
            self._lessons[document.url, document.fetched_at] = reading.lesson
        if is_new:
            self._article_count += 1
            self._is_scan_due |= self._has_had_layouts and _is_time_to_scan(self._article_count)
        if self._has_had_layouts and reading.fit in (Fit.MISFIT, Fit.CONTRADICTED) and not self._is_pinned:
            self._misfit_count = self._store.templates.add_misfit(self._site, document)

    @property
    def articles_until_due(self) -> int:
        """Until the next attempt to learn, at the least. Each failure doubles the wait."""
        if not self._has_had_layouts:
            return MIN_ARTICLES_TO_LEARN * (1 << self._failures) - self._article_count
        return _MIN_MISFITS_TO_RELEARN * (1 << min(self._failures, _MAX_DOUBLINGS)) - self._misfit_count

    @property
    def is_due(self) -> bool:
        """Whether there is anything for `learn_what_is_due` to do."""
        may_change = self.articles_until_due <= 0 or self._is_scan_due or self._has_losers
        return self._is_reread_due or (may_change and not self._is_pinned)

    def learn_what_is_due(self) -> None:
        """Withdraws what has lost its trial, learns what is new, and reads the articles again that this touches."""
        self._load_live()  # a user may have changed it while this crawl ran
        if not self._is_pinned:
            self._withdraw_losers()
            self._learn_layouts()
            self._learn_notices()
        if self._is_reread_due and self.live:
            reason = Message(Reason.ARTICLES_REREAD, count=reread_touched(self._store, self.live, self._models))
            event = Event(self._site, clock.now(), EventKind.REREAD, self.live.version, reason)
            self._events.append(self._store.templates.note(event))
        self._is_reread_due = False

    @property
    def _is_pinned(self) -> bool:
        return self.live is not None and self.live.pinned

    @property
    def _has_losers(self) -> bool:
        return self.live is not None and any(losing_parts(self.live.template))

    def _load_live(self) -> None:
        self.live = self._store.templates.live(self._site)
        self.verifier.template = self.live.template if self.live else None

    def _note_comparison(self, comparison: Comparison) -> None:
        if self.live is None or self.live.version != comparison.version:
            return
        layouts = list(self.live.template.layouts)
        layouts[comparison.layout_number] = layouts[comparison.layout_number].with_outcomes(comparison.outcomes)
        template = replace(self.live.template, layouts=tuple(layouts))
        self._store.templates.save_trial(self._site, template)
        self.live = replace(self.live, template=template)
        self.verifier.template = template

    def _withdraw_losers(self) -> None:
        if self.live is None or not self._has_losers:
            return
        template, reasons = without_losers(self.live.template)
        self._add_version(template, EventKind.WITHDRAWN, Message(Reason.PARTS_WITHDRAWN, causes=reasons))

    def _learn_layouts(self) -> None:
        if self.articles_until_due > 0:
            return
        if self.live is None or not self._has_had_layouts:
            self.learn_from_stored(Message(Reason.ENOUGH_ARTICLES, count=self._article_count))
            return
        occasion = Message(Reason.MANY_MISFITS, count=self._misfit_count, version=self.live.version)
        self._misfit_count = 0
        self.learn(self._store.templates.misfits(self._site, MAX_PAGES), occasion, keep_layouts=True)

    def _learn_notices(self) -> None:
        if self._is_scan_due and self.live:
            template, notices = with_new_notices(self._store, self._site, self.live.template)
            if notices:
                self._add_version(template, EventKind.EXTENDED, Message(Reason.NOTICES_FOUND, count=len(notices)))
        self._is_scan_due = False

    def _add_version(self, template: Template, change: EventKind, reason: Message) -> None:
        self._events.append(self._store.templates.add(self._site, template, clock.now(), change, reason))
        self._is_reread_due = True
        self._load_live()

    def learn_from_stored(self, occasion: Message) -> Event:
        """From the articles of the site's last two weeks, and from older ones where those are too few."""
        stored = self._store.recent_articles(self._site, MAX_PAGES)
        days = [each.article.day for each in stored if each.article.day]
        recent_count = sum(days[0] - day <= _RECENT for day in days)
        documents = []
        for each in stored[: max(recent_count, MIN_ARTICLES_TO_LEARN + _PAGES_IN_FLIGHT)]:
            documents += self._store.pages.documents(each.record.key)[:1]
        return self.learn(documents, occasion, keep_layouts=False)

    def learn(self, documents: Sequence[Document], occasion: Message, *, keep_layouts: bool) -> Event:
        """With `keep_layouts`, the old layouts stay beside the new ones: a redesign often spares the archive."""
        try:
            pages = [document.parse() for document in documents]
            readings = list(map(self._network_reading, documents, pages))
            layouts = learn_from_readings(readings, self._models).layouts
            if keep_layouts and self.live and self.live.template.layouts:
                layouts = self._among_old_layouts(layouts, self.live, readings)
        except TemplateError as error:
            event = self._note_failure(occasion, error.message)
        except Exception as error:  # a fault of ours on one odd site must not stop the collecting
            log.debug("learning a template for %s", self._site, exc_info=True)
            event = self._note_failure(occasion, Message(Reason.LEARNING_FAILED, error=type(error).__name__))
        else:
            event = self._make_live(layouts, dict(zip(documents, pages, strict=True)), occasion)
        self._lessons.clear()
        self._events.append(event)
        return event

    def _network_reading(self, document: Document, page: Page) -> NetworkReading:
        if lesson := self._lessons.get((document.url, document.fetched_at)):
            return lesson.on(page)
        return draft_by_network(page, self._models, document.fetched_at)

    def _among_old_layouts(self, new: Layouts, live: Version, readings: Sequence[NetworkReading]) -> Layouts:
        old = live.template.layouts
        new_drafts = [reading.draft for reading in readings]
        old_drafts = [draft_by_network(page, self._models, at).draft for page, at in self._pages_read_by(live)]
        layouts = with_new_layouts(old, new, old_drafts, new_drafts, self._models)
        if layouts == old:
            raise TemplateError(Reason.NO_BETTER_LAYOUT)
        return layouts

    def _pages_read_by(self, live: Version) -> list[tuple[Page, datetime]]:
        """A sample of the stored pages that the template fits. Those that taught it may still name the network."""

        def may_fit(article: Article) -> bool:
            is_older = article.fetched_at is not None and article.fetched_at <= live.created_at
            return is_older or is_read_by_template(article)

        stored = [*self._store.recent_articles(self._site, MAX_PAGES), *self._store.last_stored(self._site, MAX_PAGES)]
        keys = list(dict.fromkeys(each.record.key for each in stored if may_fit(each.article)))
        spread = keys[:: len(keys) // _OLD_PAGES_TRIED + 1]
        pages = [(each.parse(), each.fetched_at) for key in spread for each in self._store.pages.documents(key)[:1]]
        return [(page, at) for page, at in pages if apply_template(page.source, live.template, self._models, at)]

    def _note_failure(self, occasion: Message, cause: Message) -> Event:
        self._failures += 1
        reason = Message(Reason.TEMPLATE_NOT_LEARNED, occasion=occasion, cause=cause)
        return self._store.templates.note(Event(self._site, clock.now(), EventKind.NOT_LEARNED, None, reason))

    def _make_live(self, layouts: Layouts, parsed: Mapping[Document, Page], occasion: Message) -> Event:
        self._load_live()
        if self.live and self.live.pinned:  # a user pinned one while this was learned
            reason = Message(Reason.TEMPLATE_IS_PINNED, version=self.live.version)
            return Event(self._site, clock.now(), EventKind.NOT_LEARNED, None, reason)

        template = Template(layouts, self._site)
        if self.live:
            template = template.with_corrections(self.live.template.corrections)
        reason = Message(Reason.TEMPLATE_HELD, occasion=occasion)
        event = self._store.templates.add(self._site, template, clock.now(), EventKind.LEARNED, reason)
        self._failures = 0
        self._has_had_layouts = True
        self._load_live()
        template = replace(template, version=event.version)
        readings = [self._read_again(document, page, template) for document, page in parsed.items()]
        self._store.replace_readings([reading for reading in readings if reading])
        return event

    def _read_again(self, document: Document, page: Page, template: Template) -> StoredArticle | None:
        """Only from the very pages that the article was stored from, and only if the template fits them all."""
        stored = self._store.article_at(url_key(document.url))
        kept = self._store.pages.documents(stored.record.key) if stored else []
        if stored is None or not kept or kept[0].fetched_at != document.fetched_at:
            return None
        pages = [(page if each == document else each.parse(), each.fetched_at) for each in kept]
        article = reread_with_template(stored.article, pages, template, self._models)
        return StoredArticle(stored.record, article) if article else None


def _is_time_to_scan(article_count: int) -> bool:
    steps, rest = divmod(article_count, _FIRST_SCAN_ARTICLES)
    return not rest and (steps.bit_count() == 1 or article_count % MAX_SCANNED_ARTICLES == 0)


def _awaits_reread(events: Sequence[Event]) -> bool:
    """A crawl may have been stopped before it had read the articles again."""
    changes = [event.change for event in events if event.change in (*_AWAITING_REREAD, EventKind.REREAD)]
    return bool(changes) and changes[-1] is not EventKind.REREAD


def _failures_in_a_row(events: Sequence[Event]) -> int:
    failures = 0
    for event in events:
        if event.change is EventKind.NOT_LEARNED:
            failures += 1
        elif event.change not in (EventKind.CHECKED, EventKind.NOT_CHECKED, EventKind.REREAD, *_AWAITING_REREAD):
            failures = 0
    return failures

"""When a site's template is learned, and learned anew."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from datetime import timedelta

from newsloom import clock
from newsloom.errors import TemplateError
from newsloom.maintenance.reread import as_new_reading
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.templates import Change, Event
from newsloom.store.url_records import Document
from newsloom.templates.learn import MAX_PAGES, learn_from
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import Fit, read_with_template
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
# Each layout costs every page a look at its frame.
_MAX_LAYOUTS = 12


class TemplateRepairer:
    """Keeps one site's template current, and the verifier that reads with it."""

    def __init__(self, store: Store, site: str, models: Models, events: list[Event]) -> None:
        """What happens to the template is appended to `events`."""
        self._store = store
        self._site = site
        self._models = models
        self._events = events
        self.live = store.templates.live(site)
        self.verifier = TemplateVerifier(self.live.template if self.live else None)
        self._failures = _failures_in_a_row(store.templates.events(site))
        self._article_count = 0 if self._has_layouts else store.count_articles(site)
        self._misfit_count = 0

    @property
    def _has_layouts(self) -> bool:
        """A template may hold only a user's corrections."""
        return self.live is not None and bool(self.live.template.layouts)

    def note_article(self, document: Document, fit: Fit, *, is_new: bool) -> None:
        if self.live and self.live.pinned:
            return
        if not self._has_layouts:
            self._article_count += is_new
        elif fit in (Fit.MISFIT, Fit.CONTRADICTED):
            self._misfit_count = self._store.templates.add_misfit(self._site, document)

    @property
    def articles_until_due(self) -> int:
        """At the least. Each failure to learn doubles the wait for the next attempt."""
        if not self._has_layouts:
            return MIN_ARTICLES_TO_LEARN * (1 << self._failures) - self._article_count
        return _MIN_MISFITS_TO_RELEARN * (1 << min(self._failures, _MAX_DOUBLINGS)) - self._misfit_count

    @property
    def is_due(self) -> bool:
        return self.articles_until_due <= 0 and not (self.live and self.live.pinned)

    def learn_what_is_due(self) -> Event:
        if self.live is None or not self._has_layouts:
            return self.learn_from_stored(Message(Reason.ENOUGH_ARTICLES, count=self._article_count))
        occasion = Message(Reason.MANY_MISFITS, count=self._misfit_count, version=self.live.version)
        self._misfit_count = 0
        return self.learn(self._store.templates.misfits(self._site, MAX_PAGES), occasion, keep_layouts=True)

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
        """With `keep_layouts`, the old layouts stay behind the new ones: a redesign often spares the archive."""
        try:
            template = learn_from([(each.parse(), each.fetched_at) for each in documents], self._models)
        except TemplateError as error:
            event = self._note_failure(occasion, error.message)
        except Exception as error:  # a fault of ours on one odd site must not stop the collecting
            log.debug("learning a template for %s", self._site, exc_info=True)
            event = self._note_failure(occasion, Message(Reason.LEARNING_FAILED, error=type(error).__name__))
        else:
            event = self._make_live(template, documents, occasion, keep_layouts=keep_layouts)
        self._events.append(event)
        return event

    def _note_failure(self, occasion: Message, cause: Message) -> Event:
        self._failures += 1
        reason = Message(Reason.TEMPLATE_NOT_LEARNED, occasion=occasion, cause=cause)
        return self._store.templates.note(Event(self._site, clock.now(), Change.NOT_LEARNED, None, reason))

    def _make_live(
        self, learned: Template, documents: Sequence[Document], occasion: Message, *, keep_layouts: bool
    ) -> Event:
        templates = self._store.templates
        latest = templates.live(self._site)
        if latest and latest.pinned:  # a user pinned one while this crawl ran
            self.live = latest
            self.verifier.template = latest.template
            reason = Message(Reason.TEMPLATE_IS_PINNED, version=latest.version)
            return Event(self._site, clock.now(), Change.NOT_LEARNED, None, reason)

        earlier_layouts = latest.template.layouts if latest and keep_layouts else ()
        template = Template((*learned.layouts, *earlier_layouts)[:_MAX_LAYOUTS], self._site)
        if latest:
            template = template.with_corrections(latest.template.corrections)
        reason = Message(Reason.TEMPLATE_HELD, occasion=occasion)
        event = templates.add(self._site, template, clock.now(), Change.LEARNED, reason)
        self._failures = 0
        self.live = templates.find(self._site, event.version)
        self.verifier.template = self.live.template
        for document in documents:
            self._read_again(document, self.live.template)
        return event

    def _read_again(self, document: Document, template: Template) -> None:
        """Only from the very pages that the article was stored from, and only if the template fits them all."""
        stored = self._store.article_at(url_key(document.url))
        kept = self._store.pages.documents(stored.record.key) if stored else []
        if stored is None or not kept or kept[0].fetched_at != document.fetched_at:
            return
        readings = [read_with_template(each.parse(), template, self._models, each.fetched_at) for each in kept]
        if all(reading.fit in (Fit.FITS, Fit.CONFIRMED) for reading in readings):
            article = as_new_reading([reading.article for reading in readings], stored.article)
            self._store.replace_reading(stored.record, article)


def _failures_in_a_row(events: Sequence[Event]) -> int:
    failures = 0
    for event in events:
        if event.change is Change.NOT_LEARNED:
            failures += 1
        elif event.change not in (Change.CHECKED, Change.NOT_CHECKED):
            failures = 0
    return failures

"""When a site's template is learned, and learned anew."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from newsloom import clock
from newsloom.errors import TemplateError
from newsloom.maintenance.reread import page_of, whole_of
from newsloom.models import Models
from newsloom.store import Store
from newsloom.store.templates import Change, Event
from newsloom.store.url_records import Document
from newsloom.templates.learn import MAX_PAGES, learn_from
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import Fit, read_with_template
from newsloom.urls import url_key

log = logging.getLogger(__name__)

FIRST_ARTICLES = 50
_MISFITS = 40
"""With the pages that are in flight, a redesign is mended within 50 stories."""
_IN_FLIGHT = 4
_RECENT = timedelta(weeks=2)
_MAX_DOUBLINGS = 3
_MAX_LAYOUTS = 12


class TemplateRepairer:
    """Keeps one site's template, and the `watch` that reads with it, current."""

    def __init__(self, store: Store, site: str, models: Models, told: list[Event]) -> None:
        self._store, self._site, self._models, self._told = store, site, models, told
        self.live = store.templates.live(site)
        self.watch = TemplateVerifier(self.live.template if self.live else None)
        attempts = [
            each for each in store.templates.events(site) if each.change not in {Change.CHECKED, Change.NOT_CHECKED}
        ]
        self._failures = len(list(takewhile(lambda each: each.change is Change.NOT_LEARNED, reversed(attempts))))
        self._articles_of = 0 if self.live else store.count_articles(site)
        self._misfits = 0

    def take(self, document: Document, fit: Fit, *, is_new: bool) -> None:
        """Takes note of a story that was read."""
        if self.live is None:
            self._articles_of += is_new
        elif fit in {Fit.MISFIT, Fit.CONTRADICTED} and not self.live.pinned:
            self._misfits = self._store.templates.add_misfit(self._site, document)

    @property
    def is_due(self) -> bool:
        """Each failure to learn doubles the wait for the next attempt."""
        if self.live is None:
            return self._articles_of >= FIRST_ARTICLES << self._failures
        return self._misfits >= _MISFITS << min(self._failures, _MAX_DOUBLINGS)

    def learn_what_is_due(self) -> Event:
        if self.live is None:
            return self.learn_from_stored(f"the site has {self._articles_of} stories")
        reason, self._misfits = f"{self._misfits} stories did not fit template {self.live.version}", 0
        return self.learn(self._store.templates.misfits(self._site, MAX_PAGES), reason, keep_layouts=True)

    def learn_from_stored(self, reason: str) -> Event:
        """From the stories of the site's last two weeks, and from older ones where those are too few."""
        stories = self._store.recent_articles(self._site, MAX_PAGES)
        days = [article.day for _, article in stories if article.day]
        recent = sum(days[0] - day <= _RECENT for day in days)
        kept = (
            self._store.pages.documents(entry.key) for entry, _ in stories[: max(recent, FIRST_ARTICLES + _IN_FLIGHT)]
        )
        return self.learn([documents[0] for documents in kept if documents], reason, keep_layouts=False)

    def learn(self, documents: Sequence[Document], reason: str, *, keep_layouts: bool) -> Event:
        """The old layouts stay behind the new ones, since a redesign often leaves the archive as it was."""
        templates, now = self._store.templates, clock.now()
        try:
            template = learn_from([(page_of(each), each.fetched_at) for each in documents], self._models)
        except Exception as error:  # a fault of ours on one odd site must not stop the collecting
            log.debug("learning a template for %s", self._site, exc_info=True)
            self._failures += 1
            cause = str(error) if isinstance(error, TemplateError) else f"learning failed ({type(error).__name__})"
            return self._tell(
                templates.note(Event(self._site, now, Change.NOT_LEARNED, None, f"{reason}, but {cause}"))
            )
        latest = templates.live(self._site)
        if latest and latest.pinned:  # a user pinned one while this crawl ran
            self.live, self.watch.template = latest, latest.template
            return self._tell(Event(self._site, now, Change.NOT_LEARNED, None, f"template {latest.version} is pinned"))
        earlier = latest.template.layouts if latest and keep_layouts else ()
        template = Template((*template.layouts, *earlier)[:_MAX_LAYOUTS], self._site)
        event = templates.add(
            self._site, template, now, Change.LEARNED, f"{reason}; it held on pages kept back to try it"
        )
        self.live, self._failures = templates.find(self._site, event.version), 0
        self.watch.template = template = self.live.template
        for document in documents:
            self._read_again(document.url, document.fetched_at, template)
        return self._tell(event)

    def _tell(self, event: Event) -> Event:
        self._told.append(event)
        return event

    def _read_again(self, url: str, fetched_at: datetime, template: Template) -> None:
        """Only from the very pages that the story was stored from, and only if the template fits them all."""
        story = self._store.story(url_key(url))
        kept = self._store.pages.documents(story[0].key) if story else []
        if story is None or not kept or kept[0].fetched_at != fetched_at:
            return
        entry, stored = story
        read = [read_with_template(page_of(each), template, self._models, each.fetched_at) for each in kept]
        if all(each.fit in {Fit.FITS, Fit.CONFIRMED} for each in read):
            self._store.read_again(entry, whole_of(read, stored))

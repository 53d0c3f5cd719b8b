"""What a user does to a site's template: correct it, roll it back, pin it. The commands and the console share this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from turbohtml import Element

from newsloom import clock
from newsloom.errors import InputError, NotFoundError, TemplateError
from newsloom.extraction.merge import merge
from newsloom.extraction.selection import FIELDS
from newsloom.maintenance.reread import Reread, differences, reread
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.reasons import Reason
from newsloom.records import Article, Supplier
from newsloom.store import Store
from newsloom.store.templates import Event, EventKind
from newsloom.store.url_records import Document
from newsloom.templates.matching import select_all
from newsloom.templates.offers import Offer, offer_selectors
from newsloom.templates.read import read_page
from newsloom.templates.schema import Corrections, Template, check_selectors
from newsloom.text.similarity import containment
from newsloom.urls import url_key

PARTS = (*FIELDS, "body", "leave_out")
"""What an element can be pointed at as."""

PREVIEWED_ARTICLES = 20
"""Enough to show a selector that holds on only some pages, and few enough to look through."""

# A box with more of the text than this is the article's own.
_MAX_LEFT_OUT_SHARE = 0.5

Pages = Sequence[Document]
"""The pages of one article, in order."""


@dataclass(frozen=True)
class PreviewedArticle:
    url: str
    title: str | None
    changes: dict[str, dict[str, object]]
    """For each field that the correction changes, its `old` and its `new` value."""
    failed: tuple[str, ...]
    """The corrected parts whose selectors give nothing here, or take away most of the text."""


@dataclass(frozen=True)
class Preview:
    """What a correction would do. Only a preview can be saved, so no correction goes untried."""

    corrections: Corrections
    articles: tuple[PreviewedArticle, ...]
    """The article that the user began from is the first."""
    refusal: Message | None
    """Why it cannot be saved."""


class TemplateEditor:
    """Edits one site's template. A site that has none yet gets one that holds only the corrections."""

    def __init__(self, store: Store, site: str, models: Models) -> None:
        self._store = store
        self._site = site
        self._models = models

    def offer_selectors(self, url: str, part: str, path: str, page_number: int = 1) -> list[Offer]:
        """For the element at `path`, which is any CSS selector that finds it in the stored article's page."""
        if part not in PARTS:
            raise InputError("{part!r} cannot be corrected; the parts are {parts}", part=part, parts=", ".join(PARTS))
        check_selectors([path])
        own, *others = self._sample(url)
        if not 1 <= page_number <= len(own):
            raise NotFoundError("the story has no page {number}", number=page_number)
        page = own[page_number - 1].parse()
        element = page.source.root.select_one(path)
        if not isinstance(element, Element):
            raise InputError("{selector} matches nothing in the story's page", selector=path)
        return offer_selectors(part, element, page, [pages[0].parse() for pages in others])

    def preview(self, corrections: Corrections, url: str | None = None) -> Preview:
        """Tries corrections on the stored article at `url` and on 20 stored near it, or else on the newest 20."""
        return self.preview_on(corrections, self._sample(url))

    def preview_on(self, corrections: Corrections, sample: Sequence[Pages]) -> Preview:
        """Tries corrections on these articles, which need not be stored."""
        if not corrections:
            raise InputError("name a field to correct, or something to leave out")
        before = self._template()
        after = before.with_corrections(corrections)
        articles = []
        for pages in sample:
            old, new = self._read(pages, before), self._read(pages, after)
            failed = tuple(self._failed_parts(corrections, pages, old))
            articles.append(PreviewedArticle(pages[0].url, new.title, differences(old, new), failed))
        return Preview(corrections, tuple(articles), _why_refused(corrections, sample, articles))

    def save(self, preview: Preview, *, pin: bool = False) -> Event:
        """Makes the corrected template live, as a new version. All that was not corrected stays, and so does a pin."""
        if preview.refusal:
            raise InputError(preview.refusal)
        template = self._template().with_corrections(preview.corrections)
        reason = Message(Reason.CORRECTED, parts=", ".join(preview.corrections.to_dict()))
        return self._store.templates.add(self._site, template, clock.now(), EventKind.CORRECTED, reason, pin=pin)

    def reread(self) -> Iterator[Reread]:
        """Reads the site's stored articles again with the live template, one for each step of the iterator."""
        return reread(self._store, self._site, self._models, apply=True)

    def roll_back(self, to: int | None = None) -> Event:
        """To this version, or else to the last that was live before and was not itself rolled back. A pin stays."""
        templates = self._store.templates
        live = templates.find(self._site)
        if to is None:
            to = _last_good_version(templates.events(self._site))
            # Without any template, the next crawl would only learn this one again.
            if to is None and live.template.layouts:
                raise TemplateError(
                    "{site} has no version before template {version}", site=live.site, version=live.version
                )
        else:
            templates.find(self._site, to)
        reason = Message(Reason.ROLLED_BACK, version=live.version)
        return templates.make_live(Event(self._site, clock.now(), EventKind.ROLLED_BACK, to, reason))

    def set_pin(self, *, pinned: bool) -> Event:
        """A pinned template is never replaced by a learned one."""
        live = self._store.templates.find(self._site)
        change = EventKind.PINNED if pinned else EventKind.UNPINNED
        event = Event(self._site, clock.now(), change, live.version, Message(Reason.ASKED_BY_USER))
        return self._store.templates.make_live(event, pin=pinned)

    def _template(self) -> Template:
        return self._store.templates.live_template(self._site) or Template((), self._site)

    def _sample(self, url: str | None) -> list[Pages]:
        store = self._store
        if url is None:
            stored = store.recent_articles(self._site, PREVIEWED_ARTICLES)
        else:
            own = store.article_at(url_key(url))
            if own is None or own.record.site != self._site or not store.pages.documents(own.record.key):
                raise NotFoundError("{site} has no stored story at {url}", site=self._site, url=url)
            # They are likeliest to have its layout.
            stored = [own, *store.articles_near(own, PREVIEWED_ARTICLES)]
        sample: list[Pages] = [pages for each in stored if (pages := store.pages.documents(each.record.key))]
        if not sample:
            raise NotFoundError("{name} has no stored story; collect the site first", name=self._site)
        return sample

    def _read(self, pages: Pages, template: Template) -> Article:
        readings = [read_page(each.parse(), self._models, template, each.fetched_at) for each in pages]
        return merge(readings, incomplete=False)

    def _failed_parts(self, corrections: Corrections, pages: Pages, old: Article) -> Iterator[str]:
        # With no layout, whatever a template supplies is the corrections' own.
        alone = self._read(pages, Template((), corrections=replace(corrections, leave_out=(), leave_out_text=())))
        for part in corrections.selected_parts:
            if part not in alone.evidence or alone.evidence[part].supplier is not Supplier.TEMPLATE:
                yield part
        boxes = [box for each in pages for box in select_all(each.parse().source.root, corrections.leave_out)]
        left_out = " ".join(" ".join(box.strings) for box in boxes)
        if boxes and containment(old.body, left_out) > _MAX_LEFT_OUT_SHARE:
            yield "leave_out"


def _why_refused(
    corrections: Corrections, sample: Sequence[Pages], articles: Sequence[PreviewedArticle]
) -> Message | None:
    for part in PARTS:
        count = sum(part in article.failed for article in articles)
        if count <= len(articles) / 2:
            continue
        if part == "leave_out":
            return Message(
                "what is left out is most of the text of {count} of {total} stories, so nothing was saved",
                count=count,
                total=len(articles),
            )
        return Message(
            "the selector for {part} gives nothing on {count} of {total} stories, so nothing was saved",
            part=part,
            count=count,
            total=len(articles),
        )
    # A promotion may be in only a few articles, so one is enough.
    for selector in corrections.leave_out:
        if not any(each.parse().source.root.select_one(selector) for pages in sample for each in pages):
            return Message(
                "{selector} matches nothing in {total} stories, so nothing was saved",
                selector=selector,
                total=len(articles),
            )
    return None


def _last_good_version(events: Sequence[Event]) -> int | None:
    """Each new version stands on the one before it, and a rollback takes away those above its own."""
    standing: list[int] = []
    for event in events:
        if event.change is EventKind.ROLLED_BACK and event.version is None:
            standing.clear()
        elif event.version in standing:
            del standing[standing.index(event.version) + 1 :]
        elif event.version is not None:
            standing.append(event.version)
    return standing[-2] if len(standing) > 1 else None

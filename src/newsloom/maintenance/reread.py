"""Reads a stored story again from the HTML that was kept, as with a new template or a better model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from newsloom.errors import InputError
from newsloom.extraction.merge import merge
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.url_records import Document
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import TemplateReading
from newsloom.urls import url_key

_COMPARED = ("title", "published", "modified", "authors", "source", "language", "body", "images")


@dataclass(frozen=True)
class Reread:
    url: str
    changes: dict[str, dict[str, object]]
    """For each field that differs, its `old` and its `new` value. The kind is told, and never applied."""


def page_of(document: Document) -> Page:
    return Page.parse(document.html, document.url, document.content_type)


def whole_of(pages: Sequence[TemplateReading], stored: Article) -> Article:
    """Pictures that were measured stay as they are, and so does a headline or time that the new reading has not."""
    fresh = merge([each.article for each in pages], incomplete=stored.incomplete).as_news()
    if any(picture.file for picture in stored.images):
        measured = {picture.url: picture for picture in stored.images}
        blocks = (block for block in fresh.blocks if not block.picture or block.picture.url in measured)
        fresh = fresh.with_blocks(
            replace(each, picture=measured[each.picture.url]) if each.picture else each for each in blocks
        )
    lost = [name for name in ("title", "published") if getattr(stored, name) and not getattr(fresh, name)]
    evidence = {**fresh.evidence, **{name: stored.evidence[name] for name in lost if name in stored.evidence}}
    return replace(fresh, evidence=evidence, **{name: getattr(stored, name) for name in lost})


def reread(store: Store, site: str | None, models: Models, *, apply: bool) -> Iterator[Reread]:
    """Every story, changed or not. One in which the models now find no text stays as it is."""
    watches: dict[str, TemplateVerifier] = {}
    for url in store.article_urls(site):
        if (story := store.story(url_key(url))) is None or not (kept := store.pages.documents(story[0].key)):
            continue
        entry, stored = story
        if entry.site not in watches:
            live = store.templates.live(entry.site)
            watches[entry.site] = TemplateVerifier(live.template if live else None)
        try:
            pages = [watches[entry.site].read(page_of(each), models, each.fetched_at) for each in kept]
        except InputError:
            continue
        fresh = whole_of(pages, stored) if pages[0].article.body else stored
        old, new = stored.to_dict(), fresh.to_dict() | {"kind": pages[0].article.kind.value}
        if apply and replace(fresh, near_duplicate_of=stored.near_duplicate_of).to_dict() != old:
            store.read_again(entry, fresh)
        told = [*_COMPARED, *(["kind"] if "kind" in stored.evidence else [])]
        yield Reread(url, {name: {"old": old[name], "new": new[name]} for name in told if old[name] != new[name]})

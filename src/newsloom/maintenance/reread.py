"""Reads a stored article again from the HTML that was kept, as with a new template or a better model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from newsloom.errors import InputError
from newsloom.extraction.classify import accept_as_news
from newsloom.extraction.merge import merge
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article
from newsloom.store import Store
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import read_with_template

_REPORTED_FIELDS = (
    *("title", "published", "modified", "authors", "source", "language", "body", "images"),
    *("summary", "tags", "site_name", "embeds"),
)
_NEVER_EMPTIED_FIELDS = ("title", "published")


@dataclass(frozen=True)
class Reread:
    url: str
    changes: dict[str, dict[str, object]]
    """For each field that differs, its `old` and its `new` value. The kind is told, and never applied."""


def reread(store: Store, site: str | None, models: Models, *, apply: bool) -> Iterator[Reread]:
    """Gives every article, changed or not. One in which the models now find no text stays as it is."""
    verifier_for = cache(lambda name: TemplateVerifier(store.templates.live_template(name)))
    for record, stored in store.stored_articles(site):
        kept = store.pages.documents(record.key)
        if not kept:
            continue
        try:
            pages = [verifier_for(record.site).read(each.parse(), models, each.fetched_at).article for each in kept]
        except InputError:
            continue
        fresh = as_new_reading(pages, stored) if pages[0].body else stored
        if apply and fresh != stored:
            store.replace_reading(record, fresh)
        changes = differences(stored, fresh)
        if "kind" in stored.evidence and pages[0].kind is not stored.kind:
            changes["kind"] = {"old": stored.kind.value, "new": pages[0].kind.value}
        yield Reread(stored.url or record.url, changes)


def differences(before: Article, after: Article) -> dict[str, dict[str, object]]:
    """For each field that differs between two readings, its `old` and its `new` value."""
    old, new = before.to_dict(), after.to_dict()
    return {name: {"old": old[name], "new": new[name]} for name in _REPORTED_FIELDS if old[name] != new[name]}


def as_new_reading(pages: Sequence[Article], stored: Article) -> Article:
    """Merges the new readings of an article's pages, and keeps of the stored article what they cannot know."""
    fresh = accept_as_news(merge(pages, incomplete=stored.incomplete))
    fresh = replace(fresh, id=stored.id, removed_at=stored.removed_at, near_duplicate_of=stored.near_duplicate_of)
    if any(image.file for image in stored.images):
        fresh = _with_measured_images(fresh, stored)
    for name in _NEVER_EMPTIED_FIELDS:
        if getattr(stored, name) and not getattr(fresh, name):
            evidence = dict(fresh.evidence)
            if name in stored.evidence:
                evidence[name] = stored.evidence[name]
            fresh = replace(fresh, evidence=evidence, **{name: getattr(stored, name)})
    return fresh


def reread_with_template(
    stored: Article, pages: Sequence[tuple[Page, datetime]], template: Template, models: Models
) -> Article | None:
    """The article as the template reads its kept pages. None unless the template fits them all."""
    readings = [read_with_template(page, template, models, fetched_at) for page, fetched_at in pages]
    if not readings or not all(reading.fits for reading in readings):
        return None
    return as_new_reading([reading.article for reading in readings], stored)


def _with_measured_images(fresh: Article, stored: Article) -> Article:
    """The images that were fetched and measured stay as they are, and those that failed the measuring stay out."""
    measured = {image.url: image for image in stored.images}
    blocks = []
    for block in fresh.blocks:
        if block.picture is None:
            blocks.append(block)
        elif block.picture.url in measured:
            blocks.append(replace(block, picture=measured[block.picture.url]))
    return fresh.with_blocks(blocks)

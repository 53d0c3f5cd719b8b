"""Looks at a recent story again, and stores it anew if its site has corrected it."""

from __future__ import annotations

from dataclasses import replace

from newsloom import clock
from newsloom.crawl.reader import Opened, Reader, conditions_of
from newsloom.crawl.rhythm import paced
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.likeness import share_in
from newsloom.extraction.merging import merge
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.entries import Entry

_SAME_STORY = 0.3
_LEAST_LEFT = 0.5


async def look_again(reader: Reader, store: Store, entry: Entry) -> bool:
    """Whether the story was corrected. One that is gone, or cannot be read, stays as it is stored."""
    entry, corrected = replace(entry, checked_at=clock.now()), False
    try:
        response = await reader.client.get(entry.url, site=entry.site, conditions=conditions_of(lambda _: entry))
        if not response.is_unchanged:
            opened = await reader.open(response)
            corrected = await _correct(reader, store, entry, opened)
            entry = opened.with_validators(entry)
    except (FetchError, InputError, MissingExtraError):
        pass
    store.pages.reschedule([paced(entry)])
    return corrected


async def _correct(reader: Reader, store: Store, entry: Entry, opened: Opened) -> bool:
    found = store.story(entry.key)
    if found is None or not opened.article.body or _told(opened.article) == _told(stored := found[1]):
        return False
    story = await reader.whole_story(opened)
    if _told(story.article) == _told(stored) or not _is_correction(story.article, stored):
        return False
    # A template that went live meanwhile reads the same page otherwise, and that is no correction.
    kept = [replace(opened, document=document).article for document in store.pages.documents(entry.key)]
    if kept and _told(merge(kept, incomplete=False)) == _told(story.article):
        return False
    store.correct(entry, story.article, story.documents)
    return True


def _told(article: Article) -> tuple[object, ...]:
    return article.title, article.body, article.authors


def _is_correction(fresh: Article, stored: Article) -> bool:
    """And not a notice, a teaser or a part in the story's place."""
    is_same_story = fresh.title == stored.title or share_in(stored.body, fresh.body) >= _SAME_STORY
    is_worse = (
        fresh.incomplete or fresh.paywalled > stored.paywalled or len(fresh.body) < _LEAST_LEFT * len(stored.body)
    )
    has_lost = bool(stored.title and not fresh.title) or bool(stored.published and not fresh.published)
    return is_same_story and not is_worse and not has_lost

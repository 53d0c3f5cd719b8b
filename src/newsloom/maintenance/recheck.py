"""Looks at a recent story again, and stores it anew if its site has corrected it."""

from __future__ import annotations

from dataclasses import replace

from newsloom import clock
from newsloom.crawl.schedule import paced
from newsloom.errors import FetchError, InputError, MissingExtraError
from newsloom.extraction.merge import merge
from newsloom.reader.reader import FetchedPage, Reader, conditions_of
from newsloom.records import Article
from newsloom.store import Store
from newsloom.store.url_records import UrlRecord
from newsloom.text.similarity import containment

_SAME_ARTICLE = 0.3
_MIN_LEFT = 0.5


async def look_again(reader: Reader, store: Store, entry: UrlRecord) -> bool:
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


async def _correct(reader: Reader, store: Store, entry: UrlRecord, opened: FetchedPage) -> bool:
    found = store.story(entry.key)
    if found is None or not opened.article.body or _told(opened.article) == _told(stored := found[1]):
        return False
    story = await reader.whole_article(opened)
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
    is_same_article = fresh.title == stored.title or containment(stored.body, fresh.body) >= _SAME_ARTICLE
    is_worse = fresh.incomplete or fresh.paywalled > stored.paywalled or len(fresh.body) < _MIN_LEFT * len(stored.body)
    has_lost = bool(stored.title and not fresh.title) or bool(stored.published and not fresh.published)
    return is_same_article and not is_worse and not has_lost

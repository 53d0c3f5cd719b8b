"""Decides whether a new article is one that the store has. Only their texts can say so: never a URL or a headline."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection, bindparam, select

from newsloom.errors import InputError
from newsloom.page import Page
from newsloom.records import Article
from newsloom.store import documents
from newsloom.store.article_rows import article_of, row_from_json
from newsloom.store.fingerprints import Fingerprints, similar_ids
from newsloom.store.reprints.matching import Text, is_reprint
from newsloom.store.schema import articles, dropped_articles
from newsloom.store.url_records import Document
from newsloom.text.similarity import similarity
from newsloom.text.tokens import without_spaces, words_of
from newsloom.urls import resolve, url_key

# A shorter text may be a line that a site puts under every picture or video, and so identifies nothing.
_MIN_DISTINCTIVE_BYTES = 300
# Two readings of one page differ by a byline or a caption. Below this, the pages are not worth parsing to find out.
_MIN_REREADING_SIMILARITY = 0.7
# A teaser may end in half a word and "Continue reading".
_TEASER_TAIL_WORDS = 5

_STORED = select(articles).where(articles.c.id.in_(bindparam("ids", expanding=True))).order_by(articles.c.id)
_DROPPED = select(dropped_articles).where(dropped_articles.c.id.in_(bindparam("ids", expanding=True)))
_DROPPED_BY_TEXT = select(dropped_articles.c.id).where(dropped_articles.c.text_key == bindparam("text_key"))


@dataclass
class Matches:
    """What the store has that bears on a new article."""

    same_id: int | None = None
    dropped_id: int | None = None
    full_article_url: str | None = None
    """Set if the new page only shows the opening of this stored article."""
    teaser_ids: list[int] = field(default_factory=list)
    """Stored pages that turn out to show only the opening of the new article."""
    reprint_ids: list[int] = field(default_factory=list)
    """Stored articles that are copies of the same text, perhaps shorter or longer."""


def find_matches(connection: Connection, article: Article, kept: Sequence[Document], prints: Fingerprints) -> Matches:
    matches = Matches(dropped_id=connection.scalar(_DROPPED_BY_TEXT, {"text_key": text_key(article)}))
    ids = similar_ids(connection, prints)
    if not ids:
        return matches
    new = _Candidate(article, connection, kept)
    for row in connection.execute(_STORED, {"ids": list(ids)}).mappings().all():
        ids.remove(row["id"])
        if is_reprint(Text(article.site, article.title, new.body), Text(row["site"], row["title"], row["body"])):
            matches.reprint_ids.append(row["id"])
        if row["site"] == article.site and (row["title"] == article.title or row["body"] == new.body):
            _compare_on_site(new, _Candidate(article_of(row), connection), matches)
    for dropped in connection.execute(_DROPPED, {"ids": list(ids)}).all() if ids else ():
        if dropped.article and dropped.article["site"] == article.site:
            old = _Candidate(article_of(row_from_json(dropped.article)), connection)
            if _is_same_article(new, old):
                matches.dropped_id = dropped.id
    return matches


def text_key(article: Article) -> str:
    """What a dropped article is known by, even once it is erased. It is stored, so it must not change."""
    parts = [article.site or "", without_spaces(article.body)]
    if not _is_distinctive(article.body):
        parts += [article.title or "", *(image.url for image in article.images)]
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()


class _Candidate:
    """An article with its pages, which are loaded and parsed only where the texts leave doubt."""

    def __init__(self, article: Article, connection: Connection, kept: Sequence[Document] | None = None) -> None:
        self.article = article
        self.body = article.body
        self._connection = connection
        self._kept = kept

    @cached_property
    def _pages(self) -> list[Page]:
        kept = self._kept or documents.of_article(self._connection, self.article.id)
        try:
            return [document.parse() for document in kept]
        except InputError:
            return []

    def shows_all_of(self, other: _Candidate) -> bool:
        """Whether each line of the other's body is in this one's body, or elsewhere on its pages."""
        own_lines = {block.text for block in self.article.blocks}
        missing = [block.text for block in other.article.blocks if block.text not in own_lines]
        if not missing:
            return True
        shown = without_spaces("".join(page.source.root.text for page in self._pages))
        return all(without_spaces(line) in shown for line in missing)

    def headline_links_to(self, other: _Candidate) -> bool:
        """Whether the page shows its headline only as a link to the other, as a tag page or a blog's front does."""
        if not self._pages:
            return False
        source = self._pages[0].source
        headline = without_spaces(self.article.title or "")
        targets = set()
        for heading in source.root.select("h1,h2,h3,h4"):
            if without_spaces(heading.text) == headline:
                link = heading.select_one("a") or heading.closest("a")
                url = resolve(link.attr("href") or "", source.base) if link else None
                targets.add(url and url_key(url))
        return targets == {url_key(other.article.url or "")}


def _compare_on_site(new: _Candidate, old: _Candidate, matches: Matches) -> None:
    if _is_teaser_of(new, old):
        matches.full_article_url = old.article.url
    elif old.article.id and _is_teaser_of(old, new):
        matches.teaser_ids.append(old.article.id)
    elif matches.same_id is None and _is_same_article(new, old):
        matches.same_id = old.article.id


def _is_same_article(one: _Candidate, other: _Candidate) -> bool:
    # A daily notice may repeat its headline and all of its words, but not its date.
    if not _may_be_same_time(one.article.published, other.article.published):
        return False
    has_same_headline = one.article.title == other.article.title
    if without_spaces(one.body) == without_spaces(other.body):
        if not _is_distinctive(one.body):
            return has_same_headline and _image_urls(one.article) == _image_urls(other.article)
        return has_same_headline or _shares_canonical_url(one.article, other.article)
    # A template and the network read the same text with a line more or less. Hourly bulletins also share all but a
    # line, but neither page shows the other's.
    if has_same_headline and similarity(one.body, other.body) >= _MIN_REREADING_SIMILARITY:
        return one.shows_all_of(other) and other.shows_all_of(one)
    return False


def _is_teaser_of(teaser: _Candidate, full: _Candidate) -> bool:
    if not teaser.article.title or teaser.article.title != full.article.title:
        return False
    opening = words_of(teaser.body)[:-_TEASER_TAIL_WORDS]
    if opening != words_of(full.body)[: len(opening)]:
        return False
    return teaser.headline_links_to(full) and not full.headline_links_to(teaser)


def _may_be_same_time(one: str | None, other: str | None) -> bool:
    """Each is as exact as its page: a day, a local time, or a time with its offset."""
    if not one or not other:
        return True
    if "T" not in one or "T" not in other:
        return one[:10] == other[:10]
    first = datetime.fromisoformat(one).replace(second=0, microsecond=0)
    second = datetime.fromisoformat(other).replace(second=0, microsecond=0)
    if first.tzinfo and second.tzinfo:
        return first == second
    return first.replace(tzinfo=None) == second.replace(tzinfo=None)


def _shares_canonical_url(one: Article, other: Article) -> bool:
    def keys(article: Article) -> set[str]:
        return {url_key(url) for url in (article.url, article.canonical_url) if url}

    return not keys(one).isdisjoint(keys(other))


def _is_distinctive(body: str) -> bool:
    return len(body.encode(errors="replace")) >= _MIN_DISTINCTIVE_BYTES


def _image_urls(article: Article) -> list[str]:
    return [image.url for image in article.images]

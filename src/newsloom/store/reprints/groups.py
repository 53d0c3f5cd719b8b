"""Keeps the links between copies, and each copy's `near_duplicate_of`.

Two articles that are found to be copies are linked, and a group is all that links connect. A dropped article keeps its
links, so that restoring it gives the group that there was.

On PostgreSQL, a group spans sites that are written side by side. So a writer locks the groups before it changes any
stored article, and it takes its locks in one order: its site, its passages, the groups.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import BigInteger, Connection, Integer, bindparam, cast, delete, func, insert, or_, select, update
from sqlalchemy.types import ARRAY

from newsloom import clock
from newsloom.errors import NotFoundError
from newsloom.records import Article
from newsloom.records.changes import Cause
from newsloom.store import change_log
from newsloom.store.article_rows import article_of
from newsloom.store.database import Database, lock_topic
from newsloom.store.fingerprints import Fingerprints, similar_ids
from newsloom.store.pages import find_row
from newsloom.store.reprints.matching import Text, is_reprint
from newsloom.store.reprints.originals import Copy, original_of
from newsloom.store.schema import articles, reprint_links
from newsloom.urls import parse_user_url, url_key
from newsloom.urls.keys import loose_key

_LINK = reprint_links.c
_START = select(cast(bindparam("start"), Integer).label("id")).cte("connected", recursive=True)
_CONNECTED = _START.union(select(_LINK.other_id).where(_LINK.article_id == _START.c.id))
GROUP_IDS = select(_CONNECTED.c.id)
"""Of the group of the article whose id is the parameter `start`, that one too."""

_COPIES = select(*articles.c[Copy._fields]).where(articles.c.id.in_(GROUP_IDS))
_LINKED = select(_LINK.other_id).where(_LINK.article_id == bindparam("id"))
_TEXTS = select(articles.c.id, *articles.c[Text._fields]).where(articles.c.id.in_(bindparam("ids", expanding=True)))
_POINT = update(articles).where(articles.c.id == bindparam("copy_id"))
_LOCK_PASSAGES = select(func.pg_advisory_xact_lock(func.unnest(bindparam("passages", type_=ARRAY(BigInteger)))))


class Reprints:
    def __init__(self, database: Database) -> None:
        self._database = database

    def group_at(self, url: str) -> list[Article]:
        """As `group_of`, for any URL of a stored article, as a user gives it."""
        url = parse_user_url(url)
        with self._database.reading() as connection:
            page = find_row(connection, url_key(url)) or find_row(connection, loose_key(url))
        if page is None or page.article_id is None:
            raise NotFoundError("{url} is not a stored story", url=url)
        return self.group_of(page.article_id)

    def group_of(self, article_id: int | None) -> list[Article]:
        """The article and its copies: the original, and then the others by their times of publication."""
        with self._database.reading() as connection:
            rows = connection.execute(select(articles).where(articles.c.id.in_(GROUP_IDS)), {"start": article_id})
            group = list(map(article_of, rows.mappings()))
        return sorted(group, key=_place_in_group)


def _place_in_group(article: Article) -> tuple[bool, datetime]:
    time = datetime.fromisoformat(article.published) if article.published else datetime.max
    return article.near_duplicate_of is not None, clock.assuming_utc(time)


def lock_passages(connection: Connection, prints: Fingerprints) -> None:
    """Makes two writers take turns if their articles share a passage, since each would miss the other's."""
    if connection.dialect.name == "postgresql":
        connection.execute(_LOCK_PASSAGES, {"passages": sorted(prints.passages)})


def lock(connection: Connection) -> None:
    lock_topic(connection, "groups of reprints")


def join(connection: Connection, article_id: int, copy_ids: Collection[int]) -> str | None:
    """Links a new article with its copies. Gives its original's URL, unless it is the original."""
    if not copy_ids:
        return None
    lock(connection)
    _link(connection, article_id, copy_ids)
    _point_at_original(connection, article_id, unlogged_id=article_id)
    url: str | None = connection.scalar(select(articles.c.near_duplicate_of).where(articles.c.id == article_id))
    return url


def leave(connection: Connection, article_id: int) -> None:
    """For an article that was just dropped, and may have been the original."""
    _point_at_original(connection, article_id)


def relink(connection: Connection, article_id: int, article: Article, *, is_logged: bool = True) -> None:
    """Finds the copies of a stored article anew. `is_logged` says that its own change is in the log already."""
    linked = set(connection.scalars(_LINKED, {"id": article_id}))
    candidates = (linked | similar_ids(connection, Fingerprints.of(article))) - {article_id}
    rows = connection.execute(_TEXTS, {"ids": list(candidates)}).all() if candidates else []
    text = Text(article.site, article.title, article.body)
    copy_ids = {row.id for row in rows if is_reprint(text, Text(row.site, row.title, row.body))}
    lost_ids = (linked & {row.id for row in rows}) - copy_ids
    _link(connection, article_id, copy_ids - linked)
    for lost_id in lost_ids:
        is_own = (_LINK.article_id == article_id) & (_LINK.other_id == lost_id)
        is_reverse = (_LINK.article_id == lost_id) & (_LINK.other_id == article_id)
        connection.execute(delete(reprint_links).where(or_(is_own, is_reverse)))
    if linked or copy_ids or article.near_duplicate_of:
        for each in (article_id, *lost_ids):
            _point_at_original(connection, each, unlogged_id=article_id if is_logged else None)


def _link(connection: Connection, article_id: int, copy_ids: Iterable[int]) -> None:
    pairs = [pair for copy_id in copy_ids for pair in ((article_id, copy_id), (copy_id, article_id))]
    if pairs:
        connection.execute(insert(reprint_links), [{"article_id": one, "other_id": other} for one, other in pairs])


def _point_at_original(connection: Connection, article_id: int, unlogged_id: int | None = None) -> None:
    copies = [Copy(*row) for row in connection.execute(_COPIES, {"start": article_id})]
    if not copies:
        return
    original = original_of(copies)
    for copy in copies:
        url = None if copy is original else original.url
        if copy.near_duplicate_of != url:
            connection.execute(_POINT, {"copy_id": copy.id, "near_duplicate_of": url})
            if copy.id != unlogged_id:
                change_log.note(connection, copy.id, Cause.REGROUPED)

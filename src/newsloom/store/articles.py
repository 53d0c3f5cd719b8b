"""The articles table: rows from and to articles, and which stored story a new one is."""

from __future__ import annotations

from datetime import datetime, timedelta
from itertools import permutations, zip_longest
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, delete, func, insert, select, union_all, update

from newsloom.records import Article, Block, Evidence, Kind
from newsloom.store.schema import articles, dropped_ids, fingerprints, pages, revisions
from newsloom.store.search import index
from newsloom.text.similarity import BANDS, bands_of, containment, similarity
from newsloom.urls import is_home, url_key

_SAME_ARTICLE = 0.8
_SAME_WIRE_ARTICLE = 0.6
_MAX_CANDIDATES = 8

_PLAIN = (
    *("site", "url", "canonical_url", "title", "source", "section", "language", "next_page", "published", "modified"),
    *("paywalled", "incomplete", "near_duplicate_of", "read_by"),
)
_SEARCHED = ("title", "body", "authors", "source", "site", "language", "published")
# Thousands of routine notices may share a band, so only the latest of each are looked at.
_LATEST = select(fingerprints.c.article_id).order_by(fingerprints.c.article_id.desc()).limit(_MAX_CANDIDATES)
_IN_BANDS = union_all(
    *(select(_LATEST.where(fingerprints.c.band == bindparam(f"band{n}")).subquery()) for n in range(BANDS))
).subquery()
_SHARING_BANDS = (
    select(_IN_BANDS)
    .group_by(_IN_BANDS.c.article_id)
    .order_by(func.count().desc(), _IN_BANDS.c.article_id.desc())
    .limit(_MAX_CANDIDATES)
)
_LAST_IDS = select(*(select(func.max(each)).scalar_subquery() for each in (articles.c.id, dropped_ids.c.id)))
_INSERT = insert(articles).returning(articles.c.id)
_BY_ID = select(articles).where(articles.c.id == bindparam("id"))
_OF_SITE = select(articles.c.id).where(articles.c.site == bindparam("site"))
_LIKELY = union_all(
    select(_SHARING_BANDS.subquery()),
    select(pages.c.article_id).where(pages.c.key == bindparam("canonical")),
    _OF_SITE.where(articles.c.content_hash == bindparam("hash")),
    _OF_SITE.where(
        articles.c.published.between(bindparam("day"), bindparam("next_day")), articles.c.title == bindparam("title")
    ),
)
_CANDIDATES = (
    select(*articles.c["id", "site", "url", "canonical_url", "title", "published", "body", "near_duplicate_of"])
    .where(articles.c.id.in_(_LIKELY))
    .order_by(articles.c.id)
)


def add(connection: Connection, article: Article) -> tuple[int, Article | None]:
    """The story's id, and the story as stored; or None if its site has it already."""
    body, row = article.body, row_of(article)
    bands, canonical = bands_of(body), url_key(article.canonical_url) if article.canonical_url else None
    wanted: dict[str, Any] = {f"band{n}": band for n, band in zip_longest(range(BANDS), bands)}
    wanted |= {"canonical": canonical, "site": article.site, "hash": row["content_hash"]}
    day = article.day
    wanted |= {"title": article.title, "day": day and str(day), "next_day": day and str(day + timedelta(1))}
    for other in connection.execute(_CANDIDATES, wanted).all():
        if other.site == article.site and _is_same_article(article, other):
            return other.id, None
        if (
            other.site != article.site
            and not row["near_duplicate_of"]
            and similarity(body, other.body) >= _SAME_WIRE_ARTICLE
        ):
            row["near_duplicate_of"] = other.near_duplicate_of or other.url
    if connection.dialect.name == "sqlite":
        # It would give a dropped story's id again, behind the cursors of exports.
        row["id"] = 1 + last_id(connection)
    article_id: int = connection.execute(_INSERT, row).scalar_one()
    _fingerprint(connection, article_id, bands)
    index.add(connection, [(article_id, stored := article_of(row))])
    return article_id, stored


def last_id(connection: Connection) -> int:
    """Of all stories so far, dropped ones too."""
    return max(connection.execute(_LAST_IDS).one(), key=lambda each: each or 0) or 0


def rewrite(connection: Connection, article_id: int, article: Article) -> None:
    """Replaces a story with a fuller or better reading."""
    row = {name: value for name, value in row_of(article).items() if name != "near_duplicate_of"}
    old = article_of(_row_at(connection, article_id))
    connection.execute(update(articles).where(articles.c.id == article_id), row)
    is_moved = not old.published and old.fetched_at != article.fetched_at
    if is_moved or any(getattr(old, name) != getattr(article, name) for name in _SEARCHED):
        _forget(connection, article_id, old)
        index.add(connection, [(article_id, article)])
        _fingerprint(connection, article_id, bands_of(article.body))


def remove(connection: Connection, article_id: int) -> str | None:
    """Gives the story's site."""
    _forget(connection, article_id, old := article_of(_row_at(connection, article_id)))
    connection.execute(delete(revisions).where(revisions.c.article_id == article_id))
    connection.execute(delete(articles).where(articles.c.id == article_id))
    connection.execute(insert(dropped_ids), {"id": article_id})
    return old.site


def _forget(connection: Connection, article_id: int, old: Article) -> None:
    index.remove(connection, article_id, old)
    own = (fingerprints.c.article_id == article_id) & fingerprints.c.band.in_(bands_of(old.body))
    connection.execute(delete(fingerprints).where(own))


def keep_as_earlier(connection: Connection, article_id: int) -> None:
    row = _row_at(connection, article_id)
    connection.execute(insert(revisions), {"article_id": article_id, "article": {str(name): row[name] for name in row}})


def earlier(connection: Connection, article_id: int | None) -> list[Article]:
    query = select(revisions.c.article).where(revisions.c.article_id == article_id).order_by(revisions.c.id)
    return [
        article_of(row | {"fetched_at": datetime.fromisoformat(row["fetched_at"])}) for row in connection.scalars(query)
    ]


def index_all(connection: Connection) -> None:
    """Into an empty index. It names its columns, since a migration calls it, after which the table may grow."""
    columns, last = articles.c["id", *_PLAIN, "authors", "blocks", "fetched_at", "evidence"], 0
    query = select(*columns).order_by(articles.c.id).limit(500)
    while rows := connection.execute(query.where(articles.c.id > last)).mappings().all():
        index.add(connection, ((row["id"], article_of(row)) for row in rows))
        last = rows[-1]["id"]


def _row_at(connection: Connection, article_id: int) -> RowMapping:
    return connection.execute(_BY_ID, {"id": article_id}).mappings().one()


def _fingerprint(connection: Connection, article_id: int, bands: list[int]) -> None:
    if bands:
        connection.execute(insert(fingerprints), [{"band": band, "article_id": article_id} for band in bands])


def _is_same_article(article: Article, other: Any) -> bool:
    """Addresses alone never decide, since some sites give every page the same canonical link."""
    own = {url_key(url) for url in (article.url, article.canonical_url) if url and not is_home(url)}
    same_title = article.title == other.title
    # A daily notice may repeat its headline and nearly all its words, but not its date.
    same_day = not (article.published and other.published) or article.published[:10] == other.published[:10]
    if not own.isdisjoint(url_key(url) for url in (other.url, other.canonical_url) if url):
        return (same_title and same_day) or (
            (same_title or same_day) and similarity(article.body, other.body) >= _SAME_ARTICLE
        )
    # After a redesign, the same story may be read with a few lines more or less.
    shares = (containment(one, two) for one, two in permutations([article.body, other.body]))
    return same_title and same_day and max(shares) >= _SAME_ARTICLE


def row_of(article: Article) -> dict[str, Any]:
    return {name: getattr(article, name) for name in (*_PLAIN, "authors", "body", "fetched_at", "content_hash")} | {
        "blocks": [block.to_dict() for block in article.blocks],
        "evidence": {name: evidence.to_dict() for name, evidence in article.evidence.items()},
    }


def article_of(row: Any) -> Article:
    return Article(
        **{name: row.get(name) for name in _PLAIN},
        authors=tuple(row["authors"]),
        blocks=tuple(map(Block.from_dict, row["blocks"])),
        fetched_at=row["fetched_at"],
        kind=Kind.NEWS,
        evidence={name: Evidence.from_dict(evidence) for name, evidence in row["evidence"].items()},
    )

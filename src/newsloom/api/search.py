"""Searches a store."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from newsloom.defaults import DB
from newsloom.store import Store
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query


def search(
    words: str = "",
    db: str | Path = DB,
    *,
    site: str | Iterable[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    author: str | None = None,
    source: str | None = None,
    language: str | None = None,
    originals: bool = False,
    limit: int = 20,
) -> list[Hit]:
    """Searches the stored stories, and gives the best matches first.

    A `Hit` has `id`, `article`, `passages` and `to_dict()`, and a passage has `text` and `matches`. For the words and
    the filters, see docs/search.md.
    """
    query = Query.typed(
        words, site=site, since=since, until=until, author=author, source=source, language=language, originals=originals
    )
    with Store(db) as store:
        return store.finder.page(query, limit).hits


def count(
    words: str = "",
    db: str | Path = DB,
    *,
    site: str | Iterable[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    author: str | None = None,
    source: str | None = None,
    language: str | None = None,
    originals: bool = False,
) -> int:
    """Counts the stored stories that `search` would find with no limit."""
    query = Query.typed(
        words, site=site, since=since, until=until, author=author, source=source, language=language, originals=originals
    )
    with Store(db) as store:
        return store.finder.count(query)

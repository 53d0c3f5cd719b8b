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
    """Finds stored stories by words, "phrases", `bridg*`, `title:word`, `a OR b` and `-word`. The best are first."""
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
    """How many stored stories `search` would find with no limit."""
    query = Query.typed(
        words, site=site, since=since, until=until, author=author, source=source, language=language, originals=originals
    )
    with Store(db) as store:
        return store.finder.count(query)

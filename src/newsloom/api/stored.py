"""Reads a store from a program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Self

from newsloom.defaults import DB
from newsloom.records import Article
from newsloom.records.changes import Change
from newsloom.store import Store
from newsloom.store.search.query import Query


class OpenStore:
    """What `open_store` gives. It only reads, so it may be used while collectors write."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def articles(
        self,
        words: str = "",
        *,
        site: str | Iterable[str] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        author: str | None = None,
        source: str | None = None,
        language: str | None = None,
        originals: bool = False,
    ) -> Iterator[Article]:
        """Yields every story that `search` would find, in the order of storing and in constant memory."""
        query = Query.typed(
            words,
            site=site,
            since=since,
            until=until,
            author=author,
            source=source,
            language=language,
            originals=originals,
        )
        return (hit.article for hit in self._store.finder.stream(query))

    def changes(self, cursor: int | None = None) -> Iterator[Change]:
        """Yields each story that was added, corrected or removed, in order.

        `cursor` is that of the last change that you have seen. See docs/changes.md.
        """
        start = cursor or 0
        return self._store.changes.between(start, self._store.changes.end(start))

    def reprints(self, url: str) -> list[Article]:
        """Gives the stored story at this URL with its copies: first the original, and then the others by time."""
        return self._store.reprints.group_at(url)


def open_store(db: str | Path = DB) -> OpenStore:
    """Opens a store for reading, in a `with` statement. Collectors may write to it meanwhile."""
    return OpenStore(Store(db))

"""Writes several articles in one transaction, which spares SQLite most of its commits and index merges."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from sqlalchemy import Connection

from newsloom.store.database import Database
from newsloom.store.search.sqlite_index import SqliteIndex

Item = TypeVar("Item")
Result = TypeVar("Result")

# Other writers wait meanwhile. All the sites that a worker collects at once get their turn before one would give up.
_MAX_TRANSACTION_SECONDS = 0.1


def write_first(
    database: Database, site: str, items: Sequence[Item], write: Callable[[Connection, Item], Result]
) -> list[Result]:
    """Writes as many of a site's items as fit into one short transaction, and at least one. Gives their results.

    On PostgreSQL that is always one: each article takes its locks in an order that rules out deadlocks, and the locks
    of two articles would not be in that order.
    """
    with database.writing(site) as connection:
        if database.path is None:
            return [write(connection, items[0])]
        results = []
        ends_at = time.monotonic() + _MAX_TRANSACTION_SECONDS
        with SqliteIndex(connection).changing_at_end():
            for item in items:
                results.append(write(connection, item))
                if time.monotonic() > ends_at:
                    break
        return results

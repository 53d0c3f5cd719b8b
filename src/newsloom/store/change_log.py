"""Writes the log of changes. Whatever changes a row of the articles table notes that here, in the same transaction."""

from __future__ import annotations

from enum import StrEnum

from sqlalchemy import Connection, insert

from newsloom import clock
from newsloom.store.schema import changes

_INSERT = insert(changes)


class Cause(StrEnum):
    """Why an article changed. The values are stored, so they must not change."""

    COLLECTED = "collected"
    RESTORED = "restored"
    """By a user."""
    RETURNED = "returned"
    """Its site shows it again."""
    EDITED = "edited"
    """By its site."""
    COMPLETED = "completed"
    """A missing page has come."""
    REREAD = "reread"
    TAKEN_DOWN = "taken down"
    """By its site. It stays in the store, with `removed_at`."""
    DROPPED = "dropped"
    """It has left the store."""


def note(connection: Connection, article_id: int, cause: Cause) -> None:
    connection.execute(_INSERT, {"article_id": article_id, "cause": cause.value, "at": clock.now()})

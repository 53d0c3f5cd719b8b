"""What happened to a stored article."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from newsloom.records import Article


class ChangeKind(StrEnum):
    ADDED = "added"
    CORRECTED = "corrected"
    REMOVED = "removed"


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
    REGROUPED = "regrouped"
    """Only its `near_duplicate_of` has changed."""
    TAKEN_DOWN = "taken down"
    """By its site. It stays in the store, with `removed_at`."""
    DROPPED = "dropped"
    """It has left the store."""

    @property
    def kind(self) -> ChangeKind:
        if self in {Cause.COLLECTED, Cause.RESTORED, Cause.RETURNED}:
            return ChangeKind.ADDED
        if self in {Cause.TAKEN_DOWN, Cause.DROPPED}:
            return ChangeKind.REMOVED
        return ChangeKind.CORRECTED


@dataclass(frozen=True, slots=True)
class Change:
    cursor: int
    """Pass it back to get the changes after this one."""
    cause: Cause
    at: datetime
    article: Article
    """As it is now. Of one that was purged, only the id is left."""

    @property
    def change(self) -> ChangeKind:
        return self.cause.kind

    @property
    def id(self) -> int | None:
        """The article's."""
        return self.article.id

    def to_dict(self) -> dict[str, Any]:
        return {
            "change": self.change.value,
            "id": self.id,
            "cause": self.cause.value,
            "at": self.at.isoformat(timespec="seconds"),
            "cursor": self.cursor,
            "article": self.article.to_dict(),
        }

"""What became of each line of a list."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store.url_records import State, UrlRecord


class Status(StrEnum):
    NEW = "new"
    KNOWN = "known"
    """An earlier run has fetched the article, or the store has it under another URL."""
    NOT_NEWS = "not news"
    GONE = "gone"
    FORBIDDEN = "forbidden"
    FAILED = "failed"
    WAITING = "waiting"
    """Not fetched in this run."""
    REPEATED = "repeated"
    INVALID = "invalid"


_STATUS_OF_STATE = {
    State.STORED: Status.KNOWN,
    State.INCOMPLETE: Status.KNOWN,
    State.DUPLICATE: Status.KNOWN,
    State.DROPPED: Status.NOT_NEWS,
    State.READ: Status.NOT_NEWS,
    State.GONE: Status.GONE,
    State.FORBIDDEN: Status.FORBIDDEN,
    State.FAILED: Status.FAILED,
    State.GIVEN_UP: Status.FAILED,
    State.WAITING: Status.WAITING,
    State.EXCLUDED: Status.WAITING,
    State.SKIPPED: Status.WAITING,
    State.OUT_OF_RANGE: Status.WAITING,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    line: int
    """The line of a file, or the place among the URLs, counted from 1."""
    url: str
    status: Status
    reason: Message | None = None
    article: Article | None = None
    """The article, if this run has fetched it."""
    article_id: int | None = None
    next_attempt: datetime | None = None

    @classmethod
    def of_record(cls, line: int, record: UrlRecord, article: Article | None = None) -> Outcome:
        status = _STATUS_OF_STATE[record.state]
        if status is Status.KNOWN and article:
            status = Status.NEW
        reason = Message(Reason.NOT_AN_ARTICLE) if record.state is State.READ else record.reason
        next_attempt = None if record.state in (State.STORED, State.READ) else record.due_at
        return cls(line, record.url, status, reason, article, record.article_id, next_attempt)

    @property
    def is_loss(self) -> bool:
        """Whether the user has no article for this line."""
        return self.article is None and self.status not in (Status.KNOWN, Status.REPEATED)

    def to_dict(self) -> dict[str, object]:
        """Without the article."""
        return {
            "line": self.line,
            "url": str(self.url),
            "status": self.status.value,
            "reason": self.reason and str(self.reason),
            "article_id": self.article_id,
            "next_attempt": self.next_attempt and self.next_attempt.isoformat(),
        }

"""A saved search that tells someone of each new match."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from newsloom.messages import Message


class Channel(StrEnum):
    """The form of an alert's messages. The values are stored, so they must not change."""

    JSON = "json"
    SLACK = "slack"
    FEISHU = "feishu"
    DINGTALK = "dingtalk"
    MAIL = "mail"


@dataclass(frozen=True)
class Alert:
    id: int
    words: str
    filters: Mapping[str, Any] = field(hash=False)
    """Those of a search that are set, by name."""
    channel: Channel
    receiver: str
    """The mail address, or the webhook's host. The rest of its URL is a secret."""
    created_at: datetime
    sent: int
    last_sent_at: datetime | None
    waiting: int
    problem: Message | None
    """Why the last attempt failed, if it did."""
    key: str = field(repr=False)
    """Random, so that the messages of two stores never share an id."""
    encrypted_webhook: str | None = field(repr=False)
    may_be_private: bool = field(repr=False)
    after_article_id: int = field(repr=False)
    """Articles up to this id were stored before the alert was made."""
    last_change_id: int = field(repr=False)
    """How far the log of changes has been matched."""
    failures: int = field(repr=False)
    paused_until: datetime | None = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "words": self.words,
            "filters": dict(self.filters),
            "channel": self.channel.value,
            "receiver": self.receiver,
            "created_at": self.created_at.isoformat(timespec="seconds"),
            "sent": self.sent,
            "last_sent_at": self.last_sent_at and self.last_sent_at.isoformat(timespec="seconds"),
            "waiting": self.waiting,
            "problem": self.problem and str(self.problem),
        }

"""Column types that turn our own values into what both databases can hold."""

from __future__ import annotations

from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import DateTime, Dialect, Text, TypeDecorator

from newsloom.messages import Message


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, and PostgreSQL answers in its session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Code(TypeDecorator[Any]):
    """A member of an enum, held as plain text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__()
        self.enum = enum
        self._members = {member.value: member for member in enum}

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return value and str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return value and self._members[value]


class StoredMessage(TypeDecorator[Message]):
    """A reason's code and parameters, as JSON: `{"code": "http_status", "parameters": {...}}`."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Message | None, dialect: Dialect) -> str | None:
        return orjson.dumps(value.to_dict(), default=str).decode() if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> Message | None:
        return _parse_message(value) if value else None


@lru_cache(maxsize=256)
def _parse_message(text: str) -> Message:
    """A site's URLs share a few reasons."""
    return Message.from_dict(orjson.loads(text))

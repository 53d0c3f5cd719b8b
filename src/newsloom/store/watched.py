"""The watched start addresses, and when each is due."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import case, delete, func, literal, select, update

from newsloom.store.database import Database
from newsloom.store.schema import watched


@dataclass(frozen=True)
class WatchedUrl:
    key: str
    url: str
    site: str
    due_at: datetime
    delay_seconds: float
    every_seconds: float | None = None
    """None lets each list find its own pace."""
    since: date | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    paused: bool = False
    may_be_private: bool = True
    """False for an address that came through the HTTP API, whose caller may not be the machine's user."""
    last_run_at: datetime | None = None
    last_story_at: datetime | None = None
    failures: int = 0
    """Runs in a row that could not read the start address."""
    problem: str | None = None
    """Why the site yields nothing, in plain words."""

    def to_dict(self) -> dict[str, Any]:
        """Of the headers, only their names."""
        names = ("url", "site", "state", "problem", "delay_seconds", "every_seconds", "since")
        told = {name: getattr(self, name) for name in (*names, "last_run_at", "last_story_at", "due_at")}
        return told | {"headers": list(self.headers)}

    @property
    def state(self) -> str:
        return "paused" if self.paused else "flagged" if self.problem else "ok" if self.last_run_at else "new"


class WatchList:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, site: str | None = None) -> list[WatchedUrl]:
        query = (
            select(watched).where(*([watched.c.site == site] if site else [])).order_by(watched.c.site, watched.c.key)
        )
        with self._database.reading() as connection:
            return [WatchedUrl(**row) for row in connection.execute(query).mappings()]

    def add(self, changes: Sequence[tuple[WatchedUrl, Sequence[str]]]) -> None:
        """An address that is watched already takes only the settings that are named, and is due and unpaused again."""
        with self._database.writing("watched") as connection:
            for entry, given in changes:
                changed = {name: getattr(entry, name) for name in ["url", "due_at", "paused", *given]}
                statement = self._database.upsert(watched).values(vars(entry))
                connection.execute(statement.on_conflict_do_update(index_elements=[watched.c.key], set_=changed))

    def remove(self, keys: Sequence[str]) -> None:
        with self._database.writing("watched") as connection:
            connection.execute(delete(watched).where(watched.c.key.in_(keys)))

    def change(self, keys: Sequence[str], **values: Any) -> None:
        with self._database.writing("watched") as connection:
            connection.execute(update(watched).where(watched.c.key.in_(keys)).values(**values))

    def finish(self, before: WatchedUrl, due_at: datetime, **values: Any) -> None:
        """After a run. If a user made the address due again meanwhile, it stays so."""
        is_untouched = watched.c.due_at == before.due_at
        self.change(
            [before.key],
            due_at=case((is_untouched, literal(due_at, watched.c.due_at.type)), else_=watched.c.due_at),
            **values,
        )

    def due_sites(self, now: datetime) -> list[str]:
        """The longest overdue first."""
        query = select(watched.c.site).where(watched.c.due_at <= now, ~watched.c.paused).group_by(watched.c.site)
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(func.min(watched.c.due_at))))

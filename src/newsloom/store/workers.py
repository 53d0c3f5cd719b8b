"""The workers' signs of life."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select

from newsloom import clock
from newsloom.store.database import Database
from newsloom.store.schema import watched, workers

HEARTBEAT = timedelta(seconds=5)
MAX_SILENCE = 4 * HEARTBEAT
"""A busy worker or a locked database may cost a few heartbeats."""

_KEPT = timedelta(days=1)


@dataclass(frozen=True)
class Collecting:
    workers: int
    """How many are running."""
    last_seen_at: datetime | None
    """When any last was. None if there has never been one."""


class Workers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, name: str, *, has_stopped: bool = False) -> None:
        values = {"seen_at": clock.now(), "has_stopped": has_stopped}
        statement = self._database.upsert(workers).values(name=name, **values)
        with self._database.writing("workers") as connection:
            connection.execute(statement.on_conflict_do_update(index_elements=[workers.c.name], set_=values))
            connection.execute(delete(workers).where(workers.c.seen_at < clock.now() - _KEPT))

    def collecting(self) -> Collecting:
        now = clock.now()
        is_running = workers.c.seen_at.between(now - MAX_SILENCE, now + clock.MAX_SKEW) & ~workers.c.has_stopped
        with self._database.reading() as connection:
            running = connection.execute(select(func.count()).where(is_running)).scalar_one()
            last_seen_at = connection.scalar(select(func.max(workers.c.seen_at)))
            # The workers of earlier releases left only their turns.
            last_seen_at = last_seen_at or connection.scalar(select(func.max(watched.c.last_run_at)))
        return Collecting(running, last_seen_at)

"""How far each WARC file has been read into the store, and which files are queued."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from newsloom.store.database import Database
from newsloom.store.schema import archives


@dataclass(frozen=True)
class Archive:
    fingerprint: str
    path: str
    records: int = 0
    """How many of its pages and damaged records have been dealt with."""
    done: bool = False
    due_at: datetime | None = None
    problem: str | None = None


class Archives:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, fingerprint: str) -> Archive | None:
        with self._database.reading() as connection:
            row = connection.execute(select(archives).where(archives.c.fingerprint == fingerprint)).mappings().first()
        return Archive(**row) if row else None

    def save(self, archive: Archive) -> None:
        statement = self._database.upsert(archives).values(vars(archive))
        with self._database.writing(archive.fingerprint) as connection:
            connection.execute(
                statement.on_conflict_do_update(index_elements=[archives.c.fingerprint], set_=vars(archive))
            )

    def due(self, now: datetime) -> list[str]:
        query = select(archives.c.fingerprint).where(archives.c.due_at <= now, ~archives.c.done)
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(archives.c.due_at, archives.c.path)))

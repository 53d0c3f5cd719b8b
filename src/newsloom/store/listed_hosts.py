"""The hosts of the URLs that users have listed, and when each is due for a worker. The URLs are in the pages table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, case, func, literal, select, update

from newsloom import clock
from newsloom.store.database import Database
from newsloom.store.schema import listed_hosts, pages
from newsloom.store.url_records import State, listed_start


@dataclass(frozen=True)
class ListedHost:
    host: str
    site: str
    delay_seconds: float
    may_be_private: bool
    due_at: datetime | None


class ListedHosts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, host: str) -> ListedHost | None:
        with self._database.reading() as connection:
            row = connection.execute(select(listed_hosts).where(listed_hosts.c.host == host)).mappings().first()
        return ListedHost(**row) if row else None

    def save(self, hosts: Sequence[ListedHost], unless_due_by: datetime | None = None) -> None:
        """A host that is due by `unless_due_by` keeps its time. One that was allowed to be private stays so."""
        if not hosts:
            return
        statement = self._database.upsert(listed_hosts)
        new = statement.excluded
        due_at: ColumnElement[Any] = new.due_at
        if unless_due_by:
            due_at = case((listed_hosts.c.due_at <= unless_due_by, listed_hosts.c.due_at), else_=new.due_at)
        values = {
            "delay_seconds": new.delay_seconds,
            "may_be_private": listed_hosts.c.may_be_private | new.may_be_private,
            "due_at": due_at,
        }
        statement = statement.on_conflict_do_update(index_elements=[listed_hosts.c.host], set_=values)
        with self._database.writing("listed hosts") as connection:
            connection.execute(statement, [vars(each) for each in hosts])

    def due(self, limit: int) -> list[ListedHost]:
        """The longest overdue first."""
        query = select(listed_hosts).where(listed_hosts.c.due_at <= clock.now())
        query = query.order_by(listed_hosts.c.due_at, listed_hosts.c.host).limit(limit)
        with self._database.reading() as connection:
            return [ListedHost(**row) for row in connection.execute(query).mappings()]

    def reschedule(self, host: str, not_before: datetime) -> None:
        """Makes the host due when the first of its URLs is. A list that is being added meanwhile is not missed."""
        is_listed = pages.c.start == listed_start(host)
        has_waiting = select(pages.c.id).where(is_listed, pages.c.state == State.WAITING).exists()
        first_due = select(func.min(pages.c.due_at)).where(is_listed, pages.c.due_at.is_not(None)).scalar_subquery()
        due_at = case(
            (has_waiting | (first_due < not_before), literal(not_before, pages.c.due_at.type)), else_=first_due
        )
        with self._database.writing("listed hosts") as connection:
            connection.execute(update(listed_hosts).where(listed_hosts.c.host == host).values(due_at=due_at))

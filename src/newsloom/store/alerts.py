"""Alerts, and the articles that each has still to tell of."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select, update

from newsloom import clock
from newsloom.errors import NotFoundError
from newsloom.messages import Message
from newsloom.records import Article
from newsloom.records.alerts import Alert
from newsloom.store.article_rows import article_of
from newsloom.store.database import MAX_ID, Database
from newsloom.store.reprints.groups import GROUP_IDS
from newsloom.store.schema import alerts, articles, deliveries, pages

_TOPIC = "alerts"
_DELIVERY = deliveries.c
_IS_WAITING = _DELIVERY.due_at.is_not(None)
_WAITING = select(func.count()).where(_DELIVERY.alert_id == alerts.c.id, _IS_WAITING).scalar_subquery()
_ALL = select(alerts, _WAITING.label("waiting")).order_by(alerts.c.id)
_ANY = select(alerts.c.id).limit(1)


class Delivery(NamedTuple):
    article_id: int
    attempts: int
    article: Article | None
    """None if it was dropped meanwhile."""


class Alerts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Alert]:
        with self._database.reading() as connection:
            return [_alert_of(row) for row in connection.execute(_ALL).mappings()]

    def exist(self) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(_ANY) is not None

    def get(self, alert_id: int) -> Alert:
        row = None
        if 0 < alert_id <= MAX_ID:
            with self._database.reading() as connection:
                row = connection.execute(_ALL.where(alerts.c.id == alert_id)).mappings().first()
        if row is None:
            raise NotFoundError("there is no alert {number}", number=alert_id)
        return _alert_of(row)

    def add(self, **columns: Any) -> Alert:
        row = columns | {"created_at": clock.now(), "failures": 0, "sent": 0}
        with self._database.writing(_TOPIC) as connection:
            alert_id = connection.execute(insert(alerts).returning(alerts.c.id), row).scalar_one()
        return self.get(alert_id)

    def remove(self, alert_id: int) -> None:
        """With what it had still to send."""
        self.get(alert_id)
        with self._database.writing(_TOPIC) as connection:
            connection.execute(delete(deliveries).where(_DELIVERY.alert_id == alert_id))
            connection.execute(delete(alerts).where(alerts.c.id == alert_id))

    def change(self, alert_id: int, **columns: Any) -> None:
        with self._database.writing(_TOPIC) as connection:
            connection.execute(update(alerts).where(alerts.c.id == alert_id).values(columns))

    def queue(self, matches: Sequence[tuple[Alert, int]], alert_ids: Collection[int], last_change_id: int) -> None:
        """Queues each alert's article, unless it was before, and moves these alerts on in the log, all or nothing."""
        queue_new = self._database.upsert(deliveries).on_conflict_do_nothing()
        now = clock.now()
        with self._database.writing(_TOPIC) as connection:
            is_behind = alerts.c.id.in_(alert_ids) & (alerts.c.last_change_id < last_change_id)
            moved = update(alerts).where(is_behind).values(last_change_id=last_change_id).returning(alerts.c.id)
            moved_ids = set(connection.scalars(moved))
            for alert, article_id in matches:
                if alert.id not in moved_ids:
                    continue
                # An original that is found after its copy is no news to whoever wants no reprints.
                if alert.filters.get("originals"):
                    told = select(deliveries).where(_DELIVERY.alert_id == alert.id, _DELIVERY.article_id.in_(GROUP_IDS))
                    if connection.execute(told.limit(1), {"start": article_id}).first():
                        continue
                row = {"alert_id": alert.id, "article_id": article_id, "attempts": 0, "due_at": now}
                connection.execute(queue_new, row)

    def listed_day(self, article_id: int | None) -> date | None:
        """The day that a feed, a sitemap or its URL gave the article."""
        with self._database.reading() as connection:
            day: date | None = connection.scalar(select(func.min(pages.c.day)).where(pages.c.article_id == article_id))
        return day

    def waiting(self, alert_id: int, limit: int) -> list[Delivery]:
        """Those that are due. Any that have failed come last, so that none holds up the others."""
        is_own = (_DELIVERY.alert_id == alert_id) & (_DELIVERY.due_at <= clock.now())
        first = select(*_DELIVERY["article_id", "attempts"]).where(is_own)
        first = first.order_by(_DELIVERY.attempts, _DELIVERY.article_id).limit(limit)
        with self._database.reading() as connection:
            rows = connection.execute(first).all()
            stored = connection.execute(select(articles).where(articles.c.id.in_([row.article_id for row in rows])))
            by_id = {row["id"]: article_of(row) for row in stored.mappings()}
        return [Delivery(row.article_id, row.attempts, by_id.get(row.article_id)) for row in rows]

    def finish(self, alert_id: int, article_id: int, *, was_sent: bool) -> None:
        with self._database.writing(_TOPIC) as connection:
            connection.execute(_delivery_update(alert_id, article_id).values(due_at=None))
            if was_sent:
                counts = {"sent": alerts.c.sent + 1, "last_sent_at": clock.now(), "failures": 0}
                connection.execute(
                    update(alerts).where(alerts.c.id == alert_id).values(**counts, problem=None, paused_until=None)
                )

    def fail(self, alert_id: int, article_id: int, problem: Message, due_at: datetime, paused_until: datetime) -> None:
        with self._database.writing(_TOPIC) as connection:
            again = {"attempts": _DELIVERY.attempts + 1, "due_at": due_at}
            connection.execute(_delivery_update(alert_id, article_id).values(again))
            failing = {"failures": alerts.c.failures + 1, "problem": problem, "paused_until": paused_until}
            connection.execute(update(alerts).where(alerts.c.id == alert_id).values(failing))


def _delivery_update(alert_id: int, article_id: int) -> Any:
    return update(deliveries).where(_DELIVERY.alert_id == alert_id, _DELIVERY.article_id == article_id)


def _alert_of(row: Any) -> Alert:
    return Alert(**{each.name: row[each.name] for each in fields(Alert)})

"""Makes, lists, tests and removes a store's alerts."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from datetime import date
from pathlib import Path
from typing import Any

from newsloom.api.blocking import results_of
from newsloom.defaults import DB
from newsloom.maintenance.alerts import making
from newsloom.maintenance.alerts.background import deliver_waiting
from newsloom.records.alerts import Alert
from newsloom.store import Store


def add_alert(
    words: str = "",
    db: str | Path = DB,
    *,
    webhook: str | None = None,
    mail: str | None = None,
    format: str | None = None,
    secret: str | None = None,
    site: str | Iterable[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    author: str | None = None,
    source: str | None = None,
    language: str | None = None,
    originals: bool = False,
) -> Alert:
    """Saves a search, which sends each new match to a webhook or a mail address.

    `format` is json, slack, feishu or dingtalk, and by default follows the webhook's host. `secret` signs the messages.
    See docs/alerts.md.
    """
    filters = {"site": site, "since": since, "until": until, "author": author, "source": source, "language": language}
    with Store(db, create=True) as store:
        return making.add_alert(
            store,
            words,
            webhook=webhook,
            mail=mail,
            format=format,
            secret=secret,
            may_be_private=True,
            originals=originals,
            **filters,
        )


def list_alerts(db: str | Path = DB) -> list[Alert]:
    """Gives the alerts, each with how much it has sent, how much waits, and why."""
    with Store(db) as store:
        return store.alerts.all()


def remove_alert(alert_id: int, db: str | Path = DB) -> None:
    """Removes an alert, with the messages that it has not sent yet."""
    with Store(db) as store:
        store.alerts.remove(alert_id)


def send_test_alert(alert_id: int, db: str | Path = DB) -> None:
    """Sends a made-up story at once, and raises `FetchError` if the receiver does not take it."""
    with Store(db) as store:
        _wait_for(making.send_test(store.alerts.get(alert_id)))


def deliver_alerts(db: str | Path = DB) -> None:
    """Sends the messages that are waiting, as `collect` and the worker do by themselves."""
    with Store(db) as store:
        _wait_for(deliver_waiting(store))


def _wait_for(work: Coroutine[Any, Any, None]) -> None:
    async def job(_: Callable[[None], Awaitable[None]]) -> None:
        await work

    list(results_of(job))

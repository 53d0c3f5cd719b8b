"""The versions of each site's template, the events that tell of them, and the pages that await a new one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

import orjson
from sqlalchemy import Connection, delete, func, insert, select, update

from newsloom.errors import TemplateError
from newsloom.messages import Message
from newsloom.store.database import Database
from newsloom.store.schema import events, misfits, templates
from newsloom.store.url_records import Document
from newsloom.templates.schema import Template


class EventKind(StrEnum):
    LEARNED = "learned"
    NOT_LEARNED = "not learned"
    CHECKED = "checked"
    NOT_CHECKED = "not checked"
    IMPORTED = "imported"
    CORRECTED = "corrected"
    WITHDRAWN = "withdrawn"
    """A version without a part that lost its trial."""
    EXTENDED = "extended"
    """A version that leaves out further notices."""
    REREAD = "reread"
    """The articles that a withdrawal or an extension touches have been read again."""
    ROLLED_BACK = "rolled back"
    PINNED = "pinned"
    UNPINNED = "unpinned"


_KEEPING_MISFITS = {EventKind.CHECKED, EventKind.NOT_CHECKED, EventKind.WITHDRAWN, EventKind.EXTENDED, EventKind.REREAD}
_CHANGE_NAMES = {
    EventKind.LEARNED: Message("learned"),
    EventKind.NOT_LEARNED: Message("not learned"),
    EventKind.CHECKED: Message("checked"),
    EventKind.NOT_CHECKED: Message("not checked"),
    EventKind.IMPORTED: Message("imported"),
    EventKind.CORRECTED: Message("corrected"),
    EventKind.WITHDRAWN: Message("cut back"),
    EventKind.EXTENDED: Message("extended"),
    EventKind.REREAD: Message("applied"),
    EventKind.ROLLED_BACK: Message("rolled back"),
    EventKind.PINNED: Message("pinned"),
    EventKind.UNPINNED: Message("unpinned"),
}


@dataclass(frozen=True)
class Event:
    site: str
    at: datetime
    change: EventKind
    version: int | None
    reason: Message

    @property
    def message(self) -> Message:
        """The whole event as a sentence."""
        change = _CHANGE_NAMES[self.change]
        if self.version is None:
            return Message("template {change}: {reason}", change=change, reason=self.reason)
        return Message("template {version} {change}: {reason}", version=self.version, change=change, reason=self.reason)

    def __str__(self) -> str:
        return str(self.message)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"reason": str(self.reason)}


@dataclass(frozen=True)
class Version:
    site: str
    version: int
    created_at: datetime
    template: Template
    live: bool
    pinned: bool

    def to_dict(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in ("site", "version", "live", "pinned", "created_at")}
        return data | {"layouts": len(self.template.layouts)}


class Templates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, site: str | None = None, *, live: bool = False) -> list[Version]:
        query = select(templates).order_by(templates.c.site, templates.c.version)
        if site:
            query = query.where(templates.c.site == site)
        if live:
            query = query.where(templates.c.live)
        with self._database.reading() as connection:
            return list(map(_version_of, connection.execute(query)))

    def live(self, site: str) -> Version | None:
        return next(iter(self.versions(site, live=True)), None)

    def live_template(self, site: str) -> Template | None:
        live = self.live(site)
        return live.template if live else None

    def find(self, site: str, version: int | None = None) -> Version:
        """This version, or else the live one."""
        for each in self.versions(site):
            if each.version == version or (version is None and each.live):
                return each
        if version is None:
            raise TemplateError("{site} has no template; 'templates list' shows all", site=site)
        raise TemplateError("{site} has no template {version}; 'templates list' shows all", site=site, version=version)

    def add(
        self, site: str, template: Template, at: datetime, change: EventKind, reason: Message, *, pin: bool = False
    ) -> Event:
        """Makes the template the site's live one, as a new version. If the site's template was pinned, it stays so."""
        with self._database.writing(site) as connection:
            last_version = connection.scalar(select(func.max(templates.c.version)).where(templates.c.site == site))
            version = (last_version or 0) + 1
            row = {"site": site, "version": version, "created_at": at, "template": template.to_json()}
            connection.execute(insert(templates), row | {"live": False, "pinned": False})
            return _make_live(connection, Event(site, at, change, version, reason), pin or None)

    def make_live(self, event: Event, *, pin: bool | None = None) -> Event:
        """Makes the event's version the live one; with none, the site has no template. Without `pin`, a pin stays."""
        with self._database.writing(event.site) as connection:
            return _make_live(connection, event, pin)

    def save_trial(self, site: str, template: Template) -> None:
        """Stores a version's new tallies. They are a measurement of it, and so make no new version."""
        is_it = (templates.c.site == site) & (templates.c.version == template.version)
        with self._database.writing(site) as connection:
            connection.execute(update(templates).where(is_it).values(template=template.to_json()))

    def note(self, event: Event) -> Event:
        with self._database.writing(event.site) as connection:
            return _note(connection, event)

    def events(self, site: str) -> list[Event]:
        with self._database.reading() as connection:
            rows = connection.execute(select(events).where(events.c.site == site).order_by(events.c.id))
            return [Event(site, row.at, EventKind(row.change), row.version, row.reason) for row in rows]

    def add_misfit(self, site: str, document: Document) -> int:
        """Gives the number of the site's misfits."""
        with self._database.writing(site) as connection:
            connection.execute(delete(misfits).where(misfits.c.site == site, misfits.c.url == document.url))
            connection.execute(insert(misfits), {"site": site, **document.to_row()})
            return connection.execute(select(func.count()).where(misfits.c.site == site)).scalar_one()

    def misfits(self, site: str, limit: int) -> list[Document]:
        """The latest first."""
        query = select(misfits).where(misfits.c.site == site).order_by(misfits.c.fetched_at.desc()).limit(limit)
        with self._database.reading() as connection:
            return list(map(Document.from_row, connection.execute(query)))


def _make_live(connection: Connection, event: Event, pin: bool | None) -> Event:
    is_of_site = templates.c.site == event.site
    if pin is None:
        pin = connection.scalar(select(templates.c.version).where(is_of_site, templates.c.pinned)) is not None
    is_it = templates.c.version == (event.version or 0)
    connection.execute(update(templates).where(is_of_site).values(live=is_it, pinned=is_it & pin))
    return _note(connection, event)


def _note(connection: Connection, event: Event) -> Event:
    """The misfits so far have had their turn with a user's change, and with any attempt to learn."""
    if event.change not in _KEEPING_MISFITS:
        connection.execute(delete(misfits).where(misfits.c.site == event.site))
    connection.execute(insert(events), vars(event))
    return event


def _version_of(row: Any) -> Version:
    template = replace(Template.from_dict(orjson.loads(row.template)), version=row.version)
    return Version(row.site, row.version, row.created_at, template, row.live, row.pinned)

"""The sites table: what is known of a site as a whole."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Executable, select, update

from newsloom.messages import Message
from newsloom.store.database import Database
from newsloom.store.schema import sites


@dataclass(frozen=True)
class SiteRecord:
    site: str
    rendered: bool = False
    """Whether rendering has paid on this site."""
    article_count: int = 0
    last_read_at: datetime | None = None
    """When the site last gave an article, new or not."""
    closed_until: datetime | None = None
    """The end of a pause that the site asked for, which binds every run on every machine."""
    why_closed: Message | None = None


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, site: str) -> SiteRecord:
        columns = (column.label(column.key) for column in sites.c)
        with self._database.reading() as connection:
            row = connection.execute(select(*columns).where(sites.c.site == site)).mappings().first()
        return SiteRecord(**row) if row else SiteRecord(site)

    def change(self, site: str, **values: Any) -> None:
        statement = self._database.upsert(sites).values({"site": site, "rendered": False} | values)
        with self._database.writing(site) as connection:
            connection.execute(statement.on_conflict_do_update(index_elements=[sites.c.site], set_=values))

    def note_article(self, connection: Connection, site: str, read_at: datetime | None, *, is_new: bool) -> None:
        row = {"site": site, "rendered": False, "article_count": int(is_new), "last_read_at": read_at}
        connection.execute(self._note_article, row)

    @cached_property
    def _note_article(self) -> Executable:
        statement = self._database.upsert(sites)
        values = {
            "article_count": sites.c.article_count + statement.excluded.article_count,
            "last_read_at": statement.excluded.last_read_at,
        }
        return statement.on_conflict_do_update(index_elements=[sites.c.site], set_=values)


def change_count(connection: Connection, site: str, change: int) -> None:
    connection.execute(update(sites).where(sites.c.site == site).values(article_count=sites.c.article_count + change))

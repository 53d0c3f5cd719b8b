"""The pages table: what became of every address, and which addresses are due."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Select, bindparam, delete, func, insert, select, update

from newsloom.store.database import Database
from newsloom.store.schema import documents, pages
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord

ENTRY_FIELDS = [field.name for field in fields(UrlRecord)]
HELD = [State.STORED.value, State.INCOMPLETE.value]
PAGE = select(pages.c.id, pages.c.state, pages.c.article_id).where(pages.c.key == bindparam("key"))

_ENTRIES = select(*(pages.c[name] for name in ENTRY_FIELDS))
_BY_KEYS = _ENTRIES.where(pages.c.key.in_(bindparam("keys", expanding=True)))
_FORGET_DOCUMENTS = delete(documents).where(documents.c.page_id == bindparam("page"))
_PACE = ("due_at", "quiet_since", "checked_at", "etag", "last_modified")
_KEYS_AT_ONCE = 500


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, site: str | None = None, state: State | None = None) -> Iterator[UrlRecord]:
        wanted = [pages.c[name] == value for name, value in (("site", site), ("state", state)) if value]
        with self._database.reading() as connection:
            query = _ENTRIES.where(*wanted).order_by(pages.c.id).execution_options(yield_per=1000)
            yield from map(entry_of, connection.execute(query).mappings())

    def find(self, keys: Sequence[str]) -> dict[str, UrlRecord]:
        batches = (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
        return {entry.key: entry for batch in batches for entry in self._select(_BY_KEYS, {"keys": batch})}

    def recent(
        self, site: str | None, most: int, state: State | None = None, before: str | None = None
    ) -> list[UrlRecord]:
        """The last that were met first. `before` is the key of one to go on from."""
        wanted = [pages.c[name] == value for name, value in (("site", site), ("state", state)) if value]
        if before:
            wanted.append(pages.c.id < select(pages.c.id).where(pages.c.key == before).scalar_subquery())
        return self._select(_ENTRIES.where(*wanted).order_by(pages.c.id.desc()).limit(most))

    def latest(self, site: str, states: Sequence[State], most: int) -> list[UrlRecord]:
        """For each state, the links to stories that were met last."""
        query = (
            _ENTRIES.where(pages.c.site == site, pages.c.role == UrlKind.ARTICLE)
            .order_by(pages.c.id.desc())
            .limit(most)
        )
        return [entry for state in states for entry in self._select(query.where(pages.c.state == state))]

    def in_states(self, site: str, start: str, states: Sequence[State], most: int | None = None) -> list[UrlRecord]:
        """With `most`, the newest."""
        query = _ENTRIES.where(pages.c.site == site, pages.c.state.in_(states), pages.c.start == start)
        order = [pages.c.day.desc().nulls_first()] if most else []
        return self._select(query.order_by(*order, pages.c.id).limit(most))

    def due_by(self, start: str, moment: datetime, lists_by: datetime | None = None) -> list[UrlRecord]:
        """Lists, feeds and sitemaps may be given a later moment than stories."""
        query = _ENTRIES.where(pages.c.start == start, pages.c.due_at <= (lists_by or moment))
        return self._select(
            query.where((pages.c.due_at <= moment) | (pages.c.role != UrlKind.ARTICLE)).order_by(pages.c.id)
        )

    def first_due(self, start: str, after: datetime) -> datetime | None:
        query = select(func.min(pages.c.due_at)).where(pages.c.start == start, pages.c.due_at > after)
        with self._database.reading() as connection:
            first: datetime | None = connection.scalar(query)
        return first

    def documents(self, key: str) -> list[Document]:
        """The HTML that was kept of a story or a dropped page."""
        return self._documents(pages.c.key == key)

    def article_documents(self, key: str) -> list[Document]:
        """The same, of the story that this address holds or is a variant of."""
        held = select(pages.c.article_id).where(pages.c.key == key).scalar_subquery()
        return self._documents((pages.c.article_id == held) & pages.c.state.in_(HELD))

    def with_documents(self, keys: Sequence[str]) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(select(pages.c.key).join(documents).where(pages.c.key.in_(keys))))

    def article_id_at(self, key: str) -> int | None:
        with self._database.reading() as connection:
            page = connection.execute(PAGE, {"key": key}).first()
        return page.article_id if page else None

    def record(self, entries: Sequence[UrlRecord], kept: Sequence[Document] = ()) -> None:
        """Writes one site's entries in one transaction. `kept` is the HTML of the first."""
        if entries:
            with self._database.writing(entries[0].site) as connection:
                self.write(connection, entries)
                if kept and (page := connection.execute(PAGE, {"key": entries[0].key}).one()).article_id is None:
                    keep(connection, page.id, kept)

    def reschedule(self, entries: Sequence[UrlRecord]) -> None:
        """Writes only when the entries were looked at and are due, so it may be used for stored stories too."""
        if entries:
            rows = [{"page": entry.key} | {name: getattr(entry, name) for name in _PACE} for entry in entries]
            with self._database.writing(entries[0].site) as connection:
                connection.execute(update(pages).where(pages.c.key == bindparam("page")), rows)

    def write(self, connection: Connection, entries: Sequence[UrlRecord], article_id: int | None = None) -> None:
        rows = [{name: getattr(entry, name) for name in ENTRY_FIELDS} | {"article_id": article_id} for entry in entries]
        connection.execute(self._upsert, rows)

    @cached_property
    def _upsert(self) -> Executable:
        statement = self._database.upsert(pages)
        return statement.on_conflict_do_update(
            index_elements=[pages.c.key],
            set_={name: statement.excluded[name] for name in [*ENTRY_FIELDS[1:], "article_id"]},
            # Whatever another run or address says of it: an address that holds a story goes on holding it.
            where=pages.c.article_id.is_(None)
            | (statement.excluded.state == HELD[0])
            | (statement.excluded.state == HELD[1]),
        )

    def _documents(self, wanted: ColumnElement[bool]) -> list[Document]:
        query = select(documents).join(pages).where(wanted).order_by(documents.c.page_id, documents.c.position)
        with self._database.reading() as connection:
            return list(map(Document.from_row, connection.execute(query)))

    def _select(self, query: Select[Any], values: dict[str, Any] | None = None) -> list[UrlRecord]:
        with self._database.reading() as connection:
            return list(map(entry_of, connection.execute(query, values).mappings()))


def keep(connection: Connection, page_id: int, kept: Sequence[Document]) -> None:
    connection.execute(_FORGET_DOCUMENTS, {"page": page_id})
    rows = [{"page_id": page_id, "position": position, **each.to_row()} for position, each in enumerate(kept)]
    connection.execute(insert(documents), rows)


def entry_of(row: Any) -> UrlRecord:
    return UrlRecord(
        **{**row, "role": UrlKind(row["role"]), "named_by": NamedBy(row["named_by"]), "state": State(row["state"])}
    )

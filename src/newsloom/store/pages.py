"""The pages table: what became of every URL, and which URLs are due."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import date, datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Row, Select, bindparam, func, or_, select, update

from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records.period import Period
from newsloom.store import documents
from newsloom.store.database import Database, key_batches
from newsloom.store.schema import pages
from newsloom.store.url_records import (
    HOLDS_ARTICLE,
    MISSING_STATES,
    Document,
    NamedBy,
    State,
    UrlKind,
    UrlRecord,
)

FIELDS = [field.name for field in fields(UrlRecord)]
COLUMNS = [pages.c[name] for name in FIELDS]

_RECORDS = select(*COLUMNS)
_BY_KEYS = _RECORDS.where(pages.c.key.in_(bindparam("keys", expanding=True)))
_ROW = select(*pages.c["id", "state", "article_id", "dropped_id"]).where(pages.c.key == bindparam("key"))
_SCHEDULE_FIELDS = ("due_at", "checked_at", "quiet_since", "failing_since", "reason", "etag", "last_modified", "digest")
# What is known of a URL that has never been fetched, beside its day.
_DISCOVERY_FIELDS = (
    "key",
    "url",
    "site",
    "start",
    "kind",
    "named_by",
    "depth",
    "page_number",
    "day_is_exact",
    "state",
    "attempts",
    "feed_time",
)


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, site: str | None = None, state: State | None = None) -> Iterator[UrlRecord]:
        """In the order in which they were met, and in constant memory."""
        query = _RECORDS.where(*_filters(site, state)).order_by(pages.c.id).execution_options(yield_per=1000)
        with self._database.reading() as connection:
            yield from map(record_of, connection.execute(query))

    def get(self, key: str) -> UrlRecord | None:
        return self.find([key]).get(key)

    def find(self, keys: Sequence[str]) -> dict[str, UrlRecord]:
        return {record.key: record for batch in key_batches(keys) for record in self._select(_BY_KEYS, keys=batch)}

    def recent(self, site: str | None, limit: int, state: State | None = None, before: str = "") -> list[UrlRecord]:
        """The last that were met first. `before` is the key of one to go on from."""
        query = _RECORDS.where(*_filters(site, state))
        if before:
            query = query.where(pages.c.id < select(pages.c.id).where(pages.c.key == before).scalar_subquery())
        return self._select(query.order_by(pages.c.id.desc()).limit(limit))

    def latest_articles(self, site: str, states: Sequence[State], limit: int) -> list[UrlRecord]:
        """For each state, the article URLs that were met last."""
        query = _RECORDS.where(pages.c.site == site, pages.c.kind == UrlKind.ARTICLE)
        query = query.order_by(pages.c.id.desc()).limit(limit)
        return [record for state in states for record in self._select(query.where(pages.c.state == state))]

    def with_digest(self, site: str, digest: str, limit: int) -> list[UrlRecord]:
        query = _RECORDS.where(pages.c.digest == digest, pages.c.site == site)
        return self._select(query.order_by(pages.c.id).limit(limit))

    def start_url(self, start: str) -> UrlRecord | None:
        """The record of the page at which a start URL arrived."""
        query = _RECORDS.where(pages.c.start == start, pages.c.state == State.READ, pages.c.named_by == NamedBy.USER)
        return next(iter(self._select(query.order_by(pages.c.checked_at.desc()).limit(1))), None)

    def in_states(self, start: str, states: Sequence[State], kinds: Sequence[UrlKind] = (*UrlKind,)) -> list[UrlRecord]:
        query = _RECORDS.where(pages.c.start == start, pages.c.state.in_(states), pages.c.kind.in_(kinds))
        return self._select(query.order_by(pages.c.id))

    def unfinished_lists(self, site: str) -> list[UrlRecord]:
        """The pages at which lists were left, and the lists, feeds and sitemaps that could not be read."""
        states = (State.SKIPPED, State.WAITING, State.FAILED, State.GIVEN_UP)
        query = _RECORDS.where(pages.c.site == site, pages.c.kind != UrlKind.ARTICLE, pages.c.named_by != NamedBy.GUESS)
        query = query.order_by(pages.c.depth, pages.c.id)
        read = self._select(query.where(pages.c.state == State.READ, pages.c.reason.is_not(None)))
        in_part = [each for each in read if any(map(each.has_reason, (Reason.LIST_NOT_LOADED, Reason.LIST_CUT_OFF)))]
        return in_part + self._select(query.where(pages.c.state.in_(states)))

    def waiting_articles(self, start: str, limit: int) -> tuple[list[UrlRecord], int]:
        """The newest of the articles that wait, and how many wait in all."""
        waits = (pages.c.start == start) & (pages.c.state == State.WAITING) & (pages.c.kind == UrlKind.ARTICLE)
        # An undated one may be today's or the oldest of an archive, so each half has its share.
        dated = _RECORDS.where(waits, pages.c.day.is_not(None)).order_by(pages.c.day.desc())
        undated = _RECORDS.where(waits, pages.c.day.is_(None)).order_by(pages.c.id)
        records = [*self._select(dated.limit(limit)), *self._select(undated.limit(limit))]
        if len(records) < limit:
            return records, len(records)
        with self._database.reading() as connection:
            return records, connection.execute(select(func.count()).where(waits)).scalar_one()

    def due_by(self, start: str, moment: datetime, lists_by: datetime | None = None) -> list[UrlRecord]:
        """Lists, feeds and sitemaps may be given a later moment than articles."""
        query = _RECORDS.where(pages.c.start == start, pages.c.due_at <= (lists_by or moment))
        query = query.where((pages.c.due_at <= moment) | (pages.c.kind != UrlKind.ARTICLE))
        return self._select(query.order_by(pages.c.due_at, pages.c.id))

    def first_due(self, start: str, after: datetime) -> datetime | None:
        query = select(func.min(pages.c.due_at)).where(pages.c.start == start, pages.c.due_at > after)
        with self._database.reading() as connection:
            first: datetime | None = connection.scalar(query)
        return first

    def documents(self, key: str) -> list[Document]:
        """The HTML that was kept of this URL."""
        with self._database.reading() as connection:
            return documents.of_url(connection, key)

    def article_documents(self, key: str) -> list[Document]:
        """The HTML of the stored article that this URL holds or is a variant of."""
        with self._database.reading() as connection:
            page = find_row(connection, key)
            return documents.of_article(connection, page.article_id if page else None)

    def documents_by_id(self, article_id: int | None) -> list[Document]:
        """The HTML of a stored or dropped article."""
        with self._database.reading() as connection:
            return documents.of_article(connection, article_id)

    def record(self, records: Sequence[UrlRecord], kept: Sequence[Document] = ()) -> None:
        """Writes one site's records in one transaction. `kept` is the HTML of the first."""
        if not records:
            return
        with self._database.writing(records[0].site) as connection:
            self.write(connection, records)
            page = find_row(connection, records[0].key) if kept else None
            if page and page.article_id is None and page.dropped_id is None:
                documents.save(connection, page.id, kept)

    def add_unfetched(self, records: Sequence[UrlRecord]) -> None:
        """Writes one site's URLs that are new, several times as fast as `record`."""
        if not records:
            return
        values_of = attrgetter(*_DISCOVERY_FIELDS)
        rows = [(*values_of(each), each.day and each.day.isoformat()) for each in records if each.reason is None]
        with self._database.writing(records[0].site) as connection:
            if rows:
                self._database.insert_new(connection, [pages.c[name] for name in (*_DISCOVERY_FIELDS, "day")], rows)
            if with_reasons := [record for record in records if record.reason]:
                self.write(connection, with_reasons)

    def reschedule(self, records: Sequence[UrlRecord]) -> None:
        """Writes only how a visit went and when the next is due, so it may be used for stored articles too."""
        if not records:
            return
        rows = [{"page": record.key} | {name: getattr(record, name) for name in _SCHEDULE_FIELDS} for record in records]
        statement = update(pages).where(pages.c.key == bindparam("page"), pages.c.dropped_id.is_(None))
        with self._database.writing(records[0].site) as connection:
            connection.execute(statement, rows)

    def reopen_period(self, site: str, start: str, period: Period) -> None:
        """Lets the articles wait again that an earlier run left out for their day, and that this period has."""
        is_left_out = (
            (pages.c.start == start) & (pages.c.state == State.OUT_OF_RANGE) & (pages.c.kind == UrlKind.ARTICLE)
        )
        # Until a page is fetched, its day may be off by one, or be only the day of a later change.
        is_unfetched = pages.c.checked_at.is_(None)
        may_be_older = is_unfetched & ~pages.c.day_is_exact
        first = period.since or date.min + timedelta(1)
        last = period.until or date.max - timedelta(1)
        statement = update(pages).where(
            is_left_out,
            pages.c.day >= first - timedelta(1),
            (pages.c.day >= first) | is_unfetched,
            (pages.c.day <= last) | (is_unfetched & (pages.c.day <= last + timedelta(1))) | may_be_older,
        )
        with self._database.writing(site) as connection:
            connection.execute(statement.values(state=State.WAITING))

    def reopen_excluded(self, site: str, start: str, reason: Message) -> None:
        """Lets the URLs wait again that other patterns left out than those which this reason names."""
        is_excluded = (pages.c.start == start) & (pages.c.state == State.EXCLUDED)
        # Each run reopens before it leaves any out, so one record's reason is that of all.
        if any(record.reason != reason for record in self._select(_RECORDS.where(is_excluded).limit(1))):
            with self._database.writing(site) as connection:
                connection.execute(update(pages).where(is_excluded).values(state=State.WAITING, reason=None))

    def ask_again(
        self, site: str, now: datetime, keys: Sequence[str] | None = None, *, all_lists: bool = False
    ) -> list[UrlRecord]:
        """Makes these URLs due as if they had never failed. Without keys, all that the site lacks.

        `all_lists` adds the lists that seemed only to repeat others, of which a site may have thousands.
        """
        chosen = _is_lacking(all_lists=all_lists) if keys is None else pages.c.key.in_(keys)
        statement = update(pages).where(pages.c.site == site, pages.c.dropped_id.is_(None), chosen)
        fresh = {"due_at": now, "attempts": 0, "failing_since": None, "etag": None, "last_modified": None}
        with self._database.writing(site) as connection:
            given_up = statement.where(pages.c.state == State.GIVEN_UP)
            connection.execute(given_up.values(state=State.FAILED, reason=Message(Reason.RETRY_ASKED)))
            skipped = statement.where(pages.c.state == State.SKIPPED)
            connection.execute(skipped.values(reason=Message(Reason.RETRY_ASKED)))
            return list(map(record_of, connection.execute(statement.values(fresh).returning(*COLUMNS))))

    def rewind(self, site: str, start: str, now: datetime) -> None:
        """Undoes the times that were written while a clock was ahead, and what was given up by that clock."""
        is_ahead = update(pages).where(pages.c.start == start, pages.c.checked_at > now)
        with self._database.writing(site) as connection:
            connection.execute(is_ahead.where(pages.c.state == State.GIVEN_UP).values(state=State.FAILED, due_at=now))
            connection.execute(is_ahead.where(pages.c.due_at.is_not(None)).values(due_at=now))
            for column in (pages.c.quiet_since, pages.c.failing_since, pages.c.checked_at):
                connection.execute(update(pages).where(pages.c.start == start, column > now).values({column: now}))

    def write(self, connection: Connection, records: Sequence[UrlRecord], dropped_id: int | None = None) -> None:
        rows = [{name: getattr(record, name) for name in FIELDS} | {"dropped_id": dropped_id} for record in records]
        connection.execute(self._upsert, rows)

    @cached_property
    def _upsert(self) -> Executable:
        statement = self._database.upsert(pages)
        new = statement.excluded
        # Whatever another run says of a URL, one that holds an article goes on holding it, and a drop stands.
        held_before = or_(*(pages.c.state == state for state in HOLDS_ARTICLE))
        holds_now = or_(*(new.state == state for state in HOLDS_ARTICLE))
        return statement.on_conflict_do_update(
            index_elements=[pages.c.key],
            set_={name: new[name] for name in [*FIELDS[1:], "dropped_id"]},
            where=(~held_before | holds_now) & pages.c.dropped_id.is_(None),
        )

    def _select(self, query: Select[Any], **values: Any) -> list[UrlRecord]:
        with self._database.reading() as connection:
            return list(map(record_of, connection.execute(query, values)))


def find_row(connection: Connection, key: str) -> Row[Any] | None:
    """A URL's `id`, `state`, `article_id` and `dropped_id`."""
    return connection.execute(_ROW, {"key": key}).first()


def record_of(row: Sequence[Any]) -> UrlRecord:
    """From the values of `COLUMNS`."""
    return UrlRecord(*row)


def _is_lacking(*, all_lists: bool) -> ColumnElement[bool]:
    is_article = pages.c.kind == UrlKind.ARTICLE
    is_lacking = pages.c.state.in_(MISSING_STATES) & (is_article | (pages.c.named_by != NamedBy.GUESS))
    if all_lists:
        return is_lacking
    return is_lacking & (is_article | (pages.c.state != State.SKIPPED))


def _filters(site: str | None, state: State | None) -> list[ColumnElement[bool]]:
    filters = []
    if site:
        filters.append(pages.c.site == site)
    if state:
        filters.append(pages.c.state == state)
    return filters

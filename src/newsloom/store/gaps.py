"""The URLs that gave no article, as an operator looks through them: the missing ones and the dropped ones."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, select, update

from newsloom.records.changes import Cause
from newsloom.store.database import Database, key_batches
from newsloom.store.pages import COLUMNS, record_of
from newsloom.store.schema import changes, dropped_articles, pages
from newsloom.store.url_records import LISTING_KINDS, MISSING_STATES, NamedBy, State, UrlKind, UrlRecord

_IS_NAMED_ARTICLE = (pages.c.kind == UrlKind.ARTICLE) & (pages.c.named_by != NamedBy.GUESS)
_TAKEN_OUT_AT = (
    select(func.max(changes.c.at))
    .where(changes.c.article_id == pages.c.dropped_id, changes.c.cause == Cause.DROPPED)
    .scalar_subquery()
)


class DroppedUrl(NamedTuple):
    record: UrlRecord
    dropped_at: datetime | None


class Gaps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count_missing(self, site: str) -> dict[State, int]:
        """The articles that the site has named and the store lacks, for each state that has any."""
        query = select(pages.c.state, func.count()).where(_is_missing(site, MISSING_STATES)).group_by(pages.c.state)
        with self._database.reading() as connection:
            counts = {row[0]: row[1] for row in connection.execute(query)}
        return {state: counts[state] for state in MISSING_STATES if state in counts}

    def count_waiting(self, site: str) -> int:
        """Lists count too. A sitemap may leave a million waiting, and so they are counted in the index alone."""
        query = select(func.count()).where(pages.c.site == site, pages.c.state == State.WAITING)
        with self._database.reading() as connection:
            return connection.execute(query).scalar_one()

    def missing(self, site: str, states: Sequence[State], limit: int, offset: int) -> list[UrlRecord]:
        """The last that were met first."""
        # The sum keeps the planner from walking all the site's URLs by id, of which few are missing.
        ids = select(pages.c.id).where(_is_missing(site, states)).order_by((pages.c.id + 0).desc())
        query = select(*COLUMNS).where(pages.c.id.in_(ids.limit(limit).offset(offset))).order_by(pages.c.id.desc())
        with self._database.reading() as connection:
            return list(map(record_of, connection.execute(query)))

    def count_dropped(self, site: str | None, *, by_user: bool = False) -> int:
        with self._database.reading() as connection:
            return connection.execute(select(func.count()).where(_is_dropped(site, by_user))).scalar_one()

    def sites_with_dropped(self) -> list[str]:
        """Each site is one step in the index, however many URLs it has."""
        first = select(func.min(pages.c.site).label("site"))
        met = first.cte("met", recursive=True)
        met = met.union_all(
            select(first.where(pages.c.site > met.c.site).scalar_subquery()).where(met.c.site.is_not(None))
        )
        has_dropped = select(pages.c.id).where(pages.c.site == met.c.site, pages.c.state == State.DROPPED).exists()
        with self._database.reading() as connection:
            return sorted(connection.scalars(select(met.c.site).where(has_dropped)))

    def dropped(self, site: str | None, limit: int, offset: int, *, by_user: bool = False) -> list[DroppedUrl]:
        """The last that were met first or, of a user's, the last that were dropped."""
        order = [pages.c.id.desc()]
        if by_user:
            order.insert(0, _TAKEN_OUT_AT.desc())
        dropped_at = func.coalesce(_TAKEN_OUT_AT, pages.c.checked_at)
        query = select(*COLUMNS, dropped_at).where(_is_dropped(site, by_user)).order_by(*order)
        with self._database.reading() as connection:
            rows = connection.execute(query.limit(limit).offset(offset))
            return [DroppedUrl(record_of(row[:-1]), row[-1]) for row in rows]

    def make_lists_due(self, site: str, starts: Sequence[str], now: datetime) -> None:
        """The lists, feeds and sitemaps that have a pace of their own, and those that wait for another attempt."""
        is_scheduled = pages.c.state.in_([State.READ, State.FAILED]) & pages.c.due_at.is_not(None)
        statement = update(pages).where(_is_list_of(starts), is_scheduled)
        with self._database.writing(site) as connection:
            connection.execute(statement.values(due_at=now))

    def reopen_lists(self, site: str, starts: Sequence[str]) -> None:
        """Lets the pages wait again at which lists were left for their dates."""
        statement = update(pages).where(_is_list_of(starts), pages.c.state == State.OUT_OF_RANGE)
        with self._database.writing(site) as connection:
            connection.execute(statement.values(state=State.WAITING))

    def hand_over(self, site: str, keys: Sequence[str], start: str) -> None:
        """Leaves these URLs to the crawls of another start URL."""
        with self._database.writing(site) as connection:
            for batch in key_batches(keys):
                connection.execute(update(pages).where(pages.c.key.in_(batch)).values(start=start))


def _is_missing(site: str, states: Sequence[State]) -> ColumnElement[bool]:
    return (pages.c.site == site) & pages.c.state.in_(states) & _IS_NAMED_ARTICLE


def _is_list_of(starts: Sequence[str]) -> ColumnElement[bool]:
    return pages.c.start.in_(starts) & pages.c.kind.in_(LISTING_KINDS)


def _is_dropped(site: str | None, by_user: bool) -> ColumnElement[bool]:
    if by_user:
        # Users drop few pages. The case keeps the planner from starting with all that are dropped.
        is_own = (pages.c.named_by == NamedBy.REVIEW) & ((pages.c.site == site) if site else True)
        return pages.c.id.in_(select(dropped_articles.c.page_id)) & (case((is_own, pages.c.state)) == State.DROPPED)
    is_dropped = pages.c.state == State.DROPPED
    return is_dropped & (pages.c.site == site) if site else is_dropped

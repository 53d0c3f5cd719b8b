"""The sites at a glance: their articles in numbers, and their latest runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import delete, func, insert, select

from newsloom import clock
from newsloom.messages import Message
from newsloom.store.database import Database
from newsloom.store.schema import articles, runs, sites

_RUNS_KEPT = 100
"""For each site."""

_DAY = func.substr(articles.c.published, 1, len("2024-05-14")).label("day")


@dataclass(frozen=True)
class Run:
    site: str
    url: str
    started_at: datetime
    seconds: float
    counts: Mapping[str, int]
    error: Message | None

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"error": self.error and str(self.error)}


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database

    def article_counts(self) -> dict[str, int]:
        query = select(sites.c.site, sites.c.article_count).where(sites.c.article_count > 0)
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(query)}

    def articles_a_day(self, site: str, days: int, today: date) -> dict[date, int]:
        """The days up to today or, if those have no article, up to the newest that has."""
        own = articles.c.site == site
        with self._database.reading() as connection:
            newest = connection.scalar(select(func.max(articles.c.published)).where(own))
            last = date.fromisoformat(newest[:10]) if newest else today
            if abs((today - last).days) < days:
                last = today
            span = [last - timedelta(back) for back in reversed(range(days))]
            query = select(_DAY, func.count()).where(own, articles.c.published >= str(span[0])).group_by("day")
            counts = {row[0]: row[1] for row in connection.execute(query)}
        return {each: counts.get(str(each), 0) for each in span}

    def recent_days(self, names: Sequence[str], days: int, today: date) -> dict[str, list[int]]:
        """For each of these sites, its articles on each of the days up to today."""
        span = [str(today - timedelta(back)) for back in reversed(range(days))]
        query = select(articles.c.site, _DAY, func.count()).where(articles.c.site.in_(names))
        query = query.where(articles.c.published >= span[0]).group_by(articles.c.site, "day")
        with self._database.reading() as connection:
            counts = {(site, day): count for site, day, count in connection.execute(query)}
        return {name: [counts.get((name, day), 0) for day in span] for name in names}

    def last_article_times(self, site: str | None = None) -> dict[str, datetime]:
        """When each site last published. If its latest stored article has no date, when that was fetched."""
        now = clock.now()
        own = articles.c.site == sites.c.site
        # A page's own day may be ahead of ours. One that is further ahead is a mistake.
        is_past = articles.c.published < str(now.date() + timedelta(2))
        published = select(func.max(articles.c.published)).where(own, is_past).scalar_subquery()
        latest = articles.alias("latest")
        latest_id = select(func.max(articles.c.id)).where(own).correlate(sites).scalar_subquery()
        query = select(sites.c.site, published, latest.c.published, latest.c.fetched_at)
        query = query.join_from(sites, latest, latest.c.id == latest_id)
        if site:
            query = query.where(sites.c.site == site)
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return {
            name: min(_as_moment(newest), now) if newest and is_dated else fetched_at
            for name, newest, is_dated, fetched_at in rows
        }

    def languages(self) -> list[str]:
        """Those that stored articles have. Each is one step in the index, however many have it."""
        found = [""]
        with self._database.reading() as connection:
            first = select(func.min(articles.c.language))
            while language := connection.scalar(first.where(articles.c.language > found[-1])):
                found.append(language)
        return found[1:]

    def add_run(self, run: Run) -> None:
        oldest_kept = select(runs.c.id).where(runs.c.site == run.site).order_by(runs.c.id.desc()).offset(_RUNS_KEPT - 1)
        with self._database.writing(run.site) as connection:
            connection.execute(insert(runs), vars(run))
            connection.execute(
                delete(runs).where(runs.c.site == run.site, runs.c.id < oldest_kept.limit(1).scalar_subquery())
            )

    def runs(self, site: str | None, limit: int) -> list[Run]:
        """The latest first."""
        query = select(*runs.c[1:]).order_by(runs.c.id.desc()).limit(limit)
        if site:
            query = query.where(runs.c.site == site)
        with self._database.reading() as connection:
            return [Run(**row) for row in connection.execute(query).mappings()]


def _as_moment(published: str) -> datetime:
    return clock.assuming_utc(datetime.fromisoformat(published))

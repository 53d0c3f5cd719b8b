"""The watched start URLs, and when each is due."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import RowMapping, case, literal, select, update

from newsloom import clock
from newsloom.defaults import Render
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store import secrets
from newsloom.store.database import Database
from newsloom.store.schema import watched
from newsloom.store.workers import MAX_SILENCE
from newsloom.urls.parsing import SchemelessUrl

MAX_WAIT = timedelta(days=1)
"""Between two turns of a URL that has no fixed pace: the longest pause that a site can ask for."""

SETTINGS = ("delay_seconds", "every_seconds", "since", "include", "exclude", "render")
"""What a user may choose for a URL, beside its headers."""

_IS_WATCHED = watched.c.removed_at.is_(None)


@dataclass(frozen=True)
class WatchedUrl:
    key: str
    url: str
    site: str
    """Where its articles are, which may be another site than that of the URL."""
    due_at: datetime
    delay_seconds: float
    every_seconds: float | None = None
    """None lets each list find its own pace."""
    since: date | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The values are empty if `lacks_key` is set."""
    paused: bool = False
    may_be_private: bool = True
    """False for a URL that came through the HTTP API, whose caller may not be the machine's user."""
    last_run_at: datetime | None = None
    last_story_at: datetime | None = None
    failures: int = 0
    """Runs in a row that could not read the start URL."""
    problem: Message | None = None
    """Why the site yields nothing."""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    render: Render = Render.AUTO
    lacks_key: bool = False
    """Whether the headers were encrypted with a key that this machine does not have."""
    moved_to: str | None = None
    """Where it redirects to, if that is on another site."""
    progress: Mapping[str, int] | None = None
    """The counts of the turn that was under way at `progress_at`."""
    progress_at: datetime | None = None
    removed_at: datetime | None = None
    """A removed URL keeps its settings, for when it is watched again."""

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    @property
    def current_progress(self) -> Mapping[str, int] | None:
        """None unless a turn is under way."""
        if self.paused or self.progress_at is None or abs(clock.now() - self.progress_at) > MAX_SILENCE:
            return None
        return self.progress

    @property
    def every(self) -> timedelta | None:
        return timedelta(seconds=self.every_seconds) if self.every_seconds else None

    @property
    def is_due(self) -> bool:
        return not self.paused and not _is_pending(self.due_at, self.every_seconds, self.delay_seconds)

    @property
    def is_blocked(self) -> bool:
        return self.problem is not None and self.problem.reason is Reason.BLOCKED

    @property
    def shown_problem(self) -> Message | None:
        return Message(Reason.KEY_MISSING) if self.lacks_key else self.problem

    @property
    def state(self) -> str:
        if self.paused or self.shown_problem == Message(Reason.KEY_MISSING):
            return "paused"
        if self.problem:
            return "flagged"
        return "ok" if self.last_run_at else "new"

    def to_dict(self) -> dict[str, Any]:
        """Of the headers, only their names."""
        return {
            "url": self.url,
            "moved_to": self.moved_to,
            "site": self.site,
            "state": self.state,
            "blocked": self.is_blocked,
            "problem": self.shown_problem and str(self.shown_problem),
            "delay_seconds": self.delay_seconds,
            "every_seconds": self.every_seconds,
            "since": self.since,
            "include": list(self.include),
            "exclude": list(self.exclude),
            "render": self.render.value,
            "last_run_at": self.last_run_at,
            "last_story_at": self.last_story_at,
            "due_at": self.due_at,
            "progress": self.current_progress,
            "headers": list(self.headers),
        }


class WatchList:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, site: str | None = None, *, with_removed: bool = False) -> list[WatchedUrl]:
        query = select(watched).order_by(watched.c.site, watched.c.key)
        if site:
            query = query.where(watched.c.site == site)
        if not with_removed:
            query = query.where(_IS_WATCHED)
        with self._database.reading() as connection:
            return list(map(_watched_url_of, connection.execute(query).mappings()))

    def get(self, key: str) -> WatchedUrl | None:
        with self._database.reading() as connection:
            row = connection.execute(select(watched).where(watched.c.key == key, _IS_WATCHED)).mappings().first()
        return _watched_url_of(row) if row else None

    def is_unchanged(self, url: WatchedUrl) -> bool:
        """Whether the URL is still watched, not paused, and has the same spelling and settings."""
        query = select(watched.c.url, *watched.c[SETTINGS]).where(watched.c.key == url.key)
        with self._database.reading() as connection:
            row = connection.execute(query.where(_IS_WATCHED, ~watched.c.paused)).first()
        return row is not None and tuple(row) == (_stored_url(url.url), *url.settings.values())

    def add(self, changes: Sequence[tuple[WatchedUrl, Sequence[str]]]) -> None:
        """A URL that is or was watched takes only the attributes that are named, and is due and unpaused again."""
        rows_by_columns = defaultdict(list)
        for url, names in changes:
            rows_by_columns[_columns_of(names)].append(_row_of(url))
        statement = self._database.upsert(watched)
        with self._database.writing("watched") as connection:
            for columns, rows in rows_by_columns.items():
                values = {name: statement.excluded[name] for name in columns}
                connection.execute(statement.on_conflict_do_update(index_elements=[watched.c.key], set_=values), rows)

    def remove(self, keys: Sequence[str]) -> None:
        self.change(keys, removed_at=clock.now(), progress=None, progress_at=None)

    def change(self, keys: Sequence[str], **values: Any) -> None:
        with self._database.writing("watched") as connection:
            connection.execute(update(watched).where(watched.c.key.in_(keys)).values(**values))

    def note_progress(self, url: WatchedUrl, counts: Mapping[str, int]) -> None:
        """Unless the turn has finished meanwhile."""
        is_same_turn = (watched.c.key == url.key) & watched.c.last_run_at.is_not_distinct_from(url.last_run_at)
        with self._database.writing("watched") as connection:
            connection.execute(update(watched).where(is_same_turn).values(progress=counts, progress_at=clock.now()))

    def finish(self, before: WatchedUrl, due_at: datetime, **values: Any) -> None:
        """After a turn. If a user made the URL due again meanwhile, it stays so."""
        is_untouched = watched.c.due_at == before.due_at
        next_due = case((is_untouched, literal(due_at, watched.c.due_at.type)), else_=watched.c.due_at)
        self.change([before.key], due_at=next_due, progress=None, progress_at=None, **values)

    def due(self) -> list[WatchedUrl]:
        """The longest overdue first."""
        now = clock.now()
        may_be_due = (watched.c.due_at <= now) | (watched.c.due_at > now + MAX_WAIT)
        query = select(watched).where(may_be_due, _IS_WATCHED, ~watched.c.paused).order_by(watched.c.due_at)
        with self._database.reading() as connection:
            urls = map(_watched_url_of, connection.execute(query).mappings())
            return [url for url in urls if url.is_due]


def _is_pending(due_at: datetime, *waits_seconds: float | None) -> bool:
    longest_own_wait = timedelta(seconds=max(seconds or 0 for seconds in waits_seconds))
    return clock.is_pending(due_at, max(MAX_WAIT, longest_own_wait))


def _columns_of(names: Sequence[str]) -> tuple[str, ...]:
    """Those that a URL takes when it is added again, with these attributes."""
    columns = {"url", "due_at", "paused", "removed_at", *names}
    if "headers" in columns:
        columns = columns - {"headers"} | {"header_names", "encrypted_headers"}
    return tuple(sorted(columns))


def _stored_url(url: str) -> str:
    return url.without_scheme if isinstance(url, SchemelessUrl) else url


def _row_of(url: WatchedUrl) -> dict[str, Any]:
    row = {name: value for name, value in vars(url).items() if name in watched.c}
    row["url"] = _stored_url(url.url)
    row["header_names"] = list(url.headers)
    row["encrypted_headers"] = secrets.encrypt(dict(url.headers)) if url.headers else None
    return row


def _watched_url_of(row: RowMapping) -> WatchedUrl:
    values = {str(name): value for name, value in row.items()}
    if values["url"].startswith("//"):
        values["url"] = SchemelessUrl("https:" + values["url"])
    names = values.pop("header_names")
    token = values.pop("encrypted_headers")
    headers = secrets.decrypt(token) if token else {}
    if headers is None:
        return WatchedUrl(**values, headers=dict.fromkeys(names, ""), lacks_key=True)
    return WatchedUrl(**values, headers=headers)

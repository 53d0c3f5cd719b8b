"""Opens SQLite or PostgreSQL, and hands out its connections. SQLAlchemy's errors become ours here."""

from __future__ import annotations

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Column, Connection, Table, create_engine, event, func, inspect, make_url, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError

from newsloom.errors import MissingExtraError, RejectedDataError, StoreError
from newsloom.messages import Message
from newsloom.store.read_only import ReadOnlyFile, is_in_read_only_folder

MAX_CONNECTIONS = 64
"""Two for each site that a worker collects at once, by default."""

MAX_ID = 2**31 - 1
"""Of PostgreSQL's integers. It refuses even to look for a larger one."""

# Old builds of SQLite take no more than 999 parameters.
_KEYS_AT_ONCE = 900
_LOCK_WAIT_SECONDS = 5
# Every writer shares this advisory lock, so whoever holds it alone knows that no write is under way.
_WRITERS_LOCK = -zlib.crc32(b"newsloom") >> 1
_SQLITE_CAUSES = {
    "SQLITE_BUSY": Message("is locked by another program; close that and try again"),
    "SQLITE_NOTADB": Message("is not an SQLite database; name another file with --db"),
    "SQLITE_CANTOPEN": Message("cannot be opened; check that its folder exists and that you may write there"),
    "SQLITE_READONLY": Message("is read-only; copy it to a folder where you may write"),
    "SQLITE_FULL": Message("cannot be written, since the disk is full; what was stored is safe"),
    "SQLITE_IOERR_WRITE": Message("cannot be written, since the disk is full or failing; what was stored is safe"),
}
# PostgreSQL's class of errors for a value that passes one of its limits.
_LIMIT_EXCEEDED = "54"
# Without these, a server that vanishes would hang a worker for a quarter of an hour or for ever.
_POSTGRES_OPTIONS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}


class _ReadOnlyError(StoreError):
    pass


class Database:
    def __init__(self, name: str | Path, *, create: bool) -> None:
        """`name` is a file's path, or an `sqlite:///` or `postgresql://` URL."""
        name = str(name).strip().removeprefix("sqlite:///")
        self.path = None if "://" in name else Path(name).expanduser()
        """None for PostgreSQL."""
        if self.path and not create and not self.path.exists():
            raise StoreError(
                "there is no database at {path}; collect a site first, or name one with --db", path=self.path
            )
        self.url = URL.create("sqlite", database=str(self.path)) if self.path else _postgres_url(name)
        self._engine = create_engine(
            self.url,
            connect_args={"timeout": _LOCK_WAIT_SECONDS} if self.path else _POSTGRES_OPTIONS,
            pool_pre_ping=not self.path,
            pool_use_lifo=True,  # SQLite keeps its cache for each connection
            max_overflow=MAX_CONNECTIONS,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        # SQLite's own lock is not fair: of many busy threads, one could wait for it in vain.
        self._sqlite_writer = threading.Lock()
        if self.path:
            event.listen(self._engine, "connect", _configure_sqlite)
        self._read_only_file = None
        if self.path and is_in_read_only_folder(self.path):
            self._read_only_file = file = ReadOnlyFile(self.path, _LOCK_WAIT_SECONDS)
            event.listen(self._engine, "do_connect", lambda *_: file.connect())

    def __str__(self) -> str:
        """Never with the password, which may also stand in the query."""
        return str(self.path or f"the database {self.url.database} on {self.url.host or 'this machine'}")

    def close(self) -> None:
        self._engine.dispose()
        if self._read_only_file:
            self._read_only_file.close()

    def upgrade(self, bring_up_to_date: Callable[[], None]) -> None:
        """A file of an earlier release in a read-only folder is left as it is, and read from an upgraded copy."""
        try:
            bring_up_to_date()
        except _ReadOnlyError:
            if self._read_only_file is None:
                raise
            with self._read_only_file.upgrading():
                self._engine.dispose()
                bring_up_to_date()
            self._engine.dispose()

    def upsert(self, into: Table) -> sqlite.Insert:
        """An insert that has `on_conflict_do_update`, which both databases spell alike."""
        statement: sqlite.Insert = import_module(f"sqlalchemy.dialects.{self._engine.name}").insert(into)
        return statement

    def insert_new(self, connection: Connection, columns: Sequence[Column[Any]], rows: list[tuple[Any, ...]]) -> None:
        """Inserts many rows of plain values, less those whose key is taken, in a third of SQLAlchemy's time."""
        names = ", ".join(column.name for column in columns)
        marks = ", ".join(["?" if self.path else "%s"] * len(columns))
        sql = f"INSERT INTO {columns[0].table.name} ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING"
        connection.exec_driver_sql(sql, rows)

    def connection_options(self) -> dict[str, Any]:
        """For a connection to PostgreSQL that another library makes."""
        given = self.url.translate_connect_args(username="user", database="dbname")
        return _POSTGRES_OPTIONS | given | dict(self.url.query)

    def ensure_schema(self, name: str, script: str) -> None:
        """Makes a PostgreSQL schema for another library's tables, unless it is there."""
        with self.writing(name) as connection:
            if not inspect(connection).has_schema(name):
                sql = f"CREATE SCHEMA {name}; SET LOCAL search_path = {name}; {script}"
                connection.exec_driver_sql(sql, execution_options={"no_parameters": True})

    def erase_deleted_data(self, table: Table) -> None:
        """Rewrites the table's files, in which both databases leave the old versions of its rows."""
        with self.reading() as connection:
            if self.path:
                connection.exec_driver_sql("VACUUM")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(f"VACUUM FULL {table.name}")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explained(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For several reads that must all see the same moment."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, topic: str) -> Iterator[Connection]:
        """One transaction. It first locks the topic, such as a site, so what it reads still holds when it writes."""
        with self._turn_to_write(), self.reading() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                as_a_writer = func.pg_advisory_xact_lock_shared(_WRITERS_LOCK)
                connection.execute(select(as_a_writer, func.pg_advisory_xact_lock(zlib.crc32(topic.encode()))))
            yield connection
            connection.commit()

    @contextmanager
    def between_writes(self) -> Iterator[Connection]:
        """At a moment when no write is half done. In SQLite, writes take turns anyway."""
        with self.reading() as connection:
            if not self.path:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITERS_LOCK)))
            yield connection

    @contextmanager
    def alone_at(self, task: str) -> Iterator[bool]:
        """Whether no other process is at this task. If so, none can be until this one leaves, or is killed."""
        if self.path is None:
            # Apart from the topics, so that the task's own writes never wait for it.
            key = zlib.crc32(f"task {task}".encode())
            with self.reading() as connection:
                yield bool(connection.scalar(select(func.pg_try_advisory_xact_lock(key))))
            return
        from filelock import FileLock, Timeout  # few commands need it

        with ExitStack() as held:
            try:
                held.enter_context(FileLock(f"{self.path.resolve()}-{task}", blocking=False, thread_local=False))
                is_alone = True
            except Timeout:
                is_alone = False
            yield is_alone

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """A thread that has waited too long goes on to SQLite's own lock, which says what is wrong."""
        has_turn = self.path is not None and self._sqlite_writer.acquire(timeout=_LOCK_WAIT_SECONDS)
        try:
            yield
        finally:
            if has_turn:
                self._sqlite_writer.release()

    def _explained(self, error: DBAPIError) -> StoreError:
        first_line = str(error.orig).partition("\n")[0]
        sqlite_code = getattr(error.orig, "sqlite_errorname", "")
        cause = _SQLITE_CAUSES.get(sqlite_code)
        cause = cause or Message("cannot be used: {cause}", cause=first_line)
        sqlstate = getattr(error.orig, "sqlstate", None) or ""
        if isinstance(error, DataError) or sqlstate.startswith(_LIMIT_EXCEEDED):
            return RejectedDataError("{database} {cause}", database=self, cause=cause)
        kind = _ReadOnlyError if sqlite_code == "SQLITE_READONLY" else StoreError
        return kind("{database} {cause}", database=self, cause=cause)


def key_batches(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    """Each is small enough for one statement."""
    return (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))


def lock_topic(connection: Connection, topic: str) -> None:
    """Locks a further topic until the transaction ends. In SQLite, a writer has every topic already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(topic.encode()))))


def _postgres_url(name: str) -> URL:
    scheme = name.partition("://")[0]
    if scheme.lower().partition("+")[0] not in {"postgresql", "postgres"}:
        raise StoreError(
            "{scheme} databases are not supported; give an SQLite file or a postgresql:// URL", scheme=scheme[:20]
        )
    if find_spec("psycopg") is None or find_spec("procrastinate") is None:
        raise MissingExtraError.for_extra("postgres", Message("this is a PostgreSQL database"))
    invalid = StoreError(
        "the database's URL is not valid; write postgresql://USER:PASSWORD@HOST:PORT/NAME, with @ and / escaped"
    )
    try:
        url = make_url(name)
    except (ArgumentError, ValueError):
        raise invalid from None
    if "@" in f"{url.host}{url.database}":  # the rest of a password, which messages would show
        raise invalid
    return url.set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `writing` begins transactions; the driver would leave DDL outside them
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")

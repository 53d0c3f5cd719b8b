"""Opens SQLite or PostgreSQL and brings it up to date. SQLAlchemy's errors become ours here."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    URL,
    Connection,
    Table,
    Text,
    column,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    table,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from newsloom.errors import MissingExtraError, StoreError
from newsloom.messages import Message
from newsloom.store.schema import metadata

VERSION_TABLE = "newsloom_version"
_MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK_WAIT_SECONDS = 5
_WRITERS = -zlib.crc32(b"newsloom") >> 1
_CAUSES = {
    "SQLITE_BUSY": "is locked by another program; close that and try again",
    "SQLITE_NOTADB": "is not an SQLite database; name another file with --db",
    "SQLITE_CANTOPEN": "cannot be opened; check that its folder exists and that you may write there",
    "SQLITE_FULL": "cannot be written, since the disk is full; what was stored is safe",
    "SQLITE_IOERR_WRITE": "cannot be written, since the disk is full or failing; what was stored is safe",
}
# Without these, a server that vanishes would hang a worker for a quarter of an hour or for ever.
_POSTGRES_OPTIONS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}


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
            max_overflow=60,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        if self.path:
            event.listen(self._engine, "connect", _configure_sqlite)
        try:
            self._migrate(create)
        except StoreError:
            self.close()
            raise

    def __str__(self) -> str:
        """Never with the password, which may also stand in the query."""
        return str(self.path or f"the database {self.url.database} on {self.url.host or 'this machine'}")

    def close(self) -> None:
        self._engine.dispose()

    def upsert(self, into: Table) -> sqlite.Insert:
        """An insert that has `on_conflict_do_update`, which both databases spell alike."""
        statement: sqlite.Insert = import_module(f"sqlalchemy.dialects.{self._engine.name}").insert(into)
        return statement

    def connection_options(self) -> dict[str, Any]:
        """For a connection to PostgreSQL that another library makes."""
        return (
            _POSTGRES_OPTIONS
            | self.url.translate_connect_args(username="user", database="dbname")
            | dict(self.url.query)
        )

    def ensure_schema(self, name: str, script: str) -> None:
        """Makes a PostgreSQL schema for another library's tables, unless it is there."""
        with self.writing(name) as connection:
            if not inspect(connection).has_schema(name):
                sql = f"CREATE SCHEMA {name}; SET LOCAL search_path = {name}; {script}"
                connection.exec_driver_sql(sql, execution_options={"no_parameters": True})

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            told = str(error.orig).partition("\n")[0]
            cause = _CAUSES.get(getattr(error.orig, "sqlite_errorname", ""), f"cannot be used: {told}")
            raise StoreError("{database} {cause}", database=self, cause=cause) from error

    @contextmanager
    def writing(self, topic: str) -> Iterator[Connection]:
        """One transaction. It first locks the topic, such as a site, so what it reads still holds when it writes."""
        with self.reading() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                locks = (
                    func.pg_advisory_xact_lock_shared(_WRITERS),
                    func.pg_advisory_xact_lock(zlib.crc32(topic.encode())),
                )
                connection.execute(select(*locks))
            yield connection
            connection.commit()

    @contextmanager
    def between_writes(self) -> Iterator[Connection]:
        """At a moment when no write is half done. In SQLite, writes take turns anyway."""
        with self.reading() as connection:
            if not self.path:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITERS)))
            yield connection

    def _migrate(self, create: bool) -> None:
        known = sorted(path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.reading() as connection:
            tables = set(inspect(connection).get_table_names())
            # A PostgreSQL database may be shared with other programs, as long as no table has one of our names.
            foreign = tables if self.path else tables & {*metadata.tables, "search"}
            if VERSION_TABLE not in tables and (foreign or not create):
                raise StoreError("{database} is not a newsloom database; name another with --db", database=self)
            query = select(column("version_num", Text)).select_from(table(VERSION_TABLE))
            version = connection.scalar(query) if VERSION_TABLE in tables else None
            if version == known[-1]:
                return
            if version is not None and version not in known:
                raise StoreError("{database} was written by a newer newsloom; upgrade to open it", database=self)
            if self.path:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # Alembic takes longer to import than most commands take to run.
        from alembic import command
        from alembic.config import Config

        with self.writing("migrations") as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _postgres_url(name: str) -> URL:
    scheme = name.partition("://")[0]
    if scheme.lower().partition("+")[0] not in {"postgresql", "postgres"}:
        raise StoreError(
            "{value} databases are not supported; give an SQLite file or a postgresql:// URL", value=scheme[:20]
        )
    if find_spec("psycopg") is None or find_spec("procrastinate") is None:
        raise MissingExtraError.for_extra("postgres", Message("this is a PostgreSQL database"))
    advice = "the database's URL is not valid; write postgresql://USER:PASSWORD@HOST:PORT/NAME, with @ and / escaped"
    try:
        url = make_url(name)
    except (ArgumentError, ValueError):
        raise StoreError(advice) from None
    if "@" in f"{url.host}{url.database}":  # the rest of a password, which messages would show
        raise StoreError(advice)
    return url.set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `writing` begins transactions; the driver would leave DDL outside them
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")

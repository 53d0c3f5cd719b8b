"""Opens the database and brings it up to date. SQLAlchemy's errors become ours here."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Connection, column, create_engine, event, inspect, select, table
from sqlalchemy.exc import DBAPIError

from newsloom.errors import StoreError

VERSION_TABLE = "newsloom_version"
_MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK_WAIT_SECONDS = 5
_CAUSES = {
    "SQLITE_BUSY": "is locked by another program; close that and try again",
    "SQLITE_NOTADB": "is not an SQLite database; name another file with --db",
    "SQLITE_CANTOPEN": "cannot be opened; check that its folder exists and that you may write there",
}


class Database:
    def __init__(self, name: str | Path, *, create: bool) -> None:
        """`name` is a file's path, or an `sqlite:///` URL."""
        path = str(name).removeprefix("sqlite:///")
        if "://" in path:
            raise StoreError(f"{path.partition(':')[0]} databases are not supported; give the path of an SQLite file")
        self._path = Path(path).expanduser()
        if not create and not self._path.exists():
            raise StoreError(f"there is no database at {self._path}; collect a site first, or name one with --db")
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS},
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._migrate(create)
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = _CAUSES.get(getattr(error.orig, "sqlite_errorname", ""), f"cannot be used: {error.orig}")
            raise StoreError(f"{self._path} {cause}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. It takes the write lock at once, so what it reads still holds when it writes."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def _migrate(self, create: bool) -> None:
        known = sorted(path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.reading() as connection:
            tables = inspect(connection).get_table_names()
            if VERSION_TABLE not in tables and (tables or not create):
                raise StoreError(f"{self._path} is not a newsloom database; name another file with --db")
            version = (
                connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE))) if tables else None
            )
            if version == known[-1]:
                return
            if version is not None and version not in known:
                raise StoreError(f"{self._path} was written by a newer newsloom; upgrade to open it")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # Alembic takes longer to import than most commands take to run.
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `writing` begins transactions; the driver would leave DDL outside them
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")

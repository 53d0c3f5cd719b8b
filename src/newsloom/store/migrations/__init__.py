"""Brings a database's tables up to date. A migration imports nothing of newsloom, so that it never changes."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Text, column, inspect, select, table

from newsloom.errors import StoreError
from newsloom.store import secrets
from newsloom.store.database import Database
from newsloom.store.schema import metadata

VERSION_TABLE = "newsloom_version"

_FOLDER = Path(__file__).parent


def migrate(database: Database, *, create: bool) -> None:
    """With `create`, an empty database gets our tables."""
    known = sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
    version = _stored_version(database, create=create)
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise StoreError("{database} was written by a newer newsloom; upgrade to open it", database=database)
    if database.path:
        with database.reading() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    # Alembic takes longer to import than most commands take to run.
    from alembic import command
    from alembic.config import Config

    with database.writing("migrations") as connection:
        config = Config(attributes={"connection": connection, "encrypt": secrets.encrypt})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def _stored_version(database: Database, *, create: bool) -> str | None:
    with database.reading() as connection:
        tables = set(inspect(connection).get_table_names())
        if VERSION_TABLE in tables:
            version: str | None = connection.scalar(
                select(column("version_num", Text)).select_from(table(VERSION_TABLE))
            )
            return version
    # A PostgreSQL database may be shared with other programs, as long as no table has one of our names.
    foreign_tables = tables if database.path else tables & {*metadata.tables, "search"}
    if foreign_tables or not create:
        raise StoreError("{database} is not a newsloom database; name another with --db", database=database)
    return None

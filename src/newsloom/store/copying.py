"""Copies a whole store into an empty one."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, select

from newsloom.errors import StoreError
from newsloom.store import Store, articles, indexing, schema

_ROWS_AT_ONCE = 200


def copy_store(source: str | Path, target: str | Path) -> dict[str, int]:
    """All or nothing, from one moment's state of the source. Gives each table's number of rows."""
    tables = [table for table in schema.metadata.sorted_tables if table not in indexing.TABLES]
    with Store(source) as old, Store(target, create=True) as new, old.database.snapshot() as reader:
        with new.database.writing("copy") as writer:
            if any(writer.scalar(select(select(table).exists())) for table in tables):
                raise StoreError("{database} is not empty; a copy needs a new database", database=new.database)
            counts = {table.name: _copy_rows(reader, writer, table) for table in tables}
            if writer.dialect.name == "postgresql":
                _continue_ids(writer, tables)
            indexing.rebuild(writer)
        return counts


def _copy_rows(reader: Connection, writer: Connection, table: Table) -> int:
    count = 0
    for rows in reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
        writer.execute(insert(table), [dict(zip(table.c.keys(), row, strict=True)) for row in rows])
        count += len(rows)
    return count


def _continue_ids(connection: Connection, tables: list[Table]) -> None:
    """PostgreSQL's sequences do not notice rows that came with their ids."""
    for table in tables:
        if table.autoincrement_column is None:
            continue
        if table is schema.articles:
            last_id = articles.last_id(connection)
        else:
            last_id = connection.scalar(select(func.max(table.c.id))) or 0
        if last_id:
            connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last_id)))

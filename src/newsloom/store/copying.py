"""Copies a whole store into an empty one."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from sqlalchemy import func, insert, select

from newsloom.errors import StoreError
from newsloom.store.articles import index_all, last_id
from newsloom.store.database import Database
from newsloom.store.schema import articles, metadata

_ROWS_AT_ONCE = 200


def copy_store(source: str | Path, target: str | Path) -> dict[str, int]:
    """All or nothing, from one moment's state of the source. Gives each table's number of rows."""
    counts = dict.fromkeys(metadata.tables, 0)
    with (
        closing(Database(source, create=False)) as old,
        closing(Database(target, create=True)) as new,
        old.reading() as reader,
    ):
        reader.exec_driver_sql("BEGIN" if old.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        with new.writing("copy") as writer:
            if any(writer.scalar(select(select(table).exists())) for table in metadata.sorted_tables):
                raise StoreError("{new} is not empty; a copy needs a new database", new=new)
            for table in metadata.sorted_tables:
                for rows in (
                    reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions()
                ):
                    writer.execute(insert(table), list(map(dict, rows)))
                    counts[table.name] += len(rows)
                if not new.path and table.autoincrement_column is not None:
                    last = last_id(reader) if table is articles else func.max(table.c.id)
                    if counts[table.name] or (table is articles and last_id(reader)):
                        writer.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
            index_all(writer)
    return counts

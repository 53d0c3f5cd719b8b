"""The search index in PostgreSQL: a tsvector for each article, behind a GIN index."""

from __future__ import annotations

from typing import Any

from sqlalchemy import BigInteger, Connection, Select, cast, column, select, table
from sqlalchemy.types import UserDefinedType

from newsloom.store.search.expressions import Syntax

_SEARCH = table("search", column("key", BigInteger), column("terms"))


class _TsQuery(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "tsquery"


class PostgresIndex:
    syntax = Syntax(both=" & ", either=" | ", without=" & !", prefix=":*")

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, rows: list[tuple[int, str]]) -> None:
        """Each row is a key and its terms."""
        self._connection.exec_driver_sql("INSERT INTO search (key, terms) VALUES (%s, CAST(%s AS tsvector))", rows)

    def remove(self, key: int, terms: str) -> None:
        self._connection.exec_driver_sql("DELETE FROM search WHERE key = %s", (key,))

    def clear(self) -> None:
        # Unlike DELETE, this gives the space back.
        self._connection.exec_driver_sql("TRUNCATE search")

    def keys(self, expression: str, within: range) -> Select[Any]:
        if not expression:
            return select(_SEARCH.c.key).where(_SEARCH.c.key.between(within.start, within.stop - 1))
        self._connection.exec_driver_sql(
            "SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off"
        )
        # The sum hides the key's own index. Given the choice, the planner would walk it and unpack every row's terms.
        key = (_SEARCH.c.key + 0).label("key")
        has_terms = _SEARCH.c.terms.op("@@")(cast(expression, _TsQuery()))
        return select(key).where(has_terms, key.between(within.start, within.stop - 1))

    def newest_keys(self, expression: str, within: range, count: int) -> list[int]:
        keys = self.keys(expression, within)
        return list(self._connection.scalars(keys.order_by(keys.selected_columns[0].desc()).limit(count)))

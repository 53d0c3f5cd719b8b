"""The search index in SQLite's FTS5.

FTS5 lists each term's rows as the differences between their numbers. Between keys, those take 7 or 8 bytes. So a row's
number is a slot: the article's day, and its turn among that day's articles. `search_slots` has each slot's key.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, takewhile
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Select, bindparam, column, select, table

from newsloom.errors import RejectedDataError
from newsloom.store.search.expressions import Syntax
from newsloom.store.search.terms import KEYS_A_DAY, fact

# More than all the world's press publishes. With this many, a difference of up to four months takes 4 bytes.
_SLOTS_A_DAY = 2**21

_SEARCH = table("search", column("rowid", BigInteger), column("search"))
_SLOTS = table("search_slots", column("slot", BigInteger), column("key", BigInteger))
# The sum fixes the order of the join. Otherwise the planner may walk the slots, and search anew for each.
_KEYS = (
    select(_SLOTS.c.key)
    .join_from(_SEARCH, _SLOTS, _SLOTS.c.slot == _SEARCH.c.rowid + 0)
    .where(_SEARCH.c.search.op("MATCH")(bindparam("expression")))
    .where(_SEARCH.c.rowid.between(bindparam("first_slot"), bindparam("last_slot")))
    .where(_SLOTS.c.key < bindparam("end_key"))
)
_NEWEST_KEYS = _KEYS.order_by(_SEARCH.c.rowid.desc())
_TAKE_SLOT = """
    INSERT INTO search_slots (slot, key)
    SELECT coalesce(max(slot) + 1, :first), :key FROM search_slots WHERE slot BETWEEN :first AND :last
"""
_FREE_SLOT = "DELETE FROM search_slots WHERE slot BETWEEN :first AND :last AND key = :key RETURNING slot"
_CHANGE = "INSERT INTO search (search, rowid, terms) VALUES (?, ?, ?)"
_HELD_CHANGES = "held changes to the search index"


class _Change(NamedTuple):
    command: str | None
    """One of FTS5's, or None to add the row."""
    slot: int
    terms: str


class SqliteIndex:
    syntax = Syntax(both=" AND ", either=" OR ", without=" NOT ", prefix="*")

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._info = connection.info

    def add(self, rows: list[tuple[int, str]]) -> None:
        """Each row is a key and its terms."""
        self._change([_Change(None, self._take_slot(key), terms) for key, terms in rows])

    def remove(self, key: int, terms: str) -> None:
        slot = self._connection.exec_driver_sql(_FREE_SLOT, {"key": key, **_slots_of_day(key)}).scalar()
        if slot is not None:
            self._change([_Change("delete", slot, terms)])

    @contextmanager
    def changing_at_end(self) -> Iterator[None]:
        """Holds the changes back, and makes them in a row and by slot.

        FTS5 writes a new segment whenever another table's statement or a lower row comes between two changes. That,
        and merging the segments, takes longer than the changes themselves.
        """
        held: list[_Change] = []
        self._info[_HELD_CHANGES] = held
        try:
            yield
        finally:
            del self._info[_HELD_CHANGES]
        if held:
            self._change(sorted(held, key=lambda change: change.slot))

    def clear(self) -> None:
        self._connection.exec_driver_sql("INSERT INTO search (search) VALUES ('delete-all')")
        self._connection.exec_driver_sql("DELETE FROM search_slots")

    def keys(self, expression: str, within: range) -> Select[Any]:
        return _KEYS.params(_parameters(expression, within))

    def newest_keys(self, expression: str, within: range, count: int) -> list[int]:
        """Slots are in order only from day to day, so the last day that is needed is read whole."""
        with self._connection.scalars(_NEWEST_KEYS, _parameters(expression, within)) as keys:
            found = list(keys.fetchmany(count))
            if len(found) == count:
                day_start = found[-1] - found[-1] % KEYS_A_DAY
                found += takewhile(lambda key: key >= day_start, chain.from_iterable(keys.partitions(count)))
        return sorted(found, reverse=True)[:count]

    def _change(self, changes: list[_Change]) -> None:
        if _HELD_CHANGES in self._info:
            self._info[_HELD_CHANGES] += changes
        else:
            self._connection.exec_driver_sql(_CHANGE, changes)

    def _take_slot(self, key: int) -> int:
        slots = _slots_of_day(key)
        slot = self._connection.exec_driver_sql(_TAKE_SLOT, {"key": key, **slots}).lastrowid
        if slot == slots["last"]:
            raise RejectedDataError(
                "an SQLite store holds at most {count} stories of one day; use PostgreSQL", count=_SLOTS_A_DAY - 1
            )
        return slot


def _parameters(expression: str, within: range) -> dict[str, Any]:
    return {
        "expression": expression or fact("article"),
        "first_slot": _slots_of_day(within.start)["first"],
        "last_slot": _slots_of_day(within.stop - 1)["last"],
        "end_key": within.stop,
    }


def _slots_of_day(key: int) -> dict[str, int]:
    first = key // KEYS_A_DAY * _SLOTS_A_DAY
    return {"first": first, "last": first + _SLOTS_A_DAY - 1}

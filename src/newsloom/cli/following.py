"""`newsloom changes` and `newsloom reprints`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.files import read_cursor, write_cursor
from newsloom.cli.lines import tell
from newsloom.cli.terminal import AsJson, Db, write_json, write_listing
from newsloom.defaults import DB


def changes(
    db: Db = DB,
    cursor: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only the changes since the last run with this file.")
    ] = None,
) -> None:
    """Write what was added, corrected or removed.

    Each line is one change with its story, in the order in which they happened. See docs/changes.md.
    """
    from newsloom.store import Store

    with Store(db) as store:
        end = store.changes.end()
        start = read_cursor(cursor, "last_change", end) if cursor else 0
        for change in store.changes.between(start, end):
            write_json(change.to_dict())
    # The cursor moves only once the reader has taken everything.
    sys.stdout.flush()
    if cursor:
        write_cursor(cursor, "last_change", end)


def reprints(
    url: Annotated[str, typer.Argument(metavar="URL", help="A stored story.")], db: Db = DB, as_json: AsJson = False
) -> None:
    """Show which sites ran a story, and when.

    The original comes first. See docs/reprints.md.
    """
    from newsloom.store import Store

    with Store(db) as store:
        group = store.reprints.group_at(url)
    rows = [article.to_dict() | {"original": article.near_duplicate_of is None} for article in group]
    if sys.stdout.isatty() and not as_json:
        rows = [{name: row[name] for name in ("published", "site", "source", "original", "url")} for row in rows]
    write_listing(rows, as_json=as_json)
    if len(group) == 1:
        tell("no copy of this story is stored")

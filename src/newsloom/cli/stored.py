"""The commands that read the store."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from newsloom.cli.terminal import (
    AsJson,
    Db,
    ModelFolder,
    Site,
    SiteName,
    site_named,
    tell,
    write_json,
    write_listing,
    write_table,
)
from newsloom.defaults import DB
from newsloom.errors import InputError


def coverage(
    site: SiteName,
    db: Db = DB,
    as_json: AsJson = False,
) -> None:
    """Compare, day by day, the stories that a site names with those that are stored."""
    from newsloom.maintenance import review
    from newsloom.store import Store

    with Store(db) as store:
        days = review.coverage(store.pages.all(site=site_named(site)))
    if not days:
        raise InputError("no story of {site} has been met; collect the site first", site=site)
    if as_json or not sys.stdout.isatty():
        for day in days:
            write_json(day)
    else:
        gaps = ("; ".join(f"{count} {reason}" for reason, count in day.gaps.items()) for day in days)
        rows = ([day.day or "unknown", day.named, day.stored, gap] for day, gap in zip(days, gaps, strict=True))
        write_table(["day", "named", "stored", "missing"], rows)


def dropped(db: Db = DB, site: Site = None, as_json: AsJson = False) -> None:
    """List the pages that were fetched and are not news, with the reason."""
    from newsloom.store import Store
    from newsloom.store.url_records import State

    with Store(db) as store:
        entries = store.pages.all(site=site and site_named(site), state=State.DROPPED)
        rows = ({"url": e.url, "site": e.site, "reason": e.reason, "fetched_at": e.checked_at} for e in entries)
        write_listing(rows, as_json=as_json)


def restore(
    urls: Annotated[list[str], typer.Argument(metavar="URL", help="Dropped pages.")],
    db: Db = DB,
    models: ModelFolder = None,
) -> None:
    """Store dropped pages as news after all."""
    from newsloom.maintenance import review
    from newsloom.models import Models
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    with Store(db) as store:
        for url in urls:
            tell(f"restored {review.restore(store, parse_user_url(url), Models.found_in(models)).url}")


def drop(urls: Annotated[list[str], typer.Argument(metavar="URL", help="Stored stories.")], db: Db = DB) -> None:
    """Drop stored stories as not news. They can be restored."""
    from newsloom.maintenance import review
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    with Store(db) as store:
        for url in map(parse_user_url, urls):
            review.drop(store, url)
            tell(f"dropped {url}")


def revisions(url: Annotated[str, typer.Argument(metavar="URL", help="A stored story.")], db: Db = DB) -> None:
    """Write a story as it was before each correction, and last as it is now."""
    from newsloom.store import Store
    from newsloom.urls import parse_user_url, url_key

    key = url_key(parse_user_url(url))
    with Store(db) as store:
        if (story := store.story(key)) is None:
            raise InputError("{url} is not a stored story", url=url)
        for article in [*store.earlier_texts(key), story[1]]:
            write_json(article.to_dict())


def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="An SQLite file or a postgresql:// URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="The same; it must be new or empty.")],
) -> None:
    """Copy a whole store, as from SQLite into PostgreSQL."""
    from newsloom.store.copying import copy_store

    counts = copy_store(source, target)
    tell(f"copied {counts['articles']} stories, {counts['pages']} addresses and {counts['watched']} watched sites")

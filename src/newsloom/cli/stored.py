"""The commands that show and change what the store holds."""

from __future__ import annotations

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom import clock
from newsloom.cli.lines import tell
from newsloom.cli.terminal import (
    AsJson,
    Db,
    Delay,
    Exclude,
    Include,
    ModelFolder,
    Since,
    Site,
    SiteName,
    Until,
    site_named,
    write_json,
    write_listing,
    write_table,
)
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.store.url_records import State, UrlRecord

_TABLE_COLUMNS = ("url", "state", "reason", "next_attempt")


def coverage(site: SiteName, db: Db = DB, as_json: AsJson = False) -> None:
    """Compare, day by day, the stories that a site names with those that are stored."""
    from newsloom.maintenance.coverage import coverage
    from newsloom.messages import Message
    from newsloom.reasons import Reason
    from newsloom.store import Store

    with Store(db) as store:
        days = coverage(store.pages.all(site=site_named(site)))
        unfinished = [
            [record.url, record.reason or Message(Reason.NOT_FETCHED_YET)]
            for record in store.pages.unfinished_lists(site_named(site))
        ]
    if not days:
        raise InputError("no story of {site} has been met; collect the site first", site=site)
    if as_json or not sys.stdout.isatty():
        for day in days:
            write_json(day.to_dict())
        # Each line of the output is a day, so the lists go beside it.
        for url, reason in unfinished:
            tell(f"unfinished list: {url}: {reason}")
        return
    rows = []
    for day in days:
        gaps = "; ".join(f"{count} {reason}" for reason, count in day.gaps.items())
        rows.append([day.day or "unknown", day.named, day.stored, gaps])
    write_table(["day", "named", "stored", "missing"], rows)
    if unfinished:
        write_table(["unfinished list", "reason"], unfinished)


def pages(
    db: Db = DB,
    site: Site = None,
    state: Annotated[str | None, typer.Option("--state", metavar="STATE", help="Only this state.")] = None,
    as_json: AsJson = False,
) -> None:
    """List every address that was met, with its state, the reason, and its next attempt."""
    from newsloom.store import Store

    with Store(db) as store:
        next_turns = {each.key: each.due_at for each in store.watched.all()}
        records = store.pages.all(site=site and site_named(site), state=_state_named(state) if state else None)
        rows = (_page_row(record, next_turns.get(record.start)) for record in records)
        if sys.stdout.isatty() and not as_json:
            rows = ({name: row[name] for name in _TABLE_COLUMNS} for row in rows)
        write_listing(rows, as_json=as_json)


def _state_named(name: str) -> State:
    from newsloom.store.url_records import State

    try:
        return State(" ".join(name.lower().replace("-", " ").replace("_", " ").split()))
    except ValueError:
        raise InputError(
            "{name!r} is not a state; the states are {states}", name=name, states=", ".join(State)
        ) from None


def _page_row(record: UrlRecord, next_turn: datetime | None) -> dict[str, object]:
    from newsloom.store.url_records import State

    next_attempt = record.due_at
    if record.state is State.WAITING:
        next_attempt = next_turn or clock.now()
    stored_reason = record.reason.to_dict() if record.reason else {"code": None, "parameters": {}}
    return {
        "url": record.url,
        "site": record.site,
        "kind": record.kind,
        "named_by": record.named_by,
        "state": record.state,
        "reason": record.reason and str(record.reason),
        **stored_reason,
        "attempts": record.attempts,
        "fetched_at": record.checked_at,
        "next_attempt": next_attempt,
        "article_id": record.article_id,
    }


def retry(
    names: Annotated[list[str], typer.Argument(metavar="SITE|URL", help="Addresses, or sites for all that they lack.")],
    db: Db = DB,
    delay: Delay = DELAY_SECONDS,
    lists: Annotated[bool, typer.Option("--lists", help="Also read the unfinished lists to their ends.")] = False,
    since: Since = None,
    until: Until = None,
    include: Include = None,
    exclude: Exclude = None,
    models: ModelFolder = None,
) -> None:
    """Ask again for addresses, or for all that a site lacks."""
    from newsloom.api.retry import retry
    from newsloom.cli.collecting import report
    from newsloom.crawl.options import CrawlOptions
    from newsloom.records.period import Period, as_day
    from newsloom.store import Store
    from newsloom.urls import parse_user_url
    from newsloom.urls.filters import UrlFilter

    period = Period(as_day(since), as_day(until))
    options = CrawlOptions(delay, period=period, models=models, url_filter=UrlFilter.typed(include, exclude))
    with Store(db) as store:
        results = list(retry(store, list(map(parse_user_url, names)), options, all_lists=lists))
    for result in results:
        if result.summary:
            report(result.summary)
        else:
            tell(f"{result.site}: {result.count} due now; the site's worker fetches them")
    if not results:
        tell("nothing is lacking")
    raise typer.Exit(int(any(result.summary and result.summary.error for result in results)))


def dropped(db: Db = DB, site: Site = None, as_json: AsJson = False) -> None:
    """List the pages that were fetched and are not news, with the reason."""
    from newsloom.store import Store
    from newsloom.store.url_records import State

    with Store(db) as store:
        rows = (
            {"url": record.url, "site": record.site, "reason": str(record.reason), "fetched_at": record.checked_at}
            for record in store.pages.all(site=site and site_named(site), state=State.DROPPED)
        )
        write_listing(rows, as_json=as_json)


def restore(
    urls: Annotated[list[str], typer.Argument(metavar="URL", help="Dropped pages.")],
    db: Db = DB,
    force: Annotated[bool, typer.Option("--force", help="Also store what seems a wall or a duplicate.")] = False,
    models: ModelFolder = None,
) -> None:
    """Put dropped stories back, or store dropped pages as news after all."""
    from newsloom.maintenance import review
    from newsloom.models import Models
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    with Store(db) as store:
        for url in map(parse_user_url, urls):
            article = review.restore(store, url, Models.found_in(models), force=force)
            tell(f"restored {article.url}")


def drop(
    urls: Annotated[list[str], typer.Argument(metavar="URL", help="Stored stories.")],
    db: Db = DB,
    purge: Annotated[bool, typer.Option("--purge", help="Erase them for good.")] = False,
) -> None:
    """Drop stored stories as not news. They can be restored, unless they are purged."""
    from newsloom.maintenance import review
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    with Store(db) as store:
        for url in map(parse_user_url, urls):
            if purge:
                review.purge(store, url)
                tell(f"purged {url}")
            else:
                review.drop(store, url)
                tell(f"dropped {url}")


def revisions(url: Annotated[str, typer.Argument(metavar="URL", help="A stored story.")], db: Db = DB) -> None:
    """Write a story as it was before each correction, any notice that stood in its place, and last the story."""
    from newsloom.maintenance.review import find_record
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    with Store(db) as store:
        record = find_record(store, parse_user_url(url))
        stored = store.article_at(record.key) if record else None
        if stored is None:
            raise InputError("{url} is not a stored story", url=url)
        for revision in store.revisions.of(stored.article.id):
            write_json(revision.article.to_dict() | {"is_notice": revision.is_notice})
        write_json(stored.article.to_dict() | {"is_notice": False})


def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="An SQLite file or a postgresql:// URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="The same; it must be new or empty.")],
) -> None:
    """Copy a whole store, as from SQLite into PostgreSQL."""
    from newsloom.store.copying import copy_store

    counts = copy_store(source, target)
    tell(f"copied {counts['articles']} stories, {counts['pages']} addresses and {counts['watched']} watched sites")

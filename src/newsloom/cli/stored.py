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
    Cookies,
    Db,
    Delay,
    Exclude,
    Headers,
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
    """Show, day by day, which stories are missing and why.

    For each day it counts the stories that the site's lists, feeds and sitemaps name, and those of them that are
    stored. A story that was never read counts under the day that its feed, sitemap or URL gives, or under none. A line
    of JSON has day, named, stored and gaps, which counts the missing stories by their reason.
    """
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
    state: Annotated[
        str | None, typer.Option("--state", metavar="STATE", help="Only URLs in this state, such as failed.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List every URL that was found, and what became of it.

    Each has its state, the reason and its next attempt. For the states, see docs/collecting.md.
    """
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
    names: Annotated[
        list[str],
        typer.Argument(metavar="SITE|URL", help="The URL of a page, or a site for every story that it lacks."),
    ],
    db: Db = DB,
    delay: Delay = DELAY_SECONDS,
    lists: Annotated[bool, typer.Option("--lists", help="Also read the unfinished lists to their ends.")] = False,
    since: Since = None,
    until: Until = None,
    include: Include = None,
    exclude: Exclude = None,
    header: Headers = None,
    cookie: Cookies = None,
    models: ModelFolder = None,
) -> None:
    """Ask again for URLs, or for all that a site lacks.

    They are fetched now, whenever their next attempt was due. Those of a watched site are left to its worker, which
    uses the site's own settings.
    """
    from newsloom.api.retry import retry
    from newsloom.cli.collecting import report
    from newsloom.crawl.options import CrawlOptions
    from newsloom.fetch.headers import typed_headers
    from newsloom.records.period import Period, as_day
    from newsloom.store import Store
    from newsloom.urls import parse_user_url
    from newsloom.urls.filters import UrlFilter

    period = Period(as_day(since), as_day(until))
    options = CrawlOptions(delay, period=period, models=models, url_filter=UrlFilter.typed(include, exclude))
    headers = typed_headers(header or (), cookie or ())
    with Store(db) as store:
        results = list(retry(store, list(map(parse_user_url, names)), options, headers, all_lists=lists))
    for result in results:
        if result.summary:
            report(result.summary)
        else:
            tell(f"{result.site}: {result.count} due now; the site's worker fetches them")
    if not results:
        tell("nothing is lacking")
    raise typer.Exit(int(any(result.summary and result.summary.error for result in results)))


def dropped(db: Db = DB, site: Site = None, as_json: AsJson = False) -> None:
    """List the pages that are not news, with the reason."""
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
    force: Annotated[
        bool,
        typer.Option("--force", help="Also store a page that seems to be a duplicate, a challenge or a consent page."),
    ] = False,
    models: ModelFolder = None,
) -> None:
    """Store dropped pages as news after all.

    A story that you dropped comes back exactly as it was. A page that a crawl dropped is read from the HTML that was
    kept.
    """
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
    purge: Annotated[
        bool, typer.Option("--purge", help="Erase them for good, with their HTML, earlier texts and pictures.")
    ] = False,
) -> None:
    """Take stories out of the collection, as not news.

    No crawl stores their text again. 'newsloom restore' brings them back, unless they were purged.
    """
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
    """Write the earlier texts of a corrected story.

    The story comes as it was before each correction, and last as it is now. A notice that the site showed in its place
    is among them, with is_notice set.
    """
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
    source: Annotated[
        str, typer.Argument(metavar="FROM", help="The store to copy: an SQLite file or a postgresql:// URL.")
    ],
    target: Annotated[str, typer.Argument(metavar="TO", help="The store to copy it into, which must be new or empty.")],
) -> None:
    """Copy a whole store, for a backup or a move.

    It copies from either database to either, and copies everything or nothing. See docs/backup.md.
    """
    from newsloom.store.copying import copy_store

    counts = copy_store(source, target)
    tell(f"copied {counts['articles']} stories, {counts['pages']} addresses and {counts['watched']} watched sites")

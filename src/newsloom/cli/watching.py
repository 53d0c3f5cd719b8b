"""`newsloom sites` and `newsloom worker`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.lines import tell
from newsloom.cli.terminal import (
    RENDER_HELP,
    AsJson,
    CheckDays,
    Cookies,
    Db,
    Exclude,
    Headers,
    Include,
    ModelFolder,
    PictureFolder,
    Pictures,
    Since,
    log_as_json,
    write_listing,
)
from newsloom.defaults import CHECK_DAYS, DB, DELAY_SECONDS, PICTURE_FOLDER, SITES_AT_ONCE, TURN_SECONDS, Render

if TYPE_CHECKING:
    from newsloom.store import Store
    from newsloom.store.watched import WatchedUrl
    from newsloom.watching.site_lists import ListedSite

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Keep the list of sites that workers collect.\n\nSee docs/watching.md.",
)

Named = Annotated[list[str], typer.Argument(metavar="URL|SITE", help="Watched URLs, or their sites.")]

_TABLE_COLUMNS = ("url", "state", "stories", "last_story_at", "due_at", "problem", "advice")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl", ".opml", ".xml", ".xlsx", ".xls")


@app.command()
def add(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="URL|FILE", help="Home pages, sections, feeds or sitemaps, or files that list them."),
    ],
    db: Db = DB,
    delay: Annotated[
        str | None,
        typer.Option(
            envvar="NEWSLOOM_DELAY", metavar="SECONDS", help="The pause between two requests to the site.  [default: 1]"
        ),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN",
            help="Read all lists at this fixed pace: seconds, 10m, 1h30m, 2 days or 30分钟.  [default: auto]",
        ),
    ] = None,
    since: Since = None,
    include: Include = None,
    exclude: Exclude = None,
    render: Annotated[Render | None, typer.Option(help=f"{RENDER_HELP}  [default: auto]")] = None,
    header: Headers = None,
    cookie: Cookies = None,
) -> None:
    """Watch sites, or change the settings of watched ones.

    For a URL that is watched already, only the settings that you give are changed.
    """
    from newsloom.fetch.headers import typed_headers
    from newsloom.store import Store
    from newsloom.watching.adding import Caller, add_sites
    from newsloom.watching.settings import typed_settings
    from newsloom.watching.site_lists import SiteList

    settings = typed_settings(delay=delay, every=every, since=since, include=include, exclude=exclude, render=render)
    if header or cookie:
        settings["headers"] = typed_headers(header or (), cookie or ())
    listed = SiteList([site for source in sources for site in _sites_in(source)])
    with Store(db, create=True) as store:
        added = add_sites(store, listed, settings, Caller())
    tell(f"{len(added.new)} added, {len(added.known)} watched already; 'newsloom worker' collects them")


def _sites_in(source: str) -> list[ListedSite]:
    from newsloom.watching.site_lists import read_site_list, typed_sites

    folder, slash, _ = source.partition("/")
    has_host = "://" in source or bool(slash and "." in folder.strip("."))
    if ("://" not in source and Path(source).is_file()) or (source.lower().endswith(_LIST_SUFFIXES) and not has_host):
        return read_site_list(Path(source))
    return typed_sites(source)


@app.command("list")
def list_(db: Db = DB, as_json: AsJson = False) -> None:
    """List the watched URLs, and how each is doing."""
    from newsloom.store import Store
    from newsloom.watching.states import address_to_dict, all_sites

    with Store(db) as store:
        sites = all_sites(store)
        collecting = store.workers.collecting()
    rows = [
        address_to_dict(url, site.last_story_at) | {"stories": site.stories} for site in sites for url in site.addresses
    ]
    if sys.stdout.isatty() and not as_json:
        rows = [{name: row[name] for name in _TABLE_COLUMNS} for row in rows]
    write_listing(rows, as_json=as_json)
    if rows and not collecting.workers:
        since = f" since {collecting.last_seen_at:%Y-%m-%d %H:%M} UTC" if collecting.last_seen_at else ""
        tell(f"nothing has been collecting{since}; start 'newsloom worker'")


@app.command()
def remove(names: Named, db: Db = DB) -> None:
    """Stop watching sites. Their stories and settings stay."""
    from newsloom.watching import steering

    _steer(steering.remove, names, db, "removed")


@app.command()
def pause(names: Named, db: Db = DB) -> None:
    """Stop collecting sites until they are resumed.

    A crawl that is under way stops too, and what it has not fetched yet waits.
    """
    from newsloom.watching import steering

    _steer(steering.pause, names, db, "paused")


@app.command()
def resume(names: Named, db: Db = DB) -> None:
    """Have sites collected now, and end their pause.

    A worker reads all their lists without waiting until they are due.
    """
    from newsloom.watching import steering

    _steer(steering.collect_now, names, db, "resumed")


def _steer(action: Callable[[Store, list[WatchedUrl]], None], names: list[str], db: str, done: str) -> None:
    from newsloom.store import Store
    from newsloom.watching.steering import urls_named

    with Store(db) as store:
        urls = urls_named(store, names)
        action(store, urls)
    tell(f"{len(urls)} {done}")


def worker(
    db: Db = DB,
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing is due, as for cron.")] = False,
    sites_at_once: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many sites are collected at once.")
    ] = SITES_AT_ONCE,
    metrics: Annotated[
        str | None,
        typer.Option(envvar="NEWSLOOM_METRICS", metavar="[HOST:]PORT", help="Serve Prometheus metrics on this port."),
    ] = None,
    check_days: CheckDays = CHECK_DAYS,
    models: ModelFolder = None,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
) -> None:
    """Collect each watched site when it is due.

    It runs until it is stopped, and then exits with 0. It also sends alerts, and works through queued URLs and
    archives. See docs/watching.md.
    """
    from newsloom.crawl.options import CrawlOptions
    from newsloom.store import Store
    from newsloom.worker import run_worker
    from newsloom.worker.metrics import Metrics

    log_as_json()
    options = CrawlOptions(
        DELAY_SECONDS,
        pictures=picture_folder if pictures else None,
        check_every=timedelta(check_days),
        models=models,
        max_seconds=None if once else TURN_SECONDS,
    )
    with Store(db, create=True) as store:
        counted = Metrics(store)
        if metrics:
            counted.serve(metrics)
        run_worker(store, options, sites_at_once, counted, once=once)

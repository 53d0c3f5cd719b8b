"""`newsloom sites` and `newsloom worker`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom import clock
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
    log_as_json,
    write_listing,
)
from newsloom.defaults import CHECK_DAYS, DB, DELAY_SECONDS, PICTURE_FOLDER, SITES_AT_ONCE, TURN_SECONDS, Render
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.cli.site_lists import Listed
    from newsloom.store.watched import WatchList

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Keep the list of sites that workers collect.")

Named = Annotated[list[str], typer.Argument(metavar="URL|SITE", help="Watched addresses, or their sites.")]

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl", ".opml", ".xml", ".xlsx", ".xls")


@app.command()
def add(
    sources: Annotated[list[str], typer.Argument(metavar="URL|FILE", help="Addresses, or text, CSV or OPML files.")],
    db: Db = DB,
    delay: Annotated[
        str | None, typer.Option(envvar="NEWSLOOM_DELAY", metavar="SECONDS", help="The pause between requests.")
    ] = None,
    every: Annotated[str | None, typer.Option(metavar="SPAN", help="Such as 10m or 1h30m.  [default: auto]")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Leave out stories from before this day.")] = None,
    include: Include = None,
    exclude: Exclude = None,
    render: Annotated[Render | None, typer.Option(help=f"{RENDER_HELP}  [default: auto]")] = None,
    header: Headers = None,
    cookie: Cookies = None,
) -> None:
    """Watch sites, or change the settings of watched ones."""
    from newsloom.cli.site_lists import every_seconds
    from newsloom.fetch.headers import typed_headers
    from newsloom.records.period import as_day
    from newsloom.store import Store
    from newsloom.store.watched import WatchedUrl
    from newsloom.text.spans import as_seconds
    from newsloom.urls import site_of, url_key
    from newsloom.urls.filters import UrlFilter

    patterns = UrlFilter.typed(include, exclude)
    listed = {url_key(each.url): each for source in sources for each in _listed_in(source)}
    headers, now, changes = typed_headers(header or (), cookie or ()), clock.now(), []
    if headers and len({site_of(each.url) for each in listed.values()}) > 1:
        raise InputError("headers and cookies are for one site; add that site by itself")
    for key, each in listed.items():
        pause, pace = each.delay or delay, each.every or every
        settings = {
            "delay_seconds": DELAY_SECONDS if pause is None else as_seconds(pause),
            "every_seconds": every_seconds(pace),
            "since": as_day(since),
            "headers": headers,
            "include": patterns.include,
            "exclude": patterns.exclude,
            "render": render or Render.AUTO,
        }
        given = [
            name
            for name, typed in zip(settings, (pause, pace, since, headers, include, exclude, render), strict=True)
            if typed
        ] + ["may_be_private"]
        changes.append((WatchedUrl(key, each.url, site_of(each.url), now, **settings), given))  # type: ignore[arg-type]
    with Store(db, create=True) as store:
        known = listed.keys() & {each.key for each in store.watched.all()}
        store.watched.add(changes)
    tell(f"{len(listed) - len(known)} added, {len(known)} watched already; 'newsloom worker' collects them")


def _listed_in(source: str) -> list[Listed]:
    from newsloom.cli.site_lists import Listed, read_site_list
    from newsloom.url_lists.mentions import find_urls
    from newsloom.urls import parse_start_url

    folder, slash, _ = source.partition("/")
    has_host = "://" in source or bool(slash and "." in folder.strip("."))
    if ("://" not in source and Path(source).is_file()) or (source.lower().endswith(_LIST_SUFFIXES) and not has_host):
        return read_site_list(Path(source))
    return [Listed(parse_start_url(url)) for url in find_urls(source, is_prose=False) or [source]]


@app.command("list")
def list_(db: Db = DB, as_json: AsJson = False) -> None:
    """List the watched addresses, and how each is doing."""
    from newsloom.store import Store

    with Store(db) as store:
        counts = store.overview.article_counts()
        rows = [each.to_dict() | {"stories": counts.get(each.site, 0)} for each in store.watched.all()]
    if sys.stdout.isatty() and not as_json:
        rows = [
            {name: row[name] for name in ("url", "state", "stories", "last_story_at", "due_at", "problem")}
            for row in rows
        ]
    write_listing(rows, as_json=as_json)


@app.command()
def remove(names: Named, db: Db = DB) -> None:
    """Stop watching sites. Their stories stay."""
    with _chosen(names, db, "removed") as (watched, keys):
        watched.remove(keys)


@app.command()
def pause(names: Named, db: Db = DB) -> None:
    """Leave sites alone until they are resumed."""
    with _chosen(names, db, "paused") as (watched, keys):
        watched.change(keys, paused=True)


@app.command()
def resume(names: Named, db: Db = DB) -> None:
    """Collect paused sites again, at once."""
    with _chosen(names, db, "resumed") as (watched, keys):
        watched.change(keys, paused=False, due_at=clock.now())


@contextmanager
def _chosen(names: list[str], db: str, done: str) -> Iterator[tuple[WatchList, list[str]]]:
    """A name is a watched address or, if none is just that, a site with all its addresses."""
    from newsloom.store import Store
    from newsloom.urls import parse_start_url, url_key

    with Store(db) as store:
        watched, keys = store.watched.all(), []
        for name in names:
            key = url_key(parse_start_url(name))
            found = [each.key for each in watched if each.key == key] or [e.key for e in watched if e.site == key]
            if not found:
                raise InputError("{name} is not watched; 'newsloom sites list' shows what is", name=name)
            keys += found
        yield store.watched, keys
    tell(f"{len(set(keys))} {done}")


def worker(
    db: Db = DB,
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing is due.")] = False,
    sites_at_once: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many sites are collected at once.")
    ] = SITES_AT_ONCE,
    metrics: Annotated[
        str | None, typer.Option(envvar="NEWSLOOM_METRICS", metavar="[HOST:]PORT", help="Serve Prometheus metrics.")
    ] = None,
    check_days: CheckDays = CHECK_DAYS,
    models: ModelFolder = None,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
) -> None:
    """Collect each watched site when it is due, until stopped."""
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

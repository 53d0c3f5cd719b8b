"""`newsloom collect`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.lines import complain, tell
from newsloom.cli.progress import showing_progress
from newsloom.cli.terminal import (
    RENDER_HELP,
    AsJson,
    CheckDays,
    Cookies,
    Db,
    Delay,
    Exclude,
    Headers,
    Include,
    ModelFolder,
    PictureFolder,
    Pictures,
    Since,
    Until,
    stop_on_sigterm,
    write_json,
)
from newsloom.defaults import CHECK_DAYS, DB, DELAY_SECONDS, PICTURE_FOLDER, Render

if TYPE_CHECKING:
    from newsloom.crawl.options import CrawlSummary

_NAMED_LISTS = 3


def collect(
    urls: Annotated[list[str], typer.Argument(metavar="URL", help="Home pages, sections, feeds or sitemaps.")],
    db: Db = DB,
    delay: Delay = DELAY_SECONDS,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Stop each URL after N new stories, and skip the template check. The next run goes on from there.",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    include: Include = None,
    exclude: Exclude = None,
    render: Annotated[Render, typer.Option(help=RENDER_HELP)] = Render.AUTO,
    header: Headers = None,
    cookie: Cookies = None,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
    check_days: CheckDays = CHECK_DAYS,
    models: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Find the stories of each site, and store the new ones.

    Several sites are collected at once, and the store is made if it does not exist. The run ends with a line for each
    URL, which counts its new, known, dropped and failed stories; --json also writes these counts to standard output. It
    exits with 1 if a URL cannot be read, or if its site has given no story at all. See docs/collecting.md.
    """
    from newsloom.api.collection import collect_sites
    from newsloom.bulk.misplaced_lists import refuse_url_list_file
    from newsloom.crawl.options import CrawlOptions, CrawlSummary
    from newsloom.fetch.headers import typed_headers
    from newsloom.records.period import Period, as_day
    from newsloom.urls import parse_start_url
    from newsloom.urls.filters import UrlFilter

    for url in urls:
        refuse_url_list_file(url)
    period = Period(as_day(since), as_day(until))
    options = CrawlOptions(
        delay,
        limit,
        period,
        picture_folder if pictures else None,
        timedelta(check_days),
        models,
        UrlFilter.typed(include, exclude),
        render,
    )
    summaries = [CrawlSummary(url) for url in dict.fromkeys(map(parse_start_url, urls))]
    headers = typed_headers(header or (), cookie or ())
    interrupted = False
    stop_on_sigterm()
    try:
        with showing_progress(lambda: _progress_lines(summaries)):
            collect_sites(summaries, db, options, headers)
    except KeyboardInterrupt:
        interrupted = True
    for summary in summaries:
        if as_json:
            write_json(summary.to_dict())
        report(summary)
    if interrupted:
        raise typer.Exit(130)
    raise typer.Exit(int(any(summary.error for summary in summaries)))


def report(summary: CrawlSummary) -> None:
    """Says how a run went, and what it left undone."""
    for event in summary.events:
        tell(f"{event.site}: {event}")
    if summary.error:
        complain(f"{summary.url}: {summary.error}")
        return
    tell(_line(summary))
    if summary.blocked:
        tell(f"{summary.url}: this run is not complete: {summary.blocked}")
    if unfinished := summary.unfinished_lists:
        first_ones = ", ".join(unfinished[:_NAMED_LISTS])
        tell(f"{summary.url}: {len(unfinished)} lists were left unfinished, such as {first_ones}")
        if summary.waiting:
            tell("the next run goes on from there")
        else:
            tell("'newsloom coverage' says why, and 'newsloom retry --lists SITE' reads them to their ends")


def _line(summary: CrawlSummary) -> str:
    counts = [f"{summary.new} new", f"{summary.known} known", f"{summary.dropped} dropped", f"{summary.failed} failed"]
    rarer = {
        "corrected": summary.corrected,
        "removed": summary.removed,
        "put off": summary.skipped,
        "outside the dates": summary.out_of_range,
        "left out by patterns": summary.excluded,
        "waiting": summary.waiting,
    }
    counts += [f"{count} {name}" for name, count in rarer.items() if count]
    return f"{summary.url}: {', '.join(counts)}"


def _progress_lines(summaries: Sequence[CrawlSummary]) -> list[str]:
    return [_line(summary) for summary in summaries if summary.waiting or len(summaries) == 1]

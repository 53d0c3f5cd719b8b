"""`newsloom fetch`."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.formats import Format, written
from newsloom.cli.lines import json_line, tell
from newsloom.cli.progress import showing_progress
from newsloom.cli.terminal import Delay, ModelFolder, PictureFolder, Pictures, stop_on_sigterm
from newsloom.defaults import DELAY_SECONDS, PICTURE_FOLDER
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.crawl.options import CrawlOptions
    from newsloom.listed.outcomes import Outcome
    from newsloom.listed.plan import Plan


def fetch(
    file: Annotated[
        str, typer.Argument(metavar="FILE|-", help="A list of URLs as text, CSV or JSON Lines; - is standard input.")
    ],
    # Not named `db`, since the setting of that name must not turn the output away.
    into: Annotated[
        str | None,
        typer.Option(
            "--db", metavar="FILE|URL", help="Store the stories instead of writing them. The db setting does not apply."
        ),
    ] = None,
    queue: Annotated[bool, typer.Option("--queue", help="With --db, leave the list to the workers.")] = False,
    format: Annotated[
        Format | None, typer.Option(help="How the stories are written.  [default: jsonl when piped, else markdown]")
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Without --db, note in this file which pages are written, and skip them next time."
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what became of each line to this file, as JSON Lines.")
    ] = None,
    delay: Delay = DELAY_SECONDS,
    models: ModelFolder = None,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
) -> None:
    """Fetch the stories in a list of URLs.

    Many hosts are read side by side. Each line that gave no story is named with the reason, and the run ends with the
    counts. It exits with 1 if the list has lines and none of them could be read. See docs/url-lists.md.
    """
    from newsloom.cli.list_account import Account
    from newsloom.crawl.options import CrawlOptions
    from newsloom.listed.journal import Journal

    if queue and (pictures or not into):
        raise InputError("--queue needs --db, and leaves --pictures to the workers")
    if into and (resume or format):
        raise InputError("--resume and --format are for standard output; a run with --db resumes by itself")
    files = [path.resolve() for path in (Path(file), into and Path(into), resume, report) if path]
    if len(set(files)) < len(files):
        raise InputError("the list, --db, --resume and --report must each name a file of its own")
    options = CrawlOptions(delay, pictures=picture_folder if pictures else None, models=models)
    format = format or (Format.MARKDOWN if sys.stdout.isatty() else Format.JSONL)
    name = "standard input" if file == "-" else file
    stop_on_sigterm()

    with ExitStack() as stack:
        journal = stack.enter_context(Journal(resume))
        plan = _read_plan(file, name, journal.written)
        report_file = stack.enter_context(report.open("wb")) if report else None
        account = Account(name, len(plan), is_queued=queue)
        stack.callback(lambda: tell(account.summary()))
        # A live line would get into the articles that are written to the same terminal.
        if into or not sys.stdout.isatty():
            stack.enter_context(showing_progress(lambda: [account.progress()]))
        for outcome in _outcomes(stack, plan, into, options, queue=queue):
            if outcome.article and not into:
                _write(outcome, format)
                journal.note(outcome.url)
            if report_file:
                report_file.write(json_line(outcome.to_dict()))
            account.note(outcome, is_reported=report is not None)
    raise typer.Exit(int(not account.has_result))


def _read_plan(file: str, name: str, written_urls: Container[str]) -> Plan:
    from newsloom.listed.plan import Plan

    if "://" in file:
        raise InputError("fetch takes a file of addresses; 'newsloom extract' reads a single address")
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as opened:
        try:
            return Plan.of_file(opened, written_urls)
        except InputError as error:
            raise InputError("{path}: {cause}", path=name, cause=error.message) from error


def _outcomes(stack: ExitStack, plan: Plan, db: str | None, options: CrawlOptions, *, queue: bool) -> Iterable[Outcome]:
    from newsloom.api.blocking import results_of
    from newsloom.api.url_lists import list_job
    from newsloom.listed.run import queue_list
    from newsloom.store import Store

    if db and queue:
        return queue_list(stack.enter_context(Store(db, create=True)), plan, options)
    return stack.enter_context(closing(results_of(list_job(plan, db or None, options))))


def _write(outcome: Outcome, format: Format) -> None:
    """Flushed, so that a kill leaves no half line, and nothing is noted that is not written."""
    assert outcome.article is not None
    if format is Format.JSONL:
        record = json_line(outcome.article.to_dict() | {"line": outcome.line, "listed_url": str(outcome.url)})
    else:
        record = written(outcome.article, format)
    sys.stdout.buffer.write(record)
    sys.stdout.buffer.flush()

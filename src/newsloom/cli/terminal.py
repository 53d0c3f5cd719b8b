"""What the commands share: their common options, and how they write data and messages."""

from __future__ import annotations

import logging
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.lines import json_line, text_line
from newsloom.errors import InputError

Db = Annotated[
    str,
    typer.Option(envvar="NEWSLOOM_DB", metavar="FILE|URL", help="The store: an SQLite file or a postgresql:// URL."),
]
Delay = Annotated[
    float,
    typer.Option(envvar="NEWSLOOM_DELAY", metavar="SECONDS", help="The pause between two requests to the same host."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON Lines, also on a terminal.")]
Pictures = Annotated[
    bool, typer.Option("--pictures", help="Save each story's pictures, except those that are small, narrow or blank.")
]
PictureFolder = Annotated[
    Path,
    typer.Option(
        envvar="NEWSLOOM_PICTURE_FOLDER", metavar="FOLDER", help="The folder in which --pictures saves the pictures."
    ),
]

Headers = Annotated[
    list[str] | None,
    typer.Option(metavar="'NAME: VALUE'", help="Send this header, to the URL's own host only. It may be repeated."),
]
Cookies = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Send this cookie, to the URL's own host only. It may be repeated."),
]
Since = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Leave out stories from before this day. Those with no date are kept."),
]
Until = Annotated[
    str | None, typer.Option(metavar="DATE", help="Leave out stories from after this day. Those with no date are kept.")
]
Include = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATTERN", help="Fetch only stories whose URL contains this; * stands for any text. It may be repeated."
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN", help="Fetch no URL that contains this; * stands for any text. It may be repeated."),
]
RENDER_HELP = "When pages are opened in a browser; auto does so where scripts seem to fill the page."
ModelFolder = Annotated[
    Path | None,
    typer.Option(
        "--models",
        envvar="NEWSLOOM_MODELS",
        metavar="FOLDER",
        help="Use the models that 'newsloom train' wrote to this folder.",
    ),
]
Site = Annotated[str | None, typer.Option("--site", metavar="SITE", help="Only this site.")]
SiteName = Annotated[str, typer.Argument(metavar="SITE", help="The site's domain, or any URL on it.")]
CheckDays = Annotated[
    float,
    typer.Option(
        envvar="NEWSLOOM_CHECK_DAYS",
        metavar="DAYS",
        min=0,
        max=3650,
        help="The days between two checks of a site's template; 0 turns the checks off.",
    ),
]


def write_json(value: object) -> None:
    sys.stdout.buffer.write(json_line(value))


def write_text(text: str) -> None:
    sys.stdout.buffer.write(text_line(text))


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        write_text("  ".join(map(str.ljust, row, widths)).rstrip())


def write_listing(rows: Iterable[Mapping[str, object]], *, as_json: bool) -> None:
    """A table on a terminal, and JSON Lines anywhere else."""

    def cell(value: object) -> object:
        if isinstance(value, datetime):
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
        return "" if value is None or value is False else "yes" if value is True else value

    if as_json or not sys.stdout.isatty():
        for row in rows:
            write_json(row)
    elif listed := list(rows):
        write_table([name.replace("_", " ") for name in listed[0]], (list(map(cell, row.values())) for row in listed))


def site_named(name: str) -> str:
    from newsloom.urls import parse_user_url, site_of

    return site_of(parse_user_url(name))


def log_as_json() -> None:
    """For the commands that run unattended. Libraries stay quiet, since their messages may quote a connection."""
    from pythonjsonlogger.orjson import OrjsonFormatter

    handler, names = logging.StreamHandler(), {"levelname": "level", "message": "event"}
    handler.setFormatter(OrjsonFormatter("%(levelname)s %(message)s", rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.CRITICAL)
    logging.getLogger("newsloom").setLevel(logging.INFO)
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)


def stop_on_sigterm() -> None:
    """As on Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def cannot_listen(host: str, port: int, error: OSError) -> InputError:
    return InputError(
        "cannot listen on {host}, port {port}: {cause}; choose another with --port",
        host=host,
        port=port,
        cause=error.strerror,
    )

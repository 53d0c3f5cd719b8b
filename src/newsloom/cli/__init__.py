"""The `newsloom` command. Each command imports what it needs when it runs, so that all start quickly."""

from __future__ import annotations

import os
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from newsloom import __version__
from newsloom.cli import collecting, extracting, finding, labelling, modelling, serving, stored, templating, watching
from newsloom.cli.terminal import complain
from newsloom.errors import InputError, NewsloomError

_SETTINGS_FILE = Path("newsloom.toml")
_SETTINGS = {"check_days", "db", "delay", "host", "metrics", "models", "port", "token", "picture_folder"}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (
    collecting.collect,
    extracting.extract,
    finding.search,
    finding.export,
    stored.coverage,
    stored.dropped,
    stored.restore,
    stored.drop,
    stored.revisions,
    stored.copy,
    watching.worker,
    serving.serve,
    labelling.label,
    modelling.train,
    modelling.evaluate,
    modelling.reread,
):
    app.command()(_command)
app.add_typer(watching.app, name="sites")
app.add_typer(templating.app, name="templates")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"newsloom {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    settings: Annotated[
        Path | None, typer.Option(envvar="NEWSLOOM_SETTINGS", help="A TOML file of settings.  [default: newsloom.toml]")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Collect a news site from nothing but its address."""
    if settings or _SETTINGS_FILE.is_file():
        context.default_map = _for_every_command(context.command, _read_settings(settings or _SETTINGS_FILE))


def _for_every_command(command: object, values: dict[str, Any]) -> dict[str, Any]:
    inner = getattr(command, "commands", {})
    return {name: _for_every_command(each, values) for name, each in inner.items()} or values


def _read_settings(path: Path) -> dict[str, Any]:
    from newsloom.text.encoding import decode

    text = decode(path.read_bytes())
    advice = "; put a path with backslashes in single quotes" if "\\" in text else ""
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError("{path} is not valid TOML: {cause}{advice}", path=path, cause=error, advice=advice) from error
    for name, value in values.items():
        if min(str(value), default=" ") < " ":  # as in "D:\news.db"
            raise InputError(
                "{path}: the setting {name!r} has a line break or a tab in it{advice}",
                path=path,
                name=name,
                advice=advice,
            )
    if unknown := sorted(values.keys() - _SETTINGS):
        raise InputError(
            "{path} has an unknown setting, {value!r}; the settings are {other_value}",
            path=path,
            value=unknown[0],
            other_value=", ".join(sorted(_SETTINGS)),
        )
    return {name: str(value) for name, value in values.items()}


def main() -> None:
    try:
        app()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except NewsloomError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)

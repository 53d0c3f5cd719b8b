"""The Typer application. A command's module is imported only when it is asked for, so that each starts quickly."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command, get_group

from newsloom import __version__
from newsloom.cli import COMMANDS, SETTINGS_FILE


@cache
def _load_command(name: str) -> Any:
    module, _, attribute = COMMANDS[name].partition(".")
    target = getattr(import_module(f"newsloom.cli.{module}"), attribute)
    holder = typer.Typer(add_completion=False, rich_markup_mode=None)
    if isinstance(target, typer.Typer):
        holder.add_typer(target, name=name)
        return get_group(holder).commands[name]
    holder.command(name)(target)
    return get_command(holder)


class _LazyCommands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _load_command(name)

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _LazyCommands()
        super().__init__(**options)


app = typer.Typer(
    cls=_LazyGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(asked: bool) -> None:
    if asked:
        from newsloom.page.compiled import is_compiled

        modules = "compiled" if is_compiled() else "uncompiled"
        print(f"newsloom {__version__} ({modules})")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    settings: Annotated[
        Path | None,
        typer.Option(
            envvar="NEWSLOOM_SETTINGS",
            metavar="FILE",
            help="Read the settings from this TOML file.  [default: newsloom.toml]",
        ),
    ] = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version, and whether the build is compiled.",
        ),
    ] = False,
) -> None:
    """Collect a news site from nothing but its URL."""
    name = context.invoked_subcommand
    if name and (settings or SETTINGS_FILE.is_file()):
        from newsloom.cli.settings import read_settings

        values = read_settings(settings or SETTINGS_FILE)
        context.default_map = {name: _default_map(_load_command(name), values)}


def _default_map(command: object, values: dict[str, str]) -> dict[str, Any]:
    """The settings as the defaults of a command, or of each command in a group."""
    if isinstance(command, TyperGroup):
        return {name: _default_map(inner, values) for name, inner in command.commands.items()}
    return values

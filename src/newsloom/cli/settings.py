"""Reads the TOML file of settings."""

import tomllib
from pathlib import Path

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.text.encoding import decode

SETTINGS = {"check_days", "db", "delay", "host", "metrics", "models", "port", "token", "picture_folder"}


def read_settings(path: Path) -> dict[str, str]:
    """The settings by name, each as it would be typed on the command line."""
    text = decode(path.read_bytes())
    advice = Message("; put a path with backslashes in single quotes") if "\\" in text else ""
    try:
        values = {name: str(value) for name, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError("{path} is not valid TOML: {cause}{advice}", path=path, cause=error, advice=advice) from error
    for name, value in values.items():
        if name not in SETTINGS:
            raise InputError(
                "{path} has an unknown setting, {name!r}; the settings are {known}",
                path=path,
                name=name,
                known=", ".join(sorted(SETTINGS)),
            )
        has_control_character = any(character < " " for character in value)  # as "D:\news.db" has
        if has_control_character:
            raise InputError(
                "{path}: the setting {name!r} has a line break or a tab in it{advice}",
                path=path,
                name=name,
                advice=advice,
            )
    return values

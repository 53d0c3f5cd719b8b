"""Reads `written.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "written.toml").read_text("utf-8"))


def notices() -> list[tuple[str, str]]:
    return [(title, text) for title, text in _written()["notices"]]


def link_texts(kind: str) -> set[str]:
    return set(_written()[kind])


def page_titles(kind: str, language: str | None) -> list[str]:
    return list(_written()["titles"].get(kind, {}).get(language, []))

"""Reads `written.toml` and `written_lines.toml`, the model-written examples of what the corpus lacks."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _written(name: str = "written.toml") -> dict[str, Any]:
    return tomllib.loads((files(__package__) / name).read_text("utf-8"))


def notices() -> list[tuple[str, str]]:
    """The title and the text of each error notice."""
    return [(title, text) for title, text in _written()["notices"]]


def link_texts(kind: str) -> set[str]:
    """The words of menus that lead to "sections" or to "services"."""
    return set(_written()[kind])


def page_titles(kind: str, language: str | None) -> list[str]:
    """What sites call their own pages of a kind of noise, such as "Careers"."""
    return list(_written()["titles"].get(kind, {}).get(language, []))


def written_lines(kind: str, language: str | None) -> list[str]:
    """The lines of a kind in `written_lines.toml`, such as promotions, with their blanks still to be filled."""
    return list(_written("written_lines.toml").get(language or "", {}).get(kind, []))

"""Reads `written.toml` and the folder `written_lines`, the model-written examples of what the corpus lacks."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LINK = re.compile(r"\[(.*?)\]")
"""In a written line, brackets mark what may be a link."""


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
    """A language's lines of a kind, such as promotions, with their blanks still to be filled."""
    name = f"written_lines/{language}.toml"
    if not (files(__package__) / name).is_file():
        return []
    return list(_written(name).get(kind, []))


def without_links(line: str) -> str:
    return LINK.sub(r"\1", line)

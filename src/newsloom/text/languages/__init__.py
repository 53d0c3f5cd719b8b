"""The words that rules and features look for, one TOML file for a language. `en.toml` explains the keys."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files

Terms = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    by: Terms
    roles: Terms
    helpers: Terms
    conjunctions: Terms
    name_ends: Terms
    not_names: Terms
    surnames: Terms
    outlets: Terms
    source: Terms
    agencies: Terms
    published: Terms
    modified: Terms
    months: Terms
    morning: Terms
    afternoon: Terms
    zones: Terms
    ago: Terms
    units: Terms
    days: Terms
    credits: Terms
    promotion: Terms
    paywall: Terms
    next_page: Terms
    comments: Terms
    needs_scripts: Terms


CUES = (
    "by",
    "roles",
    "helpers",
    "outlets",
    "source",
    "agencies",
    "published",
    "modified",
    "months",
    "credits",
    "promotion",
    "paywall",
    "next_page",
)
"""The lists that the networks count in each node."""


@cache
def _files() -> dict[str, dict[str, list[str]]]:
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=lambda f: f.name)
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in found}


@cache
def _merged(*codes: str) -> Vocabulary:
    def terms(key: str) -> Terms:
        return tuple(dict.fromkeys(term for code in codes for term in _files()[code].get(key, [])))

    return Vocabulary(**{field.name: terms(field.name) for field in fields(Vocabulary)})


def vocabulary(language: str | None) -> Vocabulary:
    """The language's words, with the English that themes leave in pages of every language."""
    return _merged("en", language) if language and language != "en" and language in _files() else _merged("en")


def every_language() -> Vocabulary:
    return _merged(*_files())


def any_of(terms: Iterable[str]) -> str:
    """A pattern for any of the terms, the longest first, and as whole words in scripts that have spaces."""
    spaced: list[str] = []
    unspaced: list[str] = []
    for term in sorted(terms, key=len, reverse=True):
        (spaced if term[0].isalpha() and not "\u3000" < term[0] < "\ua000" else unspaced).append(re.escape(term))
    letter = r"[^\W\d_]"
    options = [*unspaced, *([rf"(?<!{letter})(?:{'|'.join(spaced)})(?!{letter})"] if spaced else [])]
    return f"(?:{'|'.join(options) or '(?!)'})"


def meanings(terms: Terms) -> dict[str, str]:
    """Reads terms of the form `word=meaning`."""
    return dict(term.split("=") for term in terms)

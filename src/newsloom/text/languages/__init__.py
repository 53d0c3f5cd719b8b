"""The words that rules and features look for, one TOML file for a language. `en.toml` explains the keys."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path

Terms = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    by: Terms
    weak_by: Terms
    opening_by: Terms
    titles: Terms
    roles: Terms
    teams: Terms
    helpers: Terms
    conjunctions: Terms
    joined_conjunctions: Terms
    articles: Terms
    name_ends: Terms
    not_names: Terms
    accounts: Terms
    places: Terms
    place_starts: Terms
    place_ends: Terms
    weekdays: Terms
    surnames: Terms
    outlets: Terms
    mastheads: Terms
    source: Terms
    weak_source: Terms
    not_sources: Terms
    desks: Terms
    agencies: Terms
    published: Terms
    modified: Terms
    months: Terms
    calendar_months: Terms
    eras: Terms
    morning: Terms
    afternoon: Terms
    zones: Terms
    home_zone: Terms
    ago: Terms
    units: Terms
    one: Terms
    days: Terms
    today_is: Terms
    credits: Terms
    promotion: Terms
    paywall: Terms
    next_page: Terms
    comments: Terms
    needs_scripts: Terms
    load_more: Terms
    walls: Terms
    removed: Terms
    corrections: Terms
    offers: Terms
    about_pages: Terms
    legal_pages: Terms
    live_blogs: Terms
    other_folders: Terms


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
def _codes() -> tuple[str, ...]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return tuple(file.stem for file in files)


@cache
def _read(code: str) -> dict[str, list[str]]:
    return tomllib.loads((Path(__file__).parent / f"{code}.toml").read_text("utf-8"))


@cache
def _merged(*codes: str) -> Vocabulary:
    def terms(key: str) -> Terms:
        return tuple(dict.fromkeys(term for code in codes for term in _read(code).get(key, [])))

    return Vocabulary(**{field.name: terms(field.name) for field in fields(Vocabulary)})


@lru_cache(maxsize=256)
def vocabulary(language: str | None) -> Vocabulary:
    """The language's words, with the English that themes leave in pages of every language."""
    if language != "en" and language in _codes():
        return _merged("en", language)
    return _merged("en")


def every_language() -> Vocabulary:
    """The words of all languages together."""
    return _merged(*_codes())


def own_terms(language: str, key: str) -> Terms:
    """A list of the language's own file, without the English one."""
    return tuple(_read(language).get(key, [])) if language in _codes() else ()


@cache
def given_names() -> frozenset[str]:
    """Common given names of many languages, in lower case."""
    lines = Path(__file__).with_name("given_names.txt").read_text("utf-8").splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())


def line_cues(kind: str) -> Terms:
    """The words of all languages that mark a kind of line, such as "captions". Only training reads these files."""
    files = sorted(Path(__file__).with_name("line_cues").glob("*.toml"))
    return tuple(term for file in files for term in _read(f"line_cues/{file.stem}").get(kind, []))


def is_whole_word(term: str) -> bool:
    """Whether the term counts only where no letter adjoins it. That is so in scripts that have spaces."""
    is_unspaced = "\u3000" < term[0] < "\ua000" or "\u0e00" < term[0] < "\u0e80"
    return term[0].isalpha() and not is_unspaced


def any_of(terms: Iterable[str]) -> str:
    """A pattern for any of the terms, the longest first, and as whole words in scripts that have spaces."""
    whole_words = []
    options = []
    for term in sorted(terms, key=len, reverse=True):
        if is_whole_word(term):
            whole_words.append(re.escape(term))
        else:
            options.append(re.escape(term))
    if whole_words:
        letter = r"[^\W\d_]"
        options.append(f"(?<!{letter})(?:{'|'.join(whole_words)})(?!{letter})")
    if not options:
        return "(?!)"
    return f"(?:{'|'.join(options)})"


def meanings(terms: Terms) -> dict[str, str]:
    """Reads terms of the form `word=meaning`."""
    return dict(term.split("=") for term in terms)

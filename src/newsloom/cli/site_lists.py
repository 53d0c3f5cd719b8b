"""Reads the sites to watch, and their settings, from a list or an OPML file."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from pathlib import Path

import turbohtml

from newsloom.errors import InputError
from newsloom.text.encoding import decode
from newsloom.text.spans import as_seconds
from newsloom.url_lists import ListedRow, read_url_list
from newsloom.urls import parse_start_url

# Some hundred thousand sites. A larger file was named by mistake.
_MAX_BYTES = 20_000_000
_MIN_EVERY_SECONDS = 0.1


@dataclass(frozen=True)
class Listed:
    url: str
    delay: str | None = None
    every: str | None = None


def every_seconds(typed: str | None) -> float | None:
    """None leaves the pace to the schedule."""
    if typed is None or typed.strip().lower() in {"auto", "自动"}:
        return None
    return as_seconds(typed, least=_MIN_EVERY_SECONDS)


def read_site_list(path: Path) -> list[Listed]:
    """All or nothing: a line that is meant to name a site and does not is an error."""
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError("{path} is over 20 MB, which is too large for a list of sites", path=path)
    text = decode(data)
    try:
        if re.search(r"<opml\b", text, re.IGNORECASE):
            listed = _from_opml(text)
        else:
            listed = [each for row in read_url_list(io.BytesIO(data)) for each in _from_row(row)]
    except InputError as error:
        raise InputError("{path}: {cause}", path=path, cause=error.message) from error
    if not listed:
        raise InputError("{path} names no site", path=path)
    return listed


def _from_opml(text: str) -> list[Listed]:
    """The feed where there is one, since a reader's list often has several sections of one site."""
    # Feed readers write OPML that is not well-formed, so the HTML parser reads it. It needs each tag closed.
    closed = re.sub(r"<outline\b", "</outline><outline", text, flags=re.IGNORECASE)
    listed = []
    for outline in turbohtml.parse(closed).iter_elements("outline"):
        url = (outline.attr("xmlurl") or outline.attr("htmlurl") or outline.attr("url") or "").strip()
        if url:
            listed.append(Listed(parse_start_url(re.sub(r"^feed:(?://)?(?=.)", "", url))))
    return listed


def _from_row(row: ListedRow) -> list[Listed]:
    delay = row.cells.get("delay") or None
    every = row.cells.get("every") or None
    try:
        if row.problem:
            raise InputError(row.problem)
        as_seconds(delay or "0")
        every_seconds(every)
    except InputError as error:
        raise InputError("line {number}: {cause}", number=row.line, cause=error.message) from error
    return [Listed(url, delay, every) for url in row.urls]

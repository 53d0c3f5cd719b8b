"""Reads the sites to watch, and their settings, from what a user typed, pasted or saved."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass, field
from pathlib import Path

import turbohtml

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.text.encoding import decode
from newsloom.url_lists import ListedRow, read_url_list
from newsloom.url_lists.mentions import find_urls
from newsloom.urls import host_of, origin_of, parse_start_url
from newsloom.urls.parsing import SchemelessUrl
from newsloom.watching.settings import Settings, typed_settings

# Some hundred thousand sites. A larger file was named by mistake.
_MAX_BYTES = 20_000_000
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class ListedSite:
    url: str
    settings: Settings = field(default_factory=Settings)
    line: int | None = None


@dataclass(frozen=True)
class Refusal:
    text: str
    """The line or the address, for the user to correct."""
    problem: Message
    line: int | None = None


@dataclass(frozen=True)
class SiteList:
    sites: list[ListedSite] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def parse_site_url(typed: str) -> str:
    """A lone word is a mistake more often than it is a machine's name, so such a name needs a scheme or a port."""
    url = parse_start_url(typed)
    host = host_of(url)
    is_word = re.fullmatch(r"[\w-]+", host) and origin_of(url).endswith(host) and host != "localhost"
    # A browser reads a lone number as an IP address.
    is_number = typed.strip().isdecimal()
    if isinstance(url, SchemelessUrl) and (is_word or is_number):
        raise InputError("{typed!r} is not a web address; give one such as https://example.org/", typed=typed[:200])
    return url


def typed_sites(typed: str) -> list[ListedSite]:
    """The addresses in one argument of a command."""
    return [ListedSite(parse_site_url(url)) for url in find_urls(typed, is_prose=False) or [typed]]


def read_sites(data: bytes) -> SiteList:
    """Text, CSV, JSON Lines or OPML. Only what is no list at all raises `InputError`."""
    text = decode(data)
    listed = SiteList()
    if re.search(r"<opml\b", text, re.IGNORECASE):
        for url in _urls_in_opml(text):
            try:
                listed.sites.append(ListedSite(parse_site_url(url)))
            except InputError as error:
                listed.refusals.append(Refusal(url, error.message))
        return listed
    lines = dict(enumerate(_LINE_END.split(text), 1))
    for row in read_url_list(io.BytesIO(data)):
        line = lines.get(row.line, "").strip()
        try:
            listed.sites.extend(_sites_in_row(row, line))
        except InputError as error:
            listed.refusals.append(Refusal(line, error.message, row.line))
    return listed


def read_site_list(path: Path) -> list[ListedSite]:
    """All or nothing: a line that is meant to name a site and does not is an error."""
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError("{path} is over 20 MB, which is too large for a list of sites", path=path)
    try:
        listed = read_sites(data)
    except InputError as error:
        raise InputError("{path}: {cause}", path=path, cause=error.message) from error
    if listed.refusals:
        first = listed.refusals[0]
        cause = first.problem
        if first.line:
            cause = Message("line {number}: {cause}", number=first.line, cause=cause)
        raise InputError("{path}: {cause}", path=path, cause=cause)
    if not listed.sites:
        raise InputError("{path} names no site", path=path)
    return listed.sites


def _urls_in_opml(text: str) -> list[str]:
    """The feed where there is one, since a reader's list often has several sections of one site."""
    # Feed readers write OPML that is not well-formed, so the HTML parser reads it. It needs each tag closed.
    closed = re.sub(r"<outline\b", "</outline><outline", text, flags=re.IGNORECASE)
    urls = []
    for outline in turbohtml.parse(closed).iter_elements("outline"):
        url = (outline.attr("xmlurl") or outline.attr("htmlurl") or outline.attr("url") or "").strip()
        if url:
            urls.append(re.sub(r"^feed:(?://)?(?=.)", "", url))
    return urls


def _sites_in_row(row: ListedRow, line: str) -> list[ListedSite]:
    if row.problem and row.cells:
        raise InputError(row.problem)
    # An address such as localhost:8000 is found only if it has a line to itself.
    urls = row.urls or [parse_site_url(line)]
    settings = typed_settings(delay=row.cells.get("delay") or None, every=row.cells.get("every") or None)
    return [ListedSite(url, settings, row.line) for url in urls]

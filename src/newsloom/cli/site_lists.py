"""Reads the URLs of sites from a text, CSV or OPML file."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import clevercsv
import turbohtml

from newsloom.errors import InputError
from newsloom.text.encoding import decode
from newsloom.urls import parse_start_url

# Some hundred thousand sites. A larger file was named by mistake.
_MAX_BYTES = 20_000_000
_DELIMITERS = ["\t", ",", ";"]
# Enough to outweigh a title and notes above a table. Sniffing is slow, so the rest is left out.
_SNIFFED_LINES = 100
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_URL_FORM = re.compile(
    r"(?:https?://\S+|(?://)?(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--\w+)\.?(?::\d+)?(?:[/?#]\S*)?)", re.IGNORECASE
)
_URL_COLUMNS = {
    *("url", "urls", "site", "sites", "address", "link", "feed", "website", "homepage", "domain"),
    *("网址", "地址", "链接"),
}
_BLANKS = " \t\u00a0\u3000\u200b\ufeff\"'<>“”"


@dataclass(frozen=True)
class Listed:
    url: str
    delay: str | None = None
    every: str | None = None


def read_site_list(path: Path) -> list[Listed]:
    """All or nothing: a line that is meant to name a site and does not is an error."""
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES or data.startswith(_WORKBOOK_MAGIC):
        raise InputError("{path} is a workbook, an archive or over 20 MB; save the list as CSV or text", path=path)
    text = decode(data)
    is_opml = re.search(r"<opml\b", text, re.IGNORECASE)
    try:
        listed = _from_opml(text) if is_opml else _from_rows(text)
    except (InputError, csv.Error, clevercsv.Error) as error:
        raise InputError("{path}: {cause}", path=path, cause=error) from error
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


def _from_rows(text: str) -> list[Listed]:
    rows = _read_rows(text)
    # A title may stand above the header, and a row of units below it.
    above = list(takewhile(lambda row: not _url_in(row[1]), rows))
    headers = [[cell.lower() for cell in cells] for _, cells in reversed(above)]
    names = max(headers, key=lambda cells: not _URL_COLUMNS.isdisjoint(cells), default=[])
    is_mistyped_url = len(names) == 1 and names[0] not in _URL_COLUMNS
    if is_mistyped_url:
        above, names = [], []
    listed = []
    for number, cells in rows[len(above) :]:
        named = dict(zip(names, cells, strict=False))
        likely = [named[name] for name in sorted(named.keys() & _URL_COLUMNS, reverse=True)]
        url = _url_in(likely + cells)
        if url is None:
            raise InputError("line {number} has no web address", number=number)
        listed.append(Listed(parse_start_url(url), named.get("delay") or None, named.get("every") or None))
    return listed


def _read_rows(text: str) -> list[tuple[int, list[str]]]:
    """The line number and the cells of each row that is neither empty nor a comment."""
    lines = re.split(r"\r\n?|\n", text.replace("\x1a", ""))
    lines = ["" if line.lstrip().startswith(("#", "sep=")) else line for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=_delimiter_of(lines))
    rows = []
    for row in reader:
        cells = [cell.strip(_BLANKS) for cell in row]
        if any(cells):
            rows.append((reader.line_num, cells))
    return rows


def _delimiter_of(lines: list[str]) -> str:
    sample = [line for line in lines if line.strip()][:_SNIFFED_LINES]
    if _is_plain_list(sample):
        return "\t"
    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or "\t"


def _is_plain_list(lines: list[str]) -> bool:
    """Whether the file begins with a URL on a line of its own. A comma or a semicolon then belongs to its URL."""
    for line in lines:
        bare = re.split(r"\s+#", line)[0].strip(_BLANKS)
        has_second_cell = re.search(r"[,;](?:[^/]*$|https?:)", bare)
        if has_second_cell:
            return False
        if _URL_FORM.fullmatch(bare):
            return True
    return False


def _url_in(cells: list[str]) -> str | None:
    """One with a scheme goes first, since a site's name may look like a URL too."""
    words = [word for cell in cells for word in re.split(r"\s+#", cell)[0].split()]
    found = [word for word in words if _URL_FORM.fullmatch(word) and ("://" in word or "@" not in word)]
    return next((word for word in found if "://" in word), found[0] if found else None)

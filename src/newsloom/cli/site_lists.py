"""Reads the addresses of sites from a text, CSV or OPML file."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import turbohtml

from newsloom.errors import InputError
from newsloom.text.encoding import decode
from newsloom.urls import parse_user_url

_MAX_BYTES = 20_000_000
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
    if len(data) > _MAX_BYTES or data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("{path} is a workbook, an archive or over 20 MB; save the list as CSV or text", path=path)
    text = decode(data)
    try:
        listed = _from_opml(text) if re.search(r"<opml\b", text[:2000], re.IGNORECASE) else _from_rows(text)
    except (InputError, csv.Error) as error:
        raise InputError("{path}: {cause}", path=path, cause=error) from error
    if not listed:
        raise InputError("{path} names no site", path=path)
    return listed


def _from_opml(text: str) -> list[Listed]:
    """The feed where there is one, since a reader's list often has several sections of one site."""
    # Feed readers write OPML that is not well-formed, so the HTML parser reads it. It needs each tag closed.
    outlines = turbohtml.parse(re.sub(r"<outline\b", "</outline><outline", text, flags=re.IGNORECASE)).iter_elements(
        "outline"
    )
    named = (each.attr("xmlurl") or each.attr("htmlurl") or each.attr("url") for each in outlines)
    return [
        Listed(parse_user_url(re.sub(r"^feed:(?://)?(?=.)", "", url.strip()))) for url in named if url and url.strip()
    ]


def _from_rows(text: str) -> list[Listed]:
    lines = re.split(r"\r\n?|\n", text.replace("\x1a", ""))
    lines = ["" if line.lstrip().startswith(("#", "sep=")) else line for line in lines]
    # A title may stand above a table, so the first line that has an address, or the header before it, shows its form.
    filled = [line for line in lines if line.strip()]
    opening = next((n for n, line in enumerate(filled) if _url_in(re.split(r'[,;\t"]', line))), 0)
    first = filled[max(0, opening - 1)] if filled else ""
    # In a plain list, a comma or a semicolon belongs to its address.
    is_plain = _URL_FORM.fullmatch(bare := first.strip(_BLANKS)) and not re.search(r"[,;](?:[^/]*$|https?:)", bare)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter="\t" if is_plain else max("\t,;", key=first.count))
    rows = [(reader.line_num, cells) for row in reader if any(cells := [cell.strip(_BLANKS) for cell in row])]
    above = list(takewhile(lambda row: not _url_in(row[1]), rows))
    headers = [[cell.lower() for cell in cells] for _, cells in reversed(above)]
    names = max(headers, key=lambda cells: not _URL_COLUMNS.isdisjoint(cells), default=[])
    if len(names) == 1 and names[0] not in _URL_COLUMNS:  # a mistyped address, and no header
        above, names = [], []
    listed = []
    for number, cells in rows[len(above) :]:
        named = dict(zip(names, cells, strict=False))
        likely = [named[name] for name in sorted(named.keys() & _URL_COLUMNS, reverse=True)]
        if not (address := _url_in(likely + cells)):
            raise InputError("line {number} has no web address", number=number)
        listed.append(Listed(parse_user_url(address), named.get("delay") or None, named.get("every") or None))
    return listed


def _url_in(cells: list[str]) -> str | None:
    """One with a scheme goes first, since a site's name may look like an address too."""
    words = [word for cell in cells for word in re.split(r"\s+#", cell)[0].split()]
    found = [word for word in words if _URL_FORM.fullmatch(word) and ("://" in word or "@" not in word)]
    return next((word for word in found if "://" in word), found[0] if found else None)

"""Scans a sitemap for its entries, one at a time.

Many sitemaps are not well-formed XML, and one may have 50 MB, so no tree is built.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from html.entities import html5

CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
COMMENT = r"<!--.*?(?:-->|\Z)"

# An entity needs its semicolon. HTML would read the bare "&section=5" of a URL as "§ion=5".
_ESCAPE = re.compile(rf"{CDATA}|&(?:#\d{{1,7}}|#[xX][\da-fA-F]{{1,6}}|\w+);", re.DOTALL)


def scan_entries(text: str, prefix: str) -> Iterator[dict[str, str]]:
    """Each entry's `loc`, and its `lastmod` and `publication_date` if it has them.

    `prefix` is that of the root element, such as "sm:". Under any other, `loc` is an image's or a video's.
    """
    token = re.compile(
        rf"{COMMENT}|{CDATA}|<(?:{prefix}|[\w-]+:(?=publication_date))?"
        rf"(?:(url|sitemap)[\s>]|(loc|lastmod|publication_date)(?:\s[^<>]*)?>((?:[^<]++|{CDATA})*+))",
        re.DOTALL | re.IGNORECASE,
    )
    fields: dict[str, str] = {}
    for match in token.finditer(text):
        entry_tag, name, value = match.groups()
        if name:
            if "&" in value or "<" in value:
                value = _ESCAPE.sub(_unescaped, value)
            fields.setdefault(name.lower(), value.strip())
        elif entry_tag:
            if fields.get("loc"):
                yield fields
            fields = {}
    if fields.get("loc"):
        yield fields


def _unescaped(match: re.Match[str]) -> str:
    written = match[0]
    if written.startswith("&#"):
        return html.unescape(written)
    if written.startswith("&"):
        return html5.get(written[1:], written)
    return written[len("<![CDATA[") :].removesuffix("]]>")

"""Reads RSS, Atom and sitemaps."""

from __future__ import annotations

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import turbohtml

from newsloom.errors import InputError
from newsloom.extraction.fields.times import time_reader
from newsloom.text.encoding import decode
from newsloom.urls import resolve

MAX_SITEMAP_BYTES = 52_428_800
"""The limit that the sitemaps protocol sets."""
_ROOT = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+(?=<(\w+:|)(rss|feed|RDF|urlset|sitemapindex)\b)",
    re.DOTALL,
)
_URL_LINES = re.compile(r"(?:\s*+https?://[^\s<>]++)++\s*+\Z")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_HALF_EMOJI = re.compile(r"&#(?:xd[89a-f]\w\w|5[5-7]\d{3});", re.IGNORECASE)
"""Some systems write an emoji as two surrogates, on which feedparser gives up the whole feed."""
_OPENING = 4000


@dataclass(frozen=True, slots=True)
class Item:
    url: str
    published: date | None = None
    changed: date | None = None
    """A sitemap's `lastmod`: the story is no younger than this, and may be much older."""


@dataclass(frozen=True)
class Listing:
    is_feed: bool
    stories: tuple[Item, ...] = ()
    sitemaps: tuple[Item, ...] = ()


def read_listing(data: bytes, url: str, content_type: str | None) -> Listing | None:
    """None if the data is neither a feed nor a sitemap."""
    data = _unzipped(data) if data.startswith(b"\x1f\x8b") else data
    text = decode(data, content_type)
    if (root := _ROOT.match(text, 0, _OPENING)) is None:
        return _text_sitemap(text)
    # Without its prologue, the file can declare no entity that would swell it.
    text, (prefix, name) = text[root.end() :], root.groups()
    if name not in {"urlset", "sitemapindex"}:
        return Listing(is_feed=True, stories=tuple(_feed_items(text, url)))
    text = text.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
    if name == "sitemapindex":
        return Listing(is_feed=False, sitemaps=tuple(_sitemap_items(text, "sitemap", url)))
    return Listing(is_feed=False, stories=tuple(_sitemap_items(text, "url", url)))


def _feed_items(text: str, url: str) -> Iterator[Item]:
    import feedparser  # slow to import, and most commands read no feed

    head = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    # As a stream, since feedparser would open a string that names a file or an address.
    stream = io.BytesIO(_HALF_EMOJI.sub("", text).encode())
    try:
        feed = feedparser.parse(stream, response_headers=head, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # it lets errors of many types out
        raise InputError("the feed is damaged") from error
    for entry in feed.entries:
        if (link := entry.get("link")) and (target := resolve(link, url)):
            yield Item(target, _entry_day(dict(entry), "published"), _entry_day(dict(entry), "updated"))


def _entry_day(entry: dict[str, Any], key: str) -> date | None:
    """The day as written or, in a form that only feedparser knows, in UTC."""
    in_utc = entry.get(f"{key}_parsed")
    return _day(entry.get(key)) or (_day(f"{in_utc[0]}-{in_utc[1]}-{in_utc[2]}") if in_utc else None)


def _text_sitemap(text: str) -> Listing | None:
    """The protocol also allows a file with an address on each line."""
    if not _URL_LINES.match(text):
        return None
    return Listing(is_feed=False, stories=tuple(map(Item, filter(None, map(resolve, text.split())))))


def _unzipped(data: bytes) -> bytes:
    try:
        unzipped = zlib.decompressobj(wbits=31).decompress(data, MAX_SITEMAP_BYTES + 1)
    except zlib.error as error:
        raise InputError("the gzip file is damaged") from error
    if len(unzipped) > MAX_SITEMAP_BYTES:
        raise InputError("the sitemap unpacks to more than the limit of 50 MB")
    return unzipped


def _sitemap_items(text: str, tag: str, url: str) -> Iterator[Item]:
    # Many sitemaps are not well-formed XML, so the HTML parser reads them. It knows no CDATA.
    document = turbohtml.parse(_CDATA.sub(lambda data: turbohtml.escape(data[1]), text), positions=False)
    for entry in document.iter_elements(tag):
        told: dict[str, str] = {}
        for element in entry.iter_elements(("loc", "lastmod", "news:publication_date", "n:publication_date")):
            told.setdefault(element.tag.rpartition(":")[2], element.text)
            if len(told) == 3:
                break
        if "loc" in told and (target := resolve(told["loc"], url)):
            yield Item(target, _day(told.get("publication_date")), _day(told.get("lastmod")))


def _day(text: str | None) -> date | None:
    stamps = time_reader("en").read(text.strip()[:60]) if text else []
    return stamps[0].day if stamps else None

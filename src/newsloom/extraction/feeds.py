"""Reads RSS, Atom and sitemaps."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import turbohtml
from turbohtml.extract import feed

from newsloom.addresses import resolve
from newsloom.errors import InputError
from newsloom.extraction.times import time_reader
from newsloom.page.document import decode

MAX_SITEMAP_BYTES = 52_428_800
"""The limit that the sitemaps protocol sets."""
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)\b", re.S)
_CDATA = re.compile(r"<!\[CDATA\[([^\]<]*)\]\]>")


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
    root = _ROOT.match(decode(data[:4000], content_type))
    if root is None:
        return None
    text = decode(data, content_type)
    if root[1] == "sitemapindex":
        return Listing(is_feed=False, sitemaps=tuple(_sitemap_items(text, "sitemap", url)))
    if root[1] == "urlset":
        return Listing(is_feed=False, stories=tuple(_sitemap_items(text, "url", url)))
    parsed = feed(text.lstrip())
    items = [
        Item(target, _day(entry.published), _day(entry.updated))
        for entry in (parsed.entries if parsed else ())
        if entry.link and (target := resolve(entry.link, url))
    ]
    return Listing(is_feed=True, stories=tuple(items))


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

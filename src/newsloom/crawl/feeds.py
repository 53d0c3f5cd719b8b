"""Reads RSS, Atom, JSON Feed and sitemaps."""

from __future__ import annotations

import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

import orjson

from newsloom.crawl.sitemaps import CDATA, COMMENT, scan_entries
from newsloom.errors import InputError
from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.times import time_reader
from newsloom.text.encoding import decode
from newsloom.urls import resolve

MAX_SITEMAP_BYTES = 52_428_800
"""The limit that the sitemaps protocol sets."""
# Room for a licence comment, or for a screenful of PHP warnings, before the root element.
_MAX_PROLOGUE_CHARS = 20_000
# Longer than any written date, and a bound on the time spent on what is none.
_MAX_DATE_CHARS = 60
# Systems write a missing time as zero, which is this day or, in the Americas, the one before.
_UNIX_EPOCH = date(1970, 1, 1)

_ROOT_TAG = r"<(?P<prefix>\w+:|)(?P<name>rss|feed|RDF|urlset|sitemapindex)[\s/>]"
_HTML_TAG = r"(?i:<(?:!doctype html|html|head|body|title|meta|script)\b)"
_FIRST_TAG = re.compile(f"{COMMENT}|{_ROOT_TAG}|(?P<html>{_HTML_TAG})", re.DOTALL)
_URL_LINES = re.compile(r"(?:\s*+https?://[^\s<>]++)++\s*+\Z")
_JSON_OBJECT = re.compile(r"\s*\{")
_JSON_FEED_VERSION = re.compile(r"jsonfeed\.org\\?/version")
_BARE_AMPERSAND = re.compile(rf"{CDATA}|&(?!#?\w+;)", re.DOTALL)
_HALF_EMOJI = re.compile(r"&#(?:xd[89a-f]\w\w|5[5-7]\d{3});", re.IGNORECASE)
"""Some systems write an emoji as two surrogates, on which feedparser gives up the whole feed."""
_DC_DATE = re.compile(r"(</?)dc:date(?=[\s>])")


@dataclass(frozen=True, slots=True)
class Item:
    url: str
    published: date | None = None
    changed: date | None = None
    """A sitemap's `lastmod` or a feed's `updated`: the article is no younger than this, and may be much older."""
    published_text: str | None = field(default=None, compare=False)
    changed_text: str | None = field(default=None, compare=False)
    """The two times as they are written. Reading them exactly takes too long to do for all of a sitemap."""

    @classmethod
    def written(cls, url: str, published: object, changed: object) -> Item:
        published_text = _date_text(published)
        changed_text = _date_text(changed)
        return cls(url, _day(published_text), _day(changed_text), published_text, changed_text)

    @property
    def publication_time(self) -> str | None:
        """In ISO 8601, as exact as it is written."""
        stamp = _stamp(self.published_text) if self.published else None
        return stamp.isoformat() if stamp else None

    @property
    def last_change(self) -> Stamp | None:
        return _stamp(self.changed_text or self.published_text)


@dataclass(frozen=True)
class Listing:
    is_feed: bool
    articles: Iterable[Item] = ()
    """A sitemap's are read as they are asked for, and anew on each pass."""
    sitemaps: tuple[Item, ...] = ()


@dataclass(frozen=True)
class _LazyItems:
    read: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.read()


def read_listing(data: bytes, url: str, content_type: str | None) -> Listing | None:
    """Reads a feed or a sitemap, which may be gzipped. Gives None if the data is neither."""
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data)
    text = decode(data, content_type)
    if _JSON_OBJECT.match(text) and _JSON_FEED_VERSION.search(text):
        return Listing(is_feed=True, articles=tuple(_json_feed_items(text, url)))
    if _URL_LINES.match(text):
        return Listing(is_feed=False, articles=_LazyItems(partial(_text_sitemap_items, text)))
    root = _find_root(text)
    if root is None:
        return None
    if root["name"] == "urlset":
        return Listing(is_feed=False, articles=_LazyItems(partial(_sitemap_items, text, root["prefix"], url)))
    if root["name"] == "sitemapindex":
        return Listing(is_feed=False, sitemaps=tuple(_sitemap_items(text, root["prefix"], url)))
    # Without its prologue, the feed can declare no entity that would swell it.
    return Listing(is_feed=True, articles=tuple(_feed_items(text[root.start() :], url)))


def _unzipped(data: bytes) -> bytes:
    try:
        unzipped = zlib.decompressobj(wbits=31).decompress(data, MAX_SITEMAP_BYTES + 1)
    except zlib.error as error:
        raise InputError("the gzip file is damaged") from error
    if len(unzipped) > MAX_SITEMAP_BYTES:
        raise InputError("the sitemap unpacks to more than the limit of 50 MB")
    return unzipped


def _find_root(text: str) -> re.Match[str] | None:
    """The root element of a feed or a sitemap. Anything but the start of an HTML page may stand before it."""
    for tag in _FIRST_TAG.finditer(text, 0, _MAX_PROLOGUE_CHARS):
        if tag["html"]:
            return None
        if tag["name"]:
            return tag
    return None


def _sitemap_items(text: str, prefix: str, url: str) -> Iterator[Item]:
    for entry in scan_entries(text, prefix):
        if target := resolve(entry["loc"], url):
            yield Item.written(target, entry.get("publication_date"), entry.get("lastmod"))


def _text_sitemap_items(text: str) -> Iterator[Item]:
    """The protocol also allows a file with a URL on each line."""
    for line in re.finditer(r"\S+", text):
        if target := resolve(line[0]):
            yield Item(target)


def _feed_items(text: str, url: str) -> Iterator[Item]:
    import feedparser  # slow to import, and most commands read no feed

    text = _HALF_EMOJI.sub("", text)
    text = _BARE_AMPERSAND.sub(lambda found: "&amp;" if found[0] == "&" else found[0], text)
    # feedparser would take dc:date for a time of change, though feeds give the time of publication in it.
    text = _DC_DATE.sub(r"\1created", text)
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    # As a stream, since feedparser would open a string that names a file or a URL.
    stream = io.BytesIO(text.encode())
    try:
        feed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # it lets errors of many types out
        raise InputError("the feed is damaged") from error
    for entry in feed.entries:
        # FeedBurner's own link leads through a counter on its site.
        if target := _link(entry.get("feedburner_origlink") or entry.get("link"), url):
            fields = dict(entry)  # an entry itself answers a missing "updated" with "published"
            published = _entry_time(fields, "published") or _entry_time(fields, "created")
            yield Item.written(target, published, _entry_time(fields, "updated"))


def _entry_time(entry: dict[str, Any], key: str) -> str | None:
    """The time as written or, in a form that only feedparser knows, its day in UTC."""
    as_written = _date_text(entry.get(key))
    in_utc = entry.get(f"{key}_parsed")
    if _day(as_written):
        return as_written
    return f"{in_utc.tm_year:04}-{in_utc.tm_mon:02}-{in_utc.tm_mday:02}" if in_utc else None


def _json_feed_items(text: str, url: str) -> Iterator[Item]:
    try:
        entries = [entry for entry in orjson.loads(text)["items"] if isinstance(entry, dict)]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("the feed is damaged") from error
    for entry in entries:
        # `url` is optional, and `id` is often the URL too. A relative `id` is only a name.
        target = _link(entry.get("url"), url) or _link(entry.get("id"), None)
        if target:
            yield Item.written(target, entry.get("date_published"), entry.get("date_modified"))


def _link(value: object, base: str | None) -> str | None:
    if not value or not isinstance(value, str):
        return None
    return resolve(value, base)


def _date_text(value: object) -> str | None:
    return value.strip()[:_MAX_DATE_CHARS] if isinstance(value, str) else None


def _stamp(text: str | None) -> Stamp | None:
    stamps = time_reader("en").read(text) if text else []
    return stamps[0] if stamps else None


def _day(text: str | None) -> date | None:
    if not text:
        return None
    day: date | None
    try:
        # Nearly every sitemap writes this form, and reading any form takes many times as long.
        day = date.fromisoformat(text[: len("2024-05-14")])
    except ValueError:
        stamp = _stamp(text)
        day = stamp.day if stamp else None
    if day is None or day <= _UNIX_EPOCH:
        return None
    return day

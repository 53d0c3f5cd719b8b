"""Streams the pages of a WARC file, and goes on behind a damaged record."""

from __future__ import annotations

import hashlib
import mmap
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from newsloom.bulk.folders import ARCHIVE_SUFFIXES
from newsloom.errors import InputError
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.urls import resolve

_GZIP = b"\x1f\x8b\x08"
_RECORD = re.compile(rb"WARC/1\.[01]\r\n(?=[\w-]+: )")
_STATUS = re.compile(rb"HTTP/[\d.]+ +(\d{3})")
_CONTENT_TYPE = re.compile(rb"\ncontent-type:[ \t]*([ -~]{1,400})", re.IGNORECASE)
_HEAD_BYTES = 65536


@dataclass(frozen=True)
class Capture:
    """A page as its record has it: perhaps still chunked and compressed, behind its HTTP head."""

    url: str
    fetched_at: datetime | None
    content_type: str | None
    block: bytes
    is_http: bool
    is_truncated: bool

    def html(self) -> bytes:
        if not self.is_http:
            return self.block
        # Some crawlers store the body decoded, and leave the headers that say otherwise.
        for decoding in ("all", "content", "transfer", "none"):
            with suppress(OSError, ValueError):
                record = WarcRecord()
                record.set_bytes_content(self.block)
                record.is_http = True
                record.parse_http(auto_decode=decoding)
                if html := record.reader.read(MAX_PAGE_BYTES + 1):
                    return html
        raise InputError("the page is empty")


@dataclass(frozen=True)
class Damage:
    message: str


def is_warc(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _begins_record(file.read(4096)) or path.name.lower().endswith(ARCHIVE_SUFFIXES)


def fingerprint_of(path: Path) -> str:
    """The same wherever the file lies."""
    with path.open("rb") as file:
        return f"{hashlib.sha256(file.read(1 << 20)).hexdigest()[:32]}-{path.stat().st_size}"


def captures_in(path: Path) -> Iterator[Capture | Damage]:
    """The answers of status 200 that are HTML. Requests, pictures and other records are passed over."""
    start: int | None = 0
    with path.open("rb") as file:
        if not (opening := file.read(3)):
            yield Damage("the file is empty")
            return
        is_plain = opening == b"WAR" or (opening != _GZIP and _next_record(file, 0, is_plain=False) is None)
        while start is not None:
            file.seek(start)
            last = start
            try:
                for record in ArchiveIterator(file, parse_http=False):
                    last = record.stream_pos
                    if capture := _capture_of(record, is_plain):
                        yield capture
                return
            except (OSError, ValueError) as error:
                # A record that fails at its very start was reported when the one before it ended.
                if last > start or start == 0 or isinstance(error, _CutError):
                    yield Damage(f"a record at or after byte {last} is damaged: {error}")
                start = _next_record(file, last + 1, is_plain)


class _CutError(ValueError):
    pass


def _capture_of(record: WarcRecord, is_plain: bool) -> Capture | Damage | None:
    if record.record_type not in (WarcRecordType.response, WarcRecordType.resource):
        return None
    length, headers = record.content_length, record.headers
    head = record.reader.read(_HEAD_BYTES)
    content_type = headers.get("Content-Type")
    if is_http := record.record_type == WarcRecordType.response:
        status, found = _STATUS.match(head), _CONTENT_TYPE.search(head.partition(b"\r\n\r\n")[0])
        if not status or status[1] != b"200":
            return None
        content_type = found[1].decode() if found else None
    url = resolve((headers.get("WARC-Target-URI") or "").strip("<>"))
    if url is None or "html" not in (content_type or "html").lower():
        return None
    if length > MAX_PAGE_BYTES + _HEAD_BYTES:
        return Damage(f"{url}: the page is larger than the limit of {MAX_PAGE_BYTES // 10**6} MB")
    block = head + record.reader.read(length - len(head))
    # Where an uncompressed record was cut, its stated length runs on into the next.
    if len(block) < length or (is_plain and _RECORD.search(block)):
        raise _CutError(f"{url} is cut short")
    return Capture(url, _time_of(headers.get("WARC-Date")), content_type, block, is_http, "WARC-Truncated" in headers)


def _time_of(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _next_record(file: BinaryIO, after: int, is_plain: bool) -> int | None:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while (after := data.find(b"WARC/1." if is_plain else _GZIP, after)) >= 0:
            if _begins_record(data[after : after + 4096]):
                return after
            after += 1
    return None


def _begins_record(data: bytes) -> bool:
    with suppress(zlib.error):
        return bool(_RECORD.match(zlib.decompressobj(31).decompress(data, 100) if data.startswith(_GZIP) else data))
    return False

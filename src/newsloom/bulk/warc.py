"""Streams the pages of a WARC file, and goes on behind a damaged record."""

from __future__ import annotations

import hashlib
import mmap
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from newsloom import clock
from newsloom.bulk.arc import arc_captures
from newsloom.bulk.captures import Capture, CutRecordError, Damage, read_capture
from newsloom.bulk.folders import ARC_MAGIC, GZIP_MAGIC, SNIFF_BYTES, WARC_RECORD, unzip_opening

# Stores and resume files hold fingerprints, so this must not change.
_FINGERPRINT_BYTES = 1 << 20


def fingerprint_of(path: Path) -> str:
    """Names a file by its opening and its size, so that it is known wherever it lies."""
    with path.open("rb") as file:
        digest = hashlib.sha256(file.read(_FINGERPRINT_BYTES)).hexdigest()
    return f"{digest[:32]}-{path.stat().st_size}"


def captures_in(path: Path) -> Iterator[Capture | Damage]:
    """The HTML responses of status 200 in a WARC or ARC file. Requests, images and other records are skipped."""
    with path.open("rb") as file:
        opening = file.read(SNIFF_BYTES)
        file.seek(0)
        if not opening:
            yield Damage("the file is empty")
        elif unzip_opening(opening).startswith(ARC_MAGIC):
            yield from arc_captures(file)
        else:
            yield from _warc_captures(file, _is_plain(file, opening))


def _is_plain(file: BinaryIO, opening: bytes) -> bool:
    if opening.startswith(b"WAR"):
        return True
    if opening.startswith(GZIP_MAGIC):
        return False
    # The first record is damaged, so a later one must tell.
    return _next_record(file, 0, is_plain=False) is None


def _warc_captures(file: BinaryIO, is_plain: bool) -> Iterator[Capture | Damage]:
    start: int | None = 0
    while start is not None:
        file.seek(start)
        position = start
        try:
            for record in ArchiveIterator(file, parse_http=False):
                position = record.stream_pos
                if capture := _capture_of(record, is_plain):
                    yield capture
            return
        except (OSError, ValueError) as error:
            # A record that fails at its very start was reported when the one before it ended.
            is_reported = position == start and start > 0 and not isinstance(error, CutRecordError)
            if not is_reported:
                yield Damage(f"a record at or after byte {position} is damaged: {error}")
            start = _next_record(file, position + 1, is_plain)


def _capture_of(record: WarcRecord, is_plain: bool) -> Capture | Damage | None:
    headers = record.headers
    if record.record_type == WarcRecordType.response:
        resource_type = None
    elif record.record_type == WarcRecordType.resource:
        resource_type = headers.get("Content-Type") or ""
    else:
        return None
    target = (headers.get("WARC-Target-URI") or "").strip("<>")
    fetched_at = _time_of(headers.get("WARC-Date"))
    capture = read_capture(record.reader, record.content_length, target, fetched_at, resource_type)
    if not isinstance(capture, Capture):
        return capture
    # Where an uncompressed record was cut, its stated length runs on into the next.
    if is_plain and WARC_RECORD.search(capture.body):
        raise CutRecordError(f"{capture.url} is cut short")
    return replace(capture, is_truncated="WARC-Truncated" in headers)


def _time_of(text: str | None) -> datetime | None:
    try:
        return clock.assuming_utc(datetime.fromisoformat(text or ""))
    except ValueError:
        return None


def _next_record(file: BinaryIO, start: int, is_plain: bool) -> int | None:
    magic = b"WARC/1." if is_plain else GZIP_MAGIC
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        position = data.find(magic, start)
        while position >= 0:
            if WARC_RECORD.match(unzip_opening(data[position : position + SNIFF_BYTES])):
                return position
            position = data.find(magic, position + 1)
    return None

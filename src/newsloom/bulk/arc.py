"""Streams the pages of an ARC file, the forerunner of WARC.

A record is a line and then a block. In both versions of the format, the line begins with the URL, an IP address and a
time, and ends with the block's length.
"""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime

from newsloom.bulk.captures import MAX_HEAD_BYTES, Capture, Damage, read_capture
from newsloom.bulk.folders import GZIP_MAGIC

_RECORD_LINE = re.compile(rb"(?>(?P<url>.+?) \S+ (?P<time>\d{12,16}) ).* (?P<length>\d{1,15})")


def arc_captures(file: io.BufferedReader) -> Iterator[Capture | Damage]:
    """Reading ends at the first damage, since nothing marks the start of a record."""
    stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file
    try:
        while line := stream.readline(MAX_HEAD_BYTES):
            if line.isspace():
                continue
            record = _RECORD_LINE.fullmatch(line.rstrip())
            if record is None:
                raise ValueError("a record's first line is missing")
            length = int(record["length"])
            end = stream.tell() + length
            capture = read_capture(stream, length, record["url"].decode(errors="replace"), _time_of(record["time"]))
            if capture:
                yield capture
            stream.seek(end)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        yield Damage(f"the file is damaged, and nothing behind the damage can be read: {error}")


def _time_of(digits: bytes) -> datetime | None:
    try:
        return datetime.strptime(digits[:14].decode().ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        return None

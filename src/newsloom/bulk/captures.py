"""A page as an archive holds it: an HTTP response, perhaps still chunked and compressed."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reasons import Reason
from newsloom.urls import resolve

# Far more than servers allow for a response's headers.
MAX_HEAD_BYTES = 65536
# Real responses are chunked and compressed once each, or by mistake twice. Each further layer costs a page's time.
MAX_ENCODINGS = 4

_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_STATUS = re.compile(rb"HTTP/[\d.]+ +(\d{3})")
_TOO_LARGE = Message(Reason.PAGE_TOO_LARGE, megabytes=MAX_PAGE_BYTES // 10**6)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class CutRecordError(ValueError):
    """A record ends before its stated length."""


@dataclass(frozen=True)
class Damage:
    """Stands in for a record or a file that cannot be read."""

    message: str


@dataclass(frozen=True)
class Capture:
    url: str
    fetched_at: datetime | None
    content_type: str | None
    body: bytes
    encodings: tuple[str, ...]
    """The content and transfer encodings, in the order in which they were applied."""
    is_truncated: bool = False

    def __sizeof__(self) -> int:
        """The pool sizes its batches by this."""
        return len(self.body)

    def html(self) -> bytes:
        """The body with its encodings undone. No step unpacks more than the limit for a page."""
        data = self.body
        for encoding in reversed(self.encodings[-MAX_ENCODINGS:]):
            # Some crawlers store the body decoded, and leave the headers that say otherwise.
            with suppress(OSError, ValueError):
                data = _decoder(encoding, data).read(MAX_PAGE_BYTES + 1) or data
            if len(data) > MAX_PAGE_BYTES:
                raise InputError(_TOO_LARGE)
        return data


def _decoder(encoding: str, data: bytes) -> Readable:
    from fastwarc import stream_io  # slow to import, and a single saved page needs none of it

    stream = io.BytesIO(data)
    match encoding:
        case "chunked":
            return stream_io.ChunkedReader(stream)
        case "gzip" | "x-gzip":
            return stream_io.GzipReader(stream)
        case "deflate":
            return stream_io.GzipReader(stream, zlib=True)
        case "br":
            return stream_io.BrotliReader(stream)
        case "zstd":
            return stream_io.ZstdReader(stream)
    return stream


def read_capture(
    block: Readable, length: int, target: str, fetched_at: datetime | None, resource_type: str | None = None
) -> Capture | Damage | None:
    """Reads a record's block. Gives None unless it is HTML of status 200.

    The block is an HTTP response, unless `resource_type` gives the media type of a bare file.
    """
    opening = block.read(min(length, MAX_HEAD_BYTES))
    head, body, content_type = b"", opening, resource_type
    if resource_type is None:
        status, head, body = _final_response(opening)
        if status != 200:
            return None
        content_type = next(iter(_header_values(head, b"content-type")), None)
    url = resolve(target)
    if url is None or "html" not in (content_type or "html").lower():
        return None
    if length > MAX_PAGE_BYTES + MAX_HEAD_BYTES:
        return Damage(f"{url}: {_TOO_LARGE}")
    rest = block.read(length - len(opening))
    if len(opening) + len(rest) < length:
        raise CutRecordError(f"{url} is cut short")
    named = _header_values(head, b"content-encoding") + _header_values(head, b"transfer-encoding")
    encodings = tuple(re.findall(r"[\w-]+", ",".join(named).lower()))
    return Capture(url, fetched_at, content_type, body + rest, encodings)


def _final_response(data: bytes) -> tuple[int | None, bytes, bytes]:
    """The status, head and body, behind any interim responses such as 100 Continue and 103 Early Hints."""
    while status_line := _STATUS.match(data):
        status = int(status_line[1])
        end = _END_OF_HEAD.search(data)
        if end is None:
            return status, data, b""
        if status >= 200:
            return status, data[: end.start()], data[end.end() :]
        data = data[end.end() :]
    return None, b"", b""


def _header_values(head: bytes, name: bytes) -> list[str]:
    """Only printable ASCII, and only as much as can be stored."""
    return [value.decode() for value in re.findall(rb"\n%s:[ \t]*([ -~]{1,400})" % name, head, re.IGNORECASE)]

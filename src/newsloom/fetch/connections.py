"""Where aiohttp is stricter than a browser, or keeps more than a crawler can afford.

It has no options for these, so this file alone reaches into its classes. tests/test_transport.py covers each place.
"""

from __future__ import annotations

import asyncio
import re
from functools import partial
from http.cookies import Morsel
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey
from aiohttp.http_exceptions import InvalidHeader
from aiohttp.http_parser import HttpResponseParserPy, RawResponseMessage

MAX_IDLE_HOSTS = 100
"""An open TLS connection holds 300 kB and a file, and macOS allows a process 256 files."""

# Content security policies reach tens of kilobytes.
_MAX_HEADER_BYTES = 128 * 1024
_MAX_HEADERS = 256
_HEADER_OR_CONTINUATION = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+:|[ \t]|\Z")


class VerbatimCookieJar(aiohttp.CookieJar):
    """Sends a cookie back as it came. aiohttp either adds quotes to a value with = or /, or strips the server's."""

    def _build_morsel(self, cookie: Morsel[str]) -> Morsel[str]:
        return cookie


class Connector(aiohttp.TCPConnector):
    def __init__(self, resolver: AbstractResolver) -> None:
        super().__init__(resolver=resolver)
        handler: type[ResponseHandler] = _LenientHandler
        self._factory = partial(handler, loop=asyncio.get_running_loop())

    def _release(self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        super()._release(key, protocol, should_close=should_close)
        if len(self._conns) > MAX_IDLE_HOSTS:
            longest_idle = next(iter(self._conns))
            for connection, _ in self._conns.pop(longest_idle):
                connection.abort()


class _LenientHandler(ResponseHandler):
    def set_response_params(self, **options: Any) -> None:
        super().set_response_params(**options)
        self._parser = _LenientParser(
            self,
            self._loop,
            self._read_bufsize,
            timer=options.get("timer"),
            payload_exception=aiohttp.ClientPayloadError,
            response_with_body=not self._skip_payload,
            read_until_eof=options.get("read_until_eof", False),
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )


class _LenientParser(HttpResponseParserPy):
    """The compiled parser cannot be told to accept a repeated Content-Length."""

    lax = True

    def parse_message(self, lines: list[bytes]) -> RawResponseMessage:
        status_line, *header_lines = lines
        return super().parse_message([status_line, *_tidied(header_lines)])


def _tidied(lines: list[bytes]) -> list[bytes]:
    """Without lines that are no headers, with gzip by its present name, and with one length at most."""
    kept = []
    lengths: set[bytes] = set()
    is_chunked = False
    for line in filter(_HEADER_OR_CONTINUATION.match, lines):
        name, _, value = line.lower().partition(b":")
        if name == b"content-length":
            lengths.update(length.strip() for length in value.split(b","))
        elif name == b"content-encoding":
            kept.append(b"Content-Encoding:" + value.replace(b"x-gzip", b"gzip"))
        else:
            is_chunked = is_chunked or name == b"transfer-encoding"
            kept.append(line)
    if is_chunked or not lengths:
        return kept
    if len(lengths) > 1:
        raise InvalidHeader("Content-Length")
    return [b"Content-Length: " + lengths.pop(), *kept]

"""Reads a file's lines, in whatever encoding and with whatever line ends it was saved."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO, NamedTuple, cast

from newsloom.errors import InputError
from newsloom.text.encoding import decode

MAX_LINE_CHARS = 10_000_000
"""An export may have a whole article in each row."""

# An encoding is detected anew for each piece, since a list may be plain ASCII for its first thousands of lines.
_PIECE_BYTES = 250_000
# ZIP, which XLSX is too; XLS; and gzip.
_PACKED_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
# NUL, and the mark with which DOS ended a file.
_CONTROLS = re.compile("[\0\x1a]")
# A comment, a Markdown fence, or Excel's note of the delimiter. Before a delimiter, # is the name of a column.
_REMARK = re.compile(r"\s*(?:$|#(?![\t,;])|```|sep=.?$)")


class Line(NamedTuple):
    number: int
    text: str

    @property
    def has_content(self) -> bool:
        return _REMARK.match(self.text) is None


def read_lines(file: BinaryIO) -> Iterator[Line]:
    """The file is left open."""
    buffered = io.BufferedReader(cast(Any, file))
    start = buffered.peek(4)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Latin-1 keeps each byte as it is. The other encodings write their line ends as ASCII does.
    stream = io.TextIOWrapper(buffered, "utf-16" if is_utf16 else "latin-1", errors="replace")
    numbers = count(1)
    try:
        if start.startswith(_PACKED_MAGIC):
            raise InputError("this is a workbook or an archive; save the list as CSV or text")
        while piece := _read_piece(stream):
            text = piece if is_utf16 else decode(piece.encode("latin-1"))
            for line in _CONTROLS.sub("", text).removesuffix("\n").split("\n"):
                yield Line(next(numbers), line)
    finally:
        if not file.closed:
            stream.detach().detach()


def _read_piece(stream: io.TextIOWrapper) -> str:
    """It ends where a line does."""
    piece = stream.read(_PIECE_BYTES)
    rest = stream.readline(MAX_LINE_CHARS)
    if len(rest) == MAX_LINE_CHARS:
        raise InputError("this is no list, since a line of it is over 10 MB long")
    return piece + rest

"""Writes stored articles in the formats that other programs read. Each is streamed.

A new format needs a function that writes it, a member of `Format`, and a row in `FILE_FORMATS`.
"""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from newsloom.errors import InputError
from newsloom.exports import atom, tables, warc
from newsloom.records import Article

if TYPE_CHECKING:
    from newsloom.store import Store
    from newsloom.store.search.hits import Hit

# gzip's own default. Python's, 9, is several times slower for a few percent.
_GZIP_LEVEL = 6
# JSON Lines under one of these names would only puzzle the program that opens it.
_FOREIGN_SUFFIXES = {".xlsx", ".xls", ".ods", ".tsv", ".md", ".html", ".xml", ".rss", ".zip", ".xz", ".bz2", ".zst"}


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    MARKDOWN = "markdown"
    WARC = "warc"
    ATOM = "atom"


@dataclass(frozen=True)
class FileFormat:
    suffix: str
    media_type: str
    write: Callable[[Iterable[Article], Store], Iterator[bytes]]
    is_binary: bool = False
    gzips_each_record: bool = False
    """Unless the file's name ends in the bare suffix."""

    @property
    def default_suffix(self) -> str:
        """The suffix of what `exported` gives when it is told no name."""
        return f"{self.suffix}.gz" if self.gzips_each_record else self.suffix


def _as_jsonl(articles: Iterable[Article]) -> Iterator[bytes]:
    return (orjson.dumps(article.to_dict(), option=orjson.OPT_APPEND_NEWLINE) for article in articles)


FILE_FORMATS = {
    Format.JSONL: FileFormat(".jsonl", "application/jsonl", lambda articles, _: _as_jsonl(articles)),
    Format.CSV: FileFormat(".csv", "text/csv; charset=utf-8", lambda articles, _: tables.as_csv(articles)),
    Format.PARQUET: FileFormat(
        ".parquet", "application/vnd.apache.parquet", lambda articles, _: tables.as_parquet(articles), is_binary=True
    ),
    Format.WARC: FileFormat(".warc", "application/warc", warc.as_warc, is_binary=True, gzips_each_record=True),
    Format.ATOM: FileFormat(
        ".atom", "application/atom+xml", lambda articles, _: atom.as_atom(articles, "newsloom", "urn:newsloom:export")
    ),
}
"""Markdown is not among them: it is a folder, which `markdown.write_folder` writes."""


def format_of(path: Path) -> Format:
    """The format that a file's name asks for. An unknown suffix gets JSON Lines."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    for format, file_format in FILE_FORMATS.items():
        if file_format.suffix == suffix:
            return format
    if suffix in _FOREIGN_SUFFIXES:
        raise InputError(
            "no format ends in {suffix}; name a .csv file for a spreadsheet, or choose with --format", suffix=suffix
        )
    return Format.JSONL


def is_binary(format: Format) -> bool:
    """Whether the format must be kept from a terminal."""
    return format in FILE_FORMATS and FILE_FORMATS[format].is_binary


def exported(hits: Iterable[Hit], format: Format, store: Store, path: Path | None = None) -> Iterator[bytes]:
    """The pieces of one file, gzipped as the name of `path` asks."""
    file_format = FILE_FORMATS[format]
    pieces = file_format.write((hit.article for hit in hits), store)
    suffix = path.suffix.lower() if path else None
    if file_format.gzips_each_record and suffix != file_format.suffix:
        return (gzip.compress(record, _GZIP_LEVEL, mtime=0) for record in pieces)
    if suffix == ".gz":
        return _gzipped(pieces)
    return pieces


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(_GZIP_LEVEL, wbits=zlib.MAX_WBITS | 16)
    yield from map(compressor.compress, pieces)
    yield compressor.flush()

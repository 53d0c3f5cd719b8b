"""Stories as tables: CSV for spreadsheets, and Parquet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from typing import Any

import orjson

from newsloom.errors import MissingExtraError
from newsloom.messages import Message
from newsloom.records import Article

_COLUMNS = (
    *("url", "site", "title", "published", "modified", "authors", "source", "section", "language", "body", "images"),
    *("canonical_url", "paywalled", "incomplete", "fetched_at", "content_hash", "near_duplicate_of", "kind", "day"),
)
_CELL_UNITS = 32_000
"""Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a longer one into further rows."""
_FORMULA_MARKS = tuple("=+-@＝＋－＠")
_ROWS_A_GROUP = 2000


def as_csv(articles: Iterable[Article]) -> Iterator[bytes]:
    """With the byte order mark by which Excel knows UTF-8."""
    yield "\ufeff".encode() + _csv_line([*_COLUMNS, "body_is_cut"])
    for article in articles:
        row = article.to_dict() | {"authors": "; ".join(article.authors), "day": article.day}
        row["images"], body = " ".join(picture.url for picture in article.images), article.body
        yield _csv_line([*(_cell(row[name]) for name in _COLUMNS), _cell(_fitted(body) != body)])


def _cell(value: object) -> str:
    text = "" if value is None else str(value).upper() if isinstance(value, bool) else _fitted(str(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_MARKS) or text.startswith(("\t", "\r")) else text


def _fitted(text: str) -> str:
    is_short = len(text) <= _CELL_UNITS // 2
    return text if is_short else text.encode("utf-16-le")[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore")


def _csv_line(cells: list[str]) -> bytes:
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().encode()


def as_parquet(articles: Iterable[Article]) -> Iterator[bytes]:
    if find_spec("pyarrow") is None:
        raise MissingExtraError.for_extra("parquet", Message("this writes Parquet"))
    return _parquet_pieces(iter(articles))


def _parquet_pieces(articles: Iterator[Article]) -> Iterator[bytes]:
    """A page's times stay text, since some have a zone, some none, and some are only a day."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts, number, flag = pa.string(), pa.int32(), pa.bool_()
    picture: dict[str, Any] = {"url": texts, "caption": texts, "alt": texts, "width": number, "height": number}
    picture |= {"lead": flag, "file": texts}
    typed: dict[str, Any] = {
        "authors": pa.list_(texts),
        "images": pa.list_(pa.struct(picture)),
        "paywalled": flag,
        "incomplete": flag,
        "fetched_at": pa.timestamp("us", "UTC"),
        "day": pa.date32(),
    }
    schema, sink = pa.schema(dict.fromkeys(Article().to_dict(), texts) | typed), _Sink()
    with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        while rows := list(map(_parquet_row, islice(articles, _ROWS_A_GROUP))):
            writer.write_table(pa.Table.from_pylist(rows, schema))
            yield sink.taken()
    yield sink.taken()


def _parquet_row(article: Article) -> dict[str, Any]:
    row = article.to_dict() | {"day": article.day}
    return row | {"fetched_at": article.fetched_at, "evidence": orjson.dumps(row["evidence"]).decode()}


class _Sink(io.BytesIO):
    """Arrow counts its own bytes, so what is written may be taken away."""

    def taken(self) -> bytes:
        written = self.getvalue()
        self.seek(self.truncate(0))
        return written

"""Articles as tables: CSV for spreadsheets, and Parquet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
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
# New columns go last, for spreadsheets that refer to the others by their place.
_LATER_COLUMNS = ("id", "removed_at", "summary", "tags", "site_name", "embeds", "published_utc", "other_blocks")
_MAX_CELL_UNITS = 32_000
"""Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a longer one into further rows."""
_FORMULA_MARKS = tuple("=+-@＝＋－＠")
# A row group is held in memory, and this many articles take some tens of megabytes.
_ROWS_PER_GROUP = 2000


def as_csv(articles: Iterable[Article]) -> Iterator[bytes]:
    """With the byte order mark by which Excel knows UTF-8."""
    yield "\ufeff".encode() + _csv_line([*_COLUMNS, "body_is_cut", *_LATER_COLUMNS])
    for article in articles:
        row = article.to_dict() | {"authors": "; ".join(article.authors), "day": article.day}
        row["images"] = " ".join(image.url for image in article.images)
        row["tags"] = "; ".join(article.tags)
        row["embeds"] = " ".join(embed.url for embed in article.embeds)
        row["other_blocks"] = "\n".join(f"{block.role}: {block.text}" for block in article.other_blocks)
        published_utc = _published_utc(article)
        row["published_utc"] = published_utc and published_utc.isoformat(timespec="seconds")
        body_is_cut = _fitted(article.body) != article.body
        yield _csv_line(
            [
                *(_cell(row[name]) for name in _COLUMNS),
                _cell(body_is_cut),
                *(_cell(row[name]) for name in _LATER_COLUMNS),
            ]
        )


def _published_utc(article: Article) -> datetime | None:
    """None where the page gave no zone, since none is invented."""
    published = datetime.fromisoformat(article.published) if article.published else None
    if published is None or published.tzinfo is None:
        return None
    return published.astimezone(UTC)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    text = _fitted(str(value))
    may_run_as_formula = text.lstrip().startswith(_FORMULA_MARKS) or text.startswith(("\t", "\r"))
    return f"'{text}" if may_run_as_formula else text


def _fitted(text: str) -> str:
    if len(text) <= _MAX_CELL_UNITS // 2:
        return text
    return text.encode("utf-16-le")[: 2 * _MAX_CELL_UNITS].decode("utf-16-le", "ignore")


def _csv_line(cells: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().encode()


def as_parquet(articles: Iterable[Article]) -> Iterator[bytes]:
    """The pieces of a Parquet file. A missing extra is reported at once, before any piece is asked for."""
    if find_spec("pyarrow") is None:
        raise MissingExtraError.for_extra("parquet", Message("this writes Parquet"))
    return _parquet_pieces(iter(articles))


def _parquet_pieces(articles: Iterator[Article]) -> Iterator[bytes]:
    """A page's times stay text, since some have a zone, some none, and some are only a day."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts = pa.string()
    number = pa.int32()
    flag = pa.bool_()
    image: dict[str, Any] = {"url": texts, "caption": texts, "alt": texts, "width": number, "height": number}
    image |= {"lead": flag, "file": texts}
    typed: dict[str, Any] = {
        "authors": pa.list_(texts),
        "images": pa.list_(pa.struct(image)),
        "tags": pa.list_(texts),
        "embeds": pa.list_(pa.struct([("kind", texts), ("url", texts)])),
        "other_blocks": pa.list_(pa.struct([("role", texts), ("text", texts)])),
        "paywalled": flag,
        "incomplete": flag,
        "fetched_at": pa.timestamp("us", "UTC"),
        "removed_at": pa.timestamp("us", "UTC"),
        "id": pa.int64(),
        "day": pa.date32(),
        "published_utc": pa.timestamp("us", "UTC"),
    }
    schema = pa.schema(dict.fromkeys(Article().to_dict(), texts) | typed)
    sink = _Sink()
    with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        while rows := list(map(_parquet_row, islice(articles, _ROWS_PER_GROUP))):
            writer.write_table(pa.Table.from_pylist(rows, schema))
            yield sink.taken()
    yield sink.taken()


def _parquet_row(article: Article) -> dict[str, Any]:
    row = article.to_dict() | {"day": article.day}
    return row | {
        "fetched_at": article.fetched_at,
        "removed_at": article.removed_at,
        "published_utc": _published_utc(article),
        "evidence": orjson.dumps(row["evidence"]).decode(),
    }


class _Sink(io.BytesIO):
    """Arrow counts its own bytes, so what is written may be taken away."""

    def taken(self) -> bytes:
        written = self.getvalue()
        self.seek(self.truncate(0))
        return written

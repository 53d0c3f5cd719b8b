"""Writes stored stories in the forms that other programs read. Each is streamed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING

import orjson

if TYPE_CHECKING:
    from newsloom.store import Store
    from newsloom.store.search.hits import Hit


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    MARKDOWN = "markdown"
    WARC = "warc"
    ATOM = "atom"


def exported(hits: Iterable[Hit], format: Format, store: Store) -> Iterator[bytes]:
    """The pieces of one file. Markdown is a folder, and `markdown.write_folder` writes that."""
    from newsloom.exports import atom, tables, warc

    articles = (hit.article for hit in hits)
    match format:
        case Format.CSV:
            return tables.as_csv(articles)
        case Format.PARQUET:
            return tables.as_parquet(articles)
        case Format.WARC:
            return warc.as_warc(articles, store)
        case Format.ATOM:
            return atom.as_atom(articles, "newsloom", "urn:newsloom:export")
    return (orjson.dumps(article.to_dict(), option=orjson.OPT_APPEND_NEWLINE) for article in articles)

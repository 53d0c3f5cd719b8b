"""Reads lists of URLs as people type and save them: text, CSV or JSON Lines. Memory does not grow with the list."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import BinaryIO

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.url_lists.columns import cells_to_search, column_name, url_columns
from newsloom.url_lists.lines import Line, read_lines
from newsloom.url_lists.mentions import find_urls
from newsloom.url_lists.tables import Record, read_records
from newsloom.urls import parse_start_url

# A title and notes above a table take fewer rows than this.
_MAX_ROWS_ABOVE = 100
_JSON_DOCUMENT = re.compile(r'\[\s*(?:[{"]|$)|\{$')


@dataclass(frozen=True, slots=True)
class ListedRow:
    """A row that is meant to name URLs. It has either `urls` or a `problem`."""

    line: int
    """Where the row begins, counted from 1."""
    urls: tuple[str, ...] = ()
    cells: Mapping[str, str] = field(default_factory=dict)
    """By the column's name, in lower case. A list without a header has none."""
    problem: Message | None = None


def read_url_list(file: BinaryIO) -> Iterator[ListedRow]:
    """Every row but the header, comments and empty ones. Only a file that is no list at all raises `InputError`."""
    lines = read_lines(file)
    first = next((line for line in lines if line.has_content), None)
    if first is None:
        return
    opening = first.text.strip()
    if _JSON_DOCUMENT.match(opening):
        raise InputError("this is one JSON document; save the list as JSON Lines, CSV or text")
    if opening.startswith("{"):
        yield from (_from_json(line) for line in chain([first], lines) if line.has_content)
    else:
        yield from _from_table(read_records(chain([first], lines)))


def _from_json(line: Line) -> ListedRow:
    try:
        # Python's programs write NaN for an empty cell, which orjson refuses.
        value = json.loads(line.text, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        return ListedRow(line.number, problem=Message("this is not a JSON object"))
    cells = {column_name(key): str(cell) for key, cell in value.items() if isinstance(cell, str | int | float)}
    return _row(Record(line.number, list(cells.values())), tuple(cells))


def _from_table(records: Iterator[Record]) -> Iterator[ListedRow]:
    opening = list(islice(records, _MAX_ROWS_ABOVE))
    above = list(takewhile(lambda record: not any(map(find_urls, record.cells)), opening))
    names, header_rows = _header_in(above, has_rows=len(above) < len(opening))
    for record in chain(opening[header_rows:], records):
        is_header_again = names and tuple(map(column_name, record.cells)) == names
        is_heading = len(record.cells) == 1 and record.cells[0].endswith((":", "："))
        if is_header_again:
            continue
        row = _row(record, names)
        if row.urls or not is_heading:
            yield row


def _header_in(above: list[Record], *, has_rows: bool) -> tuple[tuple[str, ...], int]:
    """The columns' names, and how many of the rows above the first URL are no part of the list."""
    headers = [tuple(map(column_name, record.cells)) for record in above]
    for position, names in reversed(list(enumerate(headers))):
        if url_columns(names):
            units = takewhile(_is_row_of_units, above[position + 1 :])
            return names, position + 1 + len(list(units))
    # A lone word is more likely a mistyped URL than a header.
    if has_rows and headers and len(headers[-1]) > 1:
        return headers[-1], len(headers)
    return (), 0


def _is_row_of_units(record: Record) -> bool:
    """Or the rule below the header of a Markdown table."""
    has_number = any(cell[:1].isdigit() for cell in record.cells)
    return not record.cells[0].strip("-:") and not has_number


def _row(record: Record, names: tuple[str, ...]) -> ListedRow:
    cells = dict(zip(names, record.cells, strict=False))
    for text, is_prose in cells_to_search(record.cells, names):
        found = find_urls(text, is_prose=is_prose)
        if not found:
            continue
        try:
            return ListedRow(record.line, tuple(dict.fromkeys(map(parse_start_url, found))), cells)
        except InputError as error:
            return ListedRow(record.line, (), cells, error.message)
    return ListedRow(record.line, (), cells, Message("there is no web address"))

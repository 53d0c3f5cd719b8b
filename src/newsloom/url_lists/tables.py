"""Splits the lines of a CSV file, or of a plain list, into cells."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from newsloom.url_lists.columns import column_name, url_columns
from newsloom.url_lists.lines import MAX_LINE_CHARS, Line
from newsloom.url_lists.mentions import find_urls

# Of two that fit equally well, the earlier is less likely to be there by chance.
_DELIMITERS = ("\t", ";", ",")
# Enough to outweigh a title and notes above a table.
_SNIFFED_LINES = 100
# A cell may hold a whole article. A quotation mark that is still open after so many lines was typed by mistake.
_MAX_RECORD_LINES = 2000
_BLANKS = " \t\u00a0\u3000\u200b\ufeff\"'“”"
# As in /0,1518,830,00.html
_URL_WITH_COMMAS = re.compile(r"https?://[^\s/,;]+/(?:(?![,;]https?:|/[,;])\S){0,2000}(?:/|\.(?:s?html?|php|aspx?))")


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_records(lines: Iterator[Line]) -> Iterator[Record]:
    """Each that is neither empty nor a comment."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    ahead = deque(islice(lines, _SNIFFED_LINES))
    delimiter = _delimiter_of([line.text for line in ahead if line.has_content])
    while line := _next_line(ahead, lines):
        if not line.has_content:
            continue
        cells = _quoted_cells(line, ahead, lines, delimiter) if '"' in line.text else line.text.split(delimiter)
        cells = [cell.strip(_BLANKS) for cell in cells]
        if any(cells):
            yield Record(line.number, cells)


def _next_line(ahead: deque[Line], lines: Iterator[Line]) -> Line | None:
    """Those that were read ahead come first."""
    return ahead.popleft() if ahead else next(lines, None)


def _quoted_cells(first: Line, ahead: deque[Line], lines: Iterator[Line], delimiter: str) -> list[str]:
    """Takes the record's further lines. If its quotes do not pair up, it takes none, so that no row is swallowed."""
    taken: list[Line] = []

    def further_texts() -> Iterator[str]:
        while len(taken) < _MAX_RECORD_LINES and (line := _next_line(ahead, lines)):
            taken.append(line)
            yield f"{line.text}\n"

    texts = chain([f"{first.text}\n"], further_texts())
    try:
        return next(csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        ahead.extendleft(reversed(taken))
        return first.text.split(delimiter)


def _delimiter_of(sample: list[str]) -> str:
    if sample and all(line.lstrip().startswith("|") for line in sample):
        return "|"
    if _is_plain_list(sample):
        return "\t"
    return max(_DELIMITERS, key=lambda delimiter: sum(_sets_url_apart(delimiter, line) for line in sample))


def _sets_url_apart(delimiter: str, line: str) -> bool:
    """Whether the delimiter gives a URL, or the name of a column of URLs, a cell of its own."""
    cells = [cell.strip(_BLANKS) for cell in line.split(delimiter)]
    if len(cells) == 1:
        return False
    if url_columns(tuple(column_name(cell) for cell in cells if not re.search(r"[\t,;]", cell))):
        return True
    return any(find_urls(cell, is_prose=False) == [cell] for cell in cells)


def _is_plain_list(sample: list[str]) -> bool:
    """Whether the lines are single cells, by the header or else by most of them. Commas then belong to their URLs."""
    above = list(takewhile(lambda line: not find_urls(line), sample))
    if above and _has_delimiter(above[-1]):
        return False
    if above and url_columns((column_name(above[-1]),)):
        return True
    rows = sample[len(above) :]
    return 2 * sum(map(_has_delimiter, rows)) <= len(rows)


def _has_delimiter(line: str) -> bool:
    uncommented = re.split(r"\s#", line)[0]
    return re.search("[,;]", _URL_WITH_COMMAS.sub("", uncommented)) is not None

"""Splits the lines of a CSV file, or of a plain list, into cells."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from newsloom.url_lists.lines import MAX_LINE_CHARS, Line
from newsloom.url_lists.mentions import find_urls

_DELIMITERS = ["\t", ",", ";"]
# Enough to outweigh a title and notes above a table. Sniffing is slow, so the rest is left out.
_SNIFFED_LINES = 100
_SNIFFED_CHARS = 20_000
# A cell may hold a whole article. A quotation mark that is still open after so many lines was typed by mistake.
_MAX_RECORD_LINES = 2000
_BLANKS = " \t\u00a0\u3000\u200b\ufeff\"'“”"
# Before a delimiter, # is the name of a column.
_COMMENT = re.compile(r"\s*(?:#(?![\t,;])|sep=.?$)")
# As in /0,1518,830,00.html
_URL_WITH_COMMAS = re.compile(r"https?://[^\s/,;]+/(?:(?![,;]https?:|/[,;])\S)*(?:/|\.(?:s?html?|php|aspx?))")


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_records(lines: Iterator[Line]) -> Iterator[Record]:
    """Each that is neither empty nor a comment."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    ahead = deque(islice(lines, _SNIFFED_LINES))
    delimiter = _delimiter_of([line.text for line in ahead if line.text.strip() and not _COMMENT.match(line.text)])
    while line := (ahead.popleft() if ahead else next(lines, None)):
        if _COMMENT.match(line.text):
            continue
        cells = _quoted_cells(line, ahead, lines, delimiter) if '"' in line.text else line.text.split(delimiter)
        cells = [cell.strip(_BLANKS) for cell in cells]
        if any(cells):
            yield Record(line.number, cells)


def _quoted_cells(first: Line, ahead: deque[Line], lines: Iterator[Line], delimiter: str) -> list[str]:
    """Takes the record's further lines. If its quotes do not pair up, it takes none, so that no row is swallowed."""
    taken: list[Line] = []

    def further_texts() -> Iterator[str]:
        while len(taken) < _MAX_RECORD_LINES and (line := ahead.popleft() if ahead else next(lines, None)):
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
    import clevercsv  # slow to import

    dialect = clevercsv.Detector().detect("\n".join(sample)[:_SNIFFED_CHARS], delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or "\t"


def _is_plain_list(sample: list[str]) -> bool:
    """Whether the first line with a URL, and all before it, are single cells. Commas then belong to their URLs."""
    for line in sample:
        bare = re.split(r"\s+#", line)[0].strip(_BLANKS)
        if re.search("[,;]", _URL_WITH_COMMAS.sub("", bare)):
            return False
        if find_urls(bare):
            return True
    return True

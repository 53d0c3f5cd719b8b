"""Reads labelled pages: an `index.jsonl`, with each page beside it as `<id>.html`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsloom.errors import InputError
from newsloom.page.document import decode


@dataclass(frozen=True)
class Row:
    id: str
    labels: dict[str, Any]
    """A missing key is unknown; `None` or `[]` is known to be absent."""
    url: str | None
    site: str | None
    language: str | None
    kind: str | None
    source: str | None
    """The data set that the row is from."""
    path: Path

    def html(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the page of row {self.id}: {self.path}: {error.strerror}") from error


def read_index(index: Path) -> list[Row]:
    """`index` may also be the folder."""
    index = index / "index.jsonl" if index.is_dir() else index
    try:
        lines = re.split(r"\r\n?|\n", decode(index.read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {index}: {error.strerror}") from error
    rows = [_row(line, index, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise InputError(f"{index} has no rows")
    return rows


def _row(line: str, index: Path, number: int) -> Row:
    try:
        row = json.loads(line)
        extras = {key: row[key] for key in ("image_variants", "ignore_images", "page_links") if row.get(key)}
        described = (row.get(key) for key in ("url", "site", "lang", "kind", "source"))
        url, site, language, kind, source = described
        page = index.parent / f"{row['id']}.html"
        return Row(str(row["id"]), extras | row["labels"], url, site, language, kind, source, page)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{index}, line {number}: expected a JSON object with 'id' and 'labels'") from error


def read_sets(corpus: Path, sets: Sequence[str], splits: Sequence[str]) -> list[Row]:
    """The rows of `corpus/<set>/<split>/index.jsonl`, for those of the sets and splits that are there."""
    indexes = [corpus / name / split / "index.jsonl" for name in sets for split in splits]
    if not indexes[0].exists():
        raise InputError(f"{corpus} is not a corpus: {indexes[0]} is missing")
    return [row for index in indexes if index.exists() for row in read_index(index)]

"""Reads and writes labelled pages: an `index.jsonl`, with each page beside it as `<id>.html`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsloom.errors import InputError
from newsloom.messages import Message
from newsloom.text.encoding import decode

_TEXTS = {"body", "title", "published", "source", "next_page", "class", "text"}
_LISTS = {"authors", "images", "article_links", "section_links", "with", "without", "optional"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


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
    labelled_by: str | None = None

    def html(self) -> bytes:
        """The saved page."""
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(
                "cannot read the page of row {id}: {path}: {cause}", id=self.id, path=self.path, cause=error.strerror
            ) from error


def read_index(index: Path) -> list[Row]:
    """The rows of an index file, or of the one in a folder."""
    index = index / "index.jsonl" if index.is_dir() else index
    try:
        lines = re.split(r"\r\n?|\n", decode(index.read_bytes()))
    except OSError as error:
        raise InputError("cannot read {index}: {cause}", index=index, cause=error.strerror) from error
    rows = [_row(line, index, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise InputError("{index} has no rows", index=index)
    return rows


def _row(line: str, index: Path, number: int) -> Row:
    try:
        row = json.loads(line)
        extras = {key: row[key] for key in ("image_variants", "ignore_images", "page_links") if row.get(key)}
        url, site, language, kind, source = (row.get(key) for key in ("url", "site", "lang", "kind", "source"))
        page = index.parent / f"{row['id']}.html"
        labels = extras | row["labels"]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            "{index}, line {number}: expected a JSON object with 'id' and 'labels'", index=index, number=number
        ) from error
    for name, value in labels.items():
        form = _form_missed(name, value)
        if form:
            raise InputError(
                "{index}, line {number}: {name!r} must be {form}", index=index, number=number, name=name, form=form
            )
    return Row(str(row["id"]), labels, url, site, language, kind, source, page, row.get("labelled_by"))


def _form_missed(name: str, value: object) -> Message | None:
    """A label in another form would count as a mistake of the model's, or teach it one."""
    if value is None:
        return None
    is_list_of_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if name in _LISTS and not is_list_of_texts:
        return Message("a list of texts")
    if name in _TEXTS and not isinstance(value, str):
        return Message("a text or null")
    if name == "published" and value and not _DAY.match(str(value)):
        return Message("a time such as 2024-05-14T09:30")
    return None


def write_index(folder: Path, rows: Sequence[Row]) -> None:
    """Copies rows of one folder, with their pages, into a new folder."""
    folder.mkdir(parents=True)
    lines = []
    for row in rows:
        if "text" not in row.labels or row.path.exists():
            (folder / row.path.name).write_bytes(row.html())
        record = {
            "id": row.path.stem,
            "url": row.url,
            "site": row.site,
            "lang": row.language,
            "kind": row.kind,
            "source": row.source,
            "labelled_by": row.labelled_by,
            "labels": row.labels,
        }
        lines.append(json.dumps(record) + "\n")
    (folder / "index.jsonl").write_text("".join(lines))


def read_sets(corpus: Path, sets: Sequence[str], splits: Sequence[str]) -> list[Row]:
    """The rows of `corpus/<set>/<split>/index.jsonl`, for those of the sets and splits that are there."""
    indexes = [corpus / name / split / "index.jsonl" for name in sets for split in splits]
    if not indexes[0].exists():
        raise InputError("{corpus} is not a corpus: {index} is missing", corpus=corpus, index=indexes[0])
    return [row for index in indexes if index.exists() for row in read_index(index)]

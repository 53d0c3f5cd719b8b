"""Model-labelled links of the lists in the corpus's `unlabelled/listings`.

A label names its URLs by their hashes, so that nothing of a publisher's page is kept with it.
"""

from __future__ import annotations

import json
import zlib
from dataclasses import replace
from pathlib import Path

from newsloom.evaluation.corpus import Row, read_index
from newsloom.page import Page

_LABELS = Path(__file__).parents[3] / "labels" / "links.jsonl"
"""The repository has them, and a wheel has not."""


def url_hash(url: str) -> str:
    """Long enough to tell apart the links of one page."""
    return f"{zlib.crc32(url.encode()):08x}"


def model_labelled_lists(corpus: Path) -> list[Row]:
    """The lists that have such labels, with URLs for the hashes; none if the pages or the labels are not there."""
    folder = corpus / "unlabelled" / "listings"
    if not folder.is_dir() or not _LABELS.is_file():
        return []
    entries = map(json.loads, _LABELS.read_text("utf-8").splitlines())
    hashes_by_id = {entry["id"]: entry["labels"] for entry in entries}
    return [_with_urls(row, hashes_by_id[row.id]) for row in read_index(folder) if row.id in hashes_by_id]


def _with_urls(row: Row, hashes_by_label: dict[str, str]) -> Row:
    urls = {url_hash(url): url for url in Page.parse(row.html(), row.url).anchors.urls}
    labels = {
        label: [urls[each] for each in hashes.split() if each in urls] for label, hashes in hashes_by_label.items()
    }
    return replace(row, labels=labels)

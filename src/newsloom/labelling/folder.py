"""A folder of labelled pages: `index.jsonl`, with each page beside it."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

from newsloom.evaluation.corpus import read_index
from newsloom.labelling.teachers import Labels
from newsloom.page.saved import unpacked
from newsloom.store.url_records import Document
from newsloom.text.encoding import decode
from newsloom.urls import site_of, url_key


class LabelFolder:
    """New labels are added to those that a page has, so that a site can be labelled in several steps."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = folder / "index.jsonl"
        self._rows: dict[str, dict[str, Any]] = {}
        if self._index.exists() and read_index(self._index):
            rows = (json.loads(line) for line in decode(self._index.read_bytes()).split("\n") if line.strip())
            self._rows = {str(row["id"]): row for row in rows}

    def add(self, page: Document, url: str | None, labels: Labels, kind: str, labelled_by: str, group: str) -> None:
        """Saves the page and notes its labels. `group` stands for the site of a page that has no URL."""
        identity = url_key(page.url).encode() if "://" in page.url else page.html
        name = hashlib.sha256(identity).hexdigest()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)
        # In UTF-8, since the header that named its encoding is not kept.
        saved = unpacked(page.html) or page
        (self._folder / f"{name}.html").write_bytes(decode(saved.html, saved.content_type).encode())
        earlier = self._rows.get(name, {})
        row = {
            "id": name,
            "url": url,
            "site": site_of(url) if url else group,
            "kind": kind,
            "labelled_by": labelled_by,
        }
        self._rows[name] = earlier | row | {"labels": earlier.get("labels", {}) | labels}

    def save(self) -> None:
        """Replaces the index in one step."""
        fresh = self._index.with_suffix(".part")
        fresh.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in self._rows.values()), "utf-8")
        fresh.replace(self._index)

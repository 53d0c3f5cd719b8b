"""Reads the fields' values from their selected nodes, whether the network or a template chose them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from newsloom.extraction.fields.authors import read_authors
from newsloom.extraction.fields.modified import read_modified
from newsloom.extraction.fields.published import read_published
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS, SelectedField
from newsloom.records import Evidence


class Fields(NamedTuple):
    """The values of an article's fields, as `Article` has them."""

    title: str | None
    published: str | None
    modified: str | None
    authors: tuple[str, ...]
    source: str | None
    evidence: Mapping[str, Evidence]
    """For each field that has a value."""


def read_fields(selected: Mapping[str, SelectedField], values: ValueReader) -> Fields:
    """The value of each selected field, and the time of the last update."""
    title = values.title(selected["title"].node) if "title" in selected else None
    published = read_published(selected["published"], values) if "published" in selected else None
    authors = read_authors(selected["authors"], values) if "authors" in selected else ()
    source = values.source(selected["source"].node) if "source" in selected else None
    found = {"title": title, "published": published, "authors": authors, "source": source}
    evidence = {name: selected[name].evidence for name in FIELDS if found[name]}

    modified = read_modified(published, selected.get("published"), values)
    if modified is not None:
        evidence["modified"] = modified.evidence
    return Fields(
        title=title,
        published=published.isoformat() if published else None,
        modified=modified.stamp.isoformat() if modified else None,
        authors=authors,
        source=source,
        evidence=evidence,
    )

"""Selects a node for each field by the network's output."""

from __future__ import annotations

from collections.abc import Iterable

from newsloom.extraction.fields.authors import select_authors
from newsloom.extraction.fields.published import select_published
from newsloom.extraction.fields.source import select_source
from newsloom.extraction.fields.title import select_title
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS, SelectedField
from newsloom.models.content import Reading

_SELECTORS = {"title": select_title, "published": select_published, "authors": select_authors, "source": select_source}


def select_fields(output: Reading, values: ValueReader, names: Iterable[str] = FIELDS) -> dict[str, SelectedField]:
    """The nodes of the named fields, less the fields that the page seems to lack."""
    selected = {name: _SELECTORS[name](output, values) for name in names}
    return {name: field for name, field in selected.items() if field is not None}

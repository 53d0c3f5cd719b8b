"""The project's model-labelled fields and line roles, joined to the corpus's rows. See `labels/README.md`."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from newsloom.evaluation.blocks import NEEDED, OPTIONAL, LabelledPage, block_texts, read_labelled_pages
from newsloom.evaluation.corpus import Row, read_index
from newsloom.evaluation.metrics import squashed

log = logging.getLogger(__name__)

LABELS = Path(__file__).parents[3] / "labels"
"""The repository has them, and a wheel has not."""
FIELD_LABELS = LABELS / "fields.jsonl"
ROLE_LABELS = LABELS / "roles-fit.jsonl"
HELD_LABELS = LABELS / "roles-held.jsonl"
WRITTEN_PAGES = LABELS.parent / "tests" / "written" / "fit"
"""Model-written pages in layouts that the corpus seldom shows."""


def is_written(row: Row) -> bool:
    return row.path.parent == WRITTEN_PAGES


def has_model_labels(corpus: Path) -> bool:
    """Whether this is the corpus that the labels are for, which a user's own is not, and the labels are at hand."""
    unlabelled = corpus / "unlabelled" / "stories"
    if unlabelled.is_dir() and not FIELD_LABELS.is_file():
        log.warning("%s is left out: its labels are only in newsloom's repository", unlabelled)
    return unlabelled.is_dir() and FIELD_LABELS.is_file()


def with_model_labels(corpus: Path, rows: Sequence[Row]) -> list[Row]:
    """These rows, the unlabelled articles and the written pages, with their fields, less the held-out sites."""
    held_sites = {json.loads(line)["site"] for line in HELD_LABELS.read_text("utf-8").splitlines()}
    unlabelled = [row for row in with_field_labels(read_index(corpus / "unlabelled" / "stories")) if row.labels]
    all_rows = [*with_field_labels(rows), *unlabelled, *read_index(WRITTEN_PAGES)]
    return [row for row in all_rows if row.site not in held_sites]


def pages_with_roles(corpus: Path) -> list[LabelledPage]:
    """The pages whose line roles are for training."""
    return read_labelled_pages(corpus, ROLE_LABELS) + read_labelled_pages(WRITTEN_PAGES, WRITTEN_PAGES / "roles.jsonl")


def with_field_labels(rows: Sequence[Row]) -> list[Row]:
    """The rows with the model-labelled fields that their own labels lack."""
    labels = {row.id: row.labels for row in read_index(FIELD_LABELS)}
    return [replace(row, labels=labels.get(row.id, {}) | row.labels) for row in rows]


def with_bodies_by_roles(corpus: Path, rows: Sequence[Row]) -> list[Row]:
    """The rows, each with the body that its line roles give. The data sets' own hold captions and promotions."""
    pages = {page.row.id: page for page in pages_with_roles(corpus)}
    return [_with_body(row, pages[row.id]) if row.id in pages else row for row in rows]


def _with_body(row: Row, page: LabelledPage) -> Row:
    """A line that may be in a body or not is as the data set has it, and otherwise unknown."""
    texts = block_texts(row.html())
    given_body = squashed(row.labels.get("body"))
    body = []
    optional = list(row.labels.get("optional", ()))
    for key, role in page.roles:
        text = texts[key]
        if role in NEEDED or (role in OPTIONAL and squashed(text) in given_body):
            body.append(text)
        elif role in OPTIONAL and not given_body:
            optional.append(text)
    return replace(row, labels=row.labels | {"body": "\n".join(body), "optional": optional})

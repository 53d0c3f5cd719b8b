"""The shapes that several groups of routes share.

They describe the answers and do not build them: routes write their records' own `to_dict()`, which is faster.
`tests/test_api_schemas.py` checks that the two agree.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from newsloom.records import EmbedKind, Kind, LineRole, Supplier

_AS_EXACT_AS_THE_PAGE = "ISO 8601, as exact as the page: a day, a local time, or a time with its offset."


class PictureJson(BaseModel):
    url: str
    caption: str | None
    alt: str | None
    width: int | None
    height: int | None
    lead: bool = Field(description="Whether it is the picture that stands for the article.")
    file: str | None = Field(description="Where it was saved, if it was.")


class EvidenceJson(BaseModel):
    supplier: Supplier
    confidence: float


class EmbedJson(BaseModel):
    kind: EmbedKind
    url: str


class OtherBlockJson(BaseModel):
    role: LineRole
    text: str


class ArticleJson(BaseModel):
    """An article. An unknown value is null, or an empty list."""

    id: int | None = Field(description="For a stored article: its number, which never changes.")
    url: str | None
    canonical_url: str | None
    title: str | None
    source: str | None = Field(description="The outlet that is credited as the origin.")
    section: str | None
    language: str | None
    next_page: str | None = Field(description="A further page of the article that has not been read.")
    published: str | None = Field(description=_AS_EXACT_AS_THE_PAGE)
    modified: str | None = Field(description=_AS_EXACT_AS_THE_PAGE)
    authors: list[str]
    body: str = Field(description="Plain text, with a blank line between paragraphs.")
    images: list[PictureJson]
    paywalled: bool
    incomplete: bool = Field(description="Whether some of its pages are missing.")
    site: str | None
    fetched_at: datetime | None
    removed_at: datetime | None = Field(description="When its site was found to have taken it down.")
    content_hash: str = Field(description="SHA-256 of the headline and the body.")
    near_duplicate_of: str | None = Field(description="For a reprint: the URL of its original.")
    read_by: str | None = Field(description="The version of the model or the template.")
    kind: Kind
    evidence: dict[str, EvidenceJson] = Field(description="By the name of the field.")
    summary: str | None
    tags: list[str]
    site_name: str | None
    embeds: list[EmbedJson]
    other_blocks: list[OtherBlockJson] = Field(description="The lines that were told apart from the body.")


class ProblemJson(BaseModel):
    type: str
    loc: list[str | int] = Field(description="Where in the request it is.")
    msg: str


class ErrorJson(BaseModel):
    detail: str | list[ProblemJson] = Field(description="A sentence or, with status 422, perhaps a list of problems.")


ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": ErrorJson,
        "description": "Bad input (400, 422), no token (401), a refused origin (403), nothing found (404), "
        "or too large a request (413).",
    },
    "5XX": {
        "model": ErrorJson,
        "description": "A missing extra (501), a page that cannot be fetched (502), or a failing database (503).",
    },
}
TEXT = {"schema": {"type": "string"}}
BYTES = {"schema": {"type": "string", "format": "binary"}}

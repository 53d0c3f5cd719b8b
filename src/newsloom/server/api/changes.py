"""The HTTP API's routes for the feed of changes, recent corrections and reprints."""

from __future__ import annotations

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from newsloom.maintenance.corrections import recent_corrections
from newsloom.records.changes import Cause, ChangeKind
from newsloom.server.api.common import Limit, json_response
from newsloom.server.api.schemas import ArticleJson
from newsloom.server.service import Served
from newsloom.text.differences import Edit
from newsloom.urls import MAX_URL_CHARS, parse_user_url, site_of

router = APIRouter(prefix="/api")


class ChangeJson(BaseModel):
    change: ChangeKind
    id: int = Field(description="The article's.")
    cause: Cause
    at: str = Field(json_schema_extra={"format": "date-time"})
    cursor: int
    article: ArticleJson = Field(description="As it is now.")


class ChangesJson(BaseModel):
    changes: list[ChangeJson]
    cursor: int = Field(description="Pass it back for what comes next.")
    more: bool = Field(description="Whether further changes may be waiting.")


class PieceJson(BaseModel):
    edit: Edit
    text: str


class CorrectionJson(ChangeJson):
    differences: dict[str, list[PieceJson]] = Field(description="For each field that differs.")


class CorrectionsJson(BaseModel):
    corrections: list[CorrectionJson]


class ReprintsJson(BaseModel):
    articles: list[ArticleJson] = Field(description="The original, and then its copies by time.")


@router.get("/changes", response_model=ChangesJson)
def changes(service: Served, cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0, limit: Limit = 100) -> Response:
    """Each article that was added, corrected or removed after the cursor, in order."""
    log = service.store.changes
    end = log.end(cursor)
    page = list(islice(log.between(cursor, end), limit))
    reached = page[-1].cursor if len(page) == limit else end
    return json_response({"changes": [change.to_dict() for change in page], "cursor": reached, "more": reached < end})


@router.get("/corrections", response_model=CorrectionsJson)
def corrections(service: Served, site: str = "", limit: Limit = 20) -> Response:
    """What the sites have edited or taken down, the newest first, with the words that differ."""
    listed = []
    for each in recent_corrections(service.store, limit, site_of(parse_user_url(site)) if site else None):
        differences = {name: [piece._asdict() for piece in pieces] for name, pieces in each.differences.items()}
        listed.append(each.change.to_dict() | {"differences": differences})
    return json_response({"corrections": listed})


@router.get("/reprints", response_model=ReprintsJson)
def reprints_at_url(service: Served, url: Annotated[str, Query(max_length=MAX_URL_CHARS)]) -> Response:
    """The stored article at this URL, with its original and its copies."""
    return json_response({"articles": [article.to_dict() for article in service.store.reprints.group_at(url)]})


@router.get("/articles/{article_id}/reprints", response_model=ReprintsJson)
def reprints(article_id: int, service: Served) -> Response:
    """An article with its original and its copies."""
    group = service.store.reprints.group_of(service.story(article_id).id)
    return json_response({"articles": [article.to_dict() for article in group]})

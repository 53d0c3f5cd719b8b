"""The HTTP API's route for lists of article URLs."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from newsloom.crawl.options import CrawlOptions
from newsloom.listed.outcomes import Status
from newsloom.listed.plan import Plan
from newsloom.listed.run import queue_list
from newsloom.server.api.common import json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)

# Within the limit on a request's JSON values.
_MAX_URLS = 4000
_DAY_SECONDS = 86400


class UrlsToFetch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    urls: Annotated[list[str], Field(max_length=_MAX_URLS)]
    delay_seconds: float | None = Field(None, ge=0, le=_DAY_SECONDS)


class OutcomeJson(BaseModel):
    line: int = Field(description="The URL's place in the request, counted from 1.")
    url: str
    status: Status
    reason: str | None
    article_id: int | None
    next_attempt: datetime | None


class OutcomesJson(BaseModel):
    outcomes: list[OutcomeJson]


@router.post("/fetch", status_code=202, response_model=OutcomesJson)
def fetch_urls(wanted: UrlsToFetch, service: Served) -> Response:
    """Leaves article URLs to the workers, and says how each stands. Posting them again shows how far they have got."""
    delay_seconds = service.delay_seconds if wanted.delay_seconds is None else wanted.delay_seconds
    options = CrawlOptions(delay_seconds, may_be_private=service.allows_private)
    outcomes = queue_list(service.store, Plan.of_urls(wanted.urls), options)
    return json_response({"outcomes": [each.to_dict() for each in sorted(outcomes, key=lambda each: each.line)]}, 202)

"""The HTTP API's routes for templates."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from newsloom.server.api.common import json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served, SiteName
from newsloom.store.templates import Change

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)


class SelectorsJson(BaseModel):
    """CSS selectors. A field that is null is one that the site lacks; one that is not there stays with the network."""

    title: list[str] | None = None
    published: list[str] | None = None
    authors: list[str] | None = None
    source: list[str] | None = None
    body: list[str] = []
    leave_out: list[str] = []
    leave_out_text: list[str] = []


class TallyJson(BaseModel):
    compared: float
    agreed: float
    lost: float


class LayoutJson(SelectorsJson):
    pictures: list[str] = []
    context: list[str] = []
    required: list[str] = []
    known_parts: list[str] | None = None
    most_bodies: int | None = None
    confidence: float
    reserve: bool = False
    trial: dict[str, TallyJson] = Field({}, description="How the body and each field have done against the network.")
    frame: dict[str, Any] = Field({}, description="The tree of tags that the layout's pages share.")


class TemplateJson(BaseModel):
    format: int
    site: str | None
    corrections: SelectorsJson | None = None
    layouts: list[LayoutJson]


class VersionJson(BaseModel):
    site: str
    version: int
    live: bool
    pinned: bool
    created_at: datetime
    layouts: int


class WholeVersionJson(VersionJson):
    template: TemplateJson


class TemplateEventJson(BaseModel):
    site: str
    at: datetime
    change: Change
    version: int | None
    reason: str


class LiveTemplatesJson(BaseModel):
    templates: list[VersionJson]


class TemplateHistoryJson(BaseModel):
    versions: list[WholeVersionJson]
    events: list[TemplateEventJson]


@router.get("/templates", response_model=LiveTemplatesJson)
def templates(service: Served) -> Response:
    """The live template of each site, in brief."""
    return json_response({"templates": [each.to_dict() for each in service.store.templates.versions(live=True)]})


@router.get("/templates/{site}", response_model=TemplateHistoryJson)
def site_templates(name: SiteName, service: Served) -> Response:
    """Every version of a site's template, and its events."""
    stored = service.store.templates
    versions = [each.to_dict() | {"template": each.template.to_dict()} for each in stored.versions(name)]
    return json_response({"versions": versions, "events": [event.to_dict() for event in stored.events(name)]})

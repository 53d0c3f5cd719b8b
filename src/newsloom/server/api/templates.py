"""The HTTP API's routes for templates."""

from __future__ import annotations

from dataclasses import asdict
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from newsloom.server.api.common import json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served, SiteName
from newsloom.server.site_templates import Edited
from newsloom.store.templates import EventKind
from newsloom.templates.schema import Corrections
from newsloom.urls import MAX_URL_CHARS, parse_user_url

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
    change: EventKind
    version: int | None
    reason: str


class LiveTemplatesJson(BaseModel):
    templates: list[VersionJson]


class TemplateHistoryJson(BaseModel):
    versions: list[WholeVersionJson]
    events: list[TemplateEventJson]


class WantedSelectors(SelectorsJson):
    model_config = ConfigDict(extra="forbid")


class WantedCorrection(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"corrections": {"authors": [".byline a"]}, "dry_run": True}]}
    )

    corrections: WantedSelectors
    story: str | None = Field(None, max_length=MAX_URL_CHARS, description="Try it on this story and 20 near it.")
    dry_run: bool = Field(False, description="Only say what would change.")
    reread: bool = Field(False, description="Then read the site's stored articles again, in the background.")


class ValueChangeJson(BaseModel):
    old: Any
    new: Any


class PreviewedArticleJson(BaseModel):
    url: str
    title: str | None
    changes: dict[str, ValueChangeJson] = Field(description="By the name of the field.")
    failed: list[str] = Field(description="The parts whose selectors fail on this article.")


class PreviewJson(BaseModel):
    articles: list[PreviewedArticleJson]
    refusal: str | None = Field(description="For a dry run: why it could not be saved.")


class TemplateChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pinned: bool


class Rollback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    to: int | None = Field(None, description="This version, and not the last good one.")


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


@router.patch("/templates/{site}", response_model=TemplateHistoryJson)
def pin_template(change: TemplateChange, edited: Edited, service: Served) -> Response:
    """Pins the live template, so that no learned one replaces it; or frees it."""
    edited.editor.set_pin(pinned=change.pinned)
    return site_templates(edited.site, service)


@router.post("/templates/{site}/rollback", response_model=TemplateHistoryJson)
def roll_back_template(wanted: Rollback, edited: Edited, service: Served) -> Response:
    """Makes an earlier version the live one. A pin stays."""
    edited.roll_back(wanted.to)
    return site_templates(edited.site, service)


@router.post("/templates/{site}/correct", response_model=PreviewJson)
def correct_template(wanted: WantedCorrection, edited: Edited) -> Response:
    """Tries selectors on 20 stored articles, and saves them as a new version unless they fail on most."""
    corrections = Corrections.from_dict(wanted.corrections.model_dump(exclude_unset=True))
    preview = edited.editor.preview(corrections, parse_user_url(wanted.story) if wanted.story else None)
    if not wanted.dry_run:
        edited.save(preview)
        if wanted.reread:
            edited.reread()
    refusal = str(preview.refusal) if preview.refusal else None
    return json_response({"articles": [asdict(each) for each in preview.articles], "refusal": refusal})

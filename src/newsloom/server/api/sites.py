"""The HTTP API's routes for watched sites."""

from __future__ import annotations

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from newsloom.server.api.common import Limit, json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served, SiteName
from newsloom.urls import MAX_URL_CHARS, parse_user_url, site_of

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)

_YEAR_SECONDS = 366 * 86400


class SiteToWatch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str = Field(max_length=MAX_URL_CHARS)
    delay_seconds: float | None = Field(None, ge=0, le=_YEAR_SECONDS)
    every_seconds: float | None = Field(None, ge=0.1, le=_YEAR_SECONDS)


class SiteChange(BaseModel):
    paused: bool


@router.get("/sites")
def sites(service: Served) -> Response:
    """The sites that are watched or have articles."""
    return json_response({"sites": [each.to_dict() for each in service.sites()]})


@router.post("/sites", status_code=201)
def watch_site(wanted: SiteToWatch, service: Served) -> Response:
    """Watches a URL."""
    name = service.watch(wanted.url, wanted.delay_seconds, wanted.every_seconds)
    return json_response(service.site(name).to_dict(), 201)


@router.get("/sites/{site}")
def site(name: SiteName, service: Served) -> Response:
    """One site, with its state."""
    return json_response(service.site(name).to_dict())


@router.patch("/sites/{site}")
def change_site(name: SiteName, change: SiteChange, service: Served) -> Response:
    """Pauses or resumes all of a site's URLs. A resumed site is due at once."""
    service.set_paused(name, paused=change.paused)
    return json_response(service.site(name).to_dict())


@router.delete("/sites/{site}", status_code=204)
def remove_site(name: SiteName, service: Served) -> None:
    """Stops watching a site. Its articles stay."""
    service.store.watched.remove(service.keys_of(name))


@router.get("/runs")
def runs(service: Served, site: str = "", limit: Limit = 20) -> Response:
    """The latest runs. Each site's last 100 are kept."""
    latest = service.store.overview.runs(site_of(parse_user_url(site)) if site else None, limit)
    return json_response({"runs": [run.to_dict() for run in latest]})

"""The HTTP API's routes for templates."""

from __future__ import annotations

from fastapi import APIRouter, Response

from newsloom.server.api.common import json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served, SiteName

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)


@router.get("/templates")
def templates(service: Served) -> Response:
    """The live template of each site, in brief."""
    return json_response({"templates": [each.to_dict() for each in service.store.templates.versions(live=True)]})


@router.get("/templates/{site}")
def site_templates(name: SiteName, service: Served) -> Response:
    """Every version of a site's template, and its events."""
    stored = service.store.templates
    versions = [each.to_dict() | {"template": each.template.to_dict()} for each in stored.versions(name)]
    return json_response({"versions": versions, "events": [event.to_dict() for event in stored.events(name)]})

"""The HTTP API's routes for monitoring."""

from __future__ import annotations

from fastapi import APIRouter, Response
from pydantic import BaseModel

from newsloom import __version__
from newsloom.server.api.common import json_response
from newsloom.server.api.schemas import TEXT
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)


class HealthJson(BaseModel):
    status: str
    version: str


@router.get("/health", response_model=HealthJson)
def health(service: Served) -> Response:
    """200 if the database answers, and else 503. It needs no token."""
    service.store.count_articles("")
    return json_response({"status": "ok", "version": __version__})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": TEXT}}})
def metrics(service: Served) -> Response:
    """For Prometheus."""
    return Response(service.metrics.as_text(), media_type="text/plain; version=0.0.4")

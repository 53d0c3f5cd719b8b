"""The console's page of what the sites have corrected or removed."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from newsloom.maintenance.corrections import recent_corrections
from newsloom.server.console.common import site_named
from newsloom.server.service import Served
from newsloom.server.views import render

router = APIRouter()

_CORRECTIONS_A_PAGE = 20
_MAX_CURSOR_DIGITS = 9


@router.get("/corrections")
def corrections(request: Request, service: Served, site: str = "", before: str = "") -> HTMLResponse:
    cursor = int(before[:_MAX_CURSOR_DIGITS]) if before.isdecimal() else None
    found = recent_corrections(service.store, _CORRECTIONS_A_PAGE + 1, site_named(site), cursor)
    return render(
        request,
        "corrections",
        corrections=found[:_CORRECTIONS_A_PAGE],
        has_more=len(found) > _CORRECTIONS_A_PAGE,
        sites=sorted(service.store.overview.article_counts()),
    )

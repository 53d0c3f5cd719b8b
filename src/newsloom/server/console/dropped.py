"""The console's page of dropped pages."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from newsloom.maintenance import review
from newsloom.server.console.common import Typed, see
from newsloom.server.service import Served
from newsloom.server.views import render
from newsloom.store.url_records import State
from newsloom.urls import parse_user_url, site_of

router = APIRouter()

_DROPPED_A_PAGE = 50


@router.get("/dropped")
def dropped(request: Request, service: Served, site: str = "", before: str = "") -> HTMLResponse:
    name = site_of(parse_user_url(site)) if site else None
    entries = service.store.pages.recent(name, _DROPPED_A_PAGE + 1, State.DROPPED, before.replace("\0", ""))
    entries, has_more = entries[:_DROPPED_A_PAGE], len(entries) > _DROPPED_A_PAGE
    kept = service.store.pages.with_documents([entry.key for entry in entries])
    return render(request, "dropped", entries=entries, kept=kept, has_more=has_more)


@router.post("/dropped/restore")
def restore(service: Served, url: Typed) -> Response:
    article = review.restore(service.store, parse_user_url(url), service.shared.models)
    return see(f"/stories/{article.id}")

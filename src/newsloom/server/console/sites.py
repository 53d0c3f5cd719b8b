"""The console's pages for sites."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, Response

from newsloom import clock
from newsloom.errors import InputError
from newsloom.maintenance.coverage import coverage, total_coverage
from newsloom.messages import Message
from newsloom.server.console.common import Typed, see
from newsloom.server.service import Served, Service, SiteName
from newsloom.server.views import render
from newsloom.store.search.query import Query as Search

router = APIRouter()

_SITES_A_PAGE = 24
_CHART_DAYS = 30
_COVERED_URLS = 2000


def _chart(service: Service, site: str) -> dict[date, int]:
    return service.store.overview.articles_a_day(site, _CHART_DAYS, clock.now().date())


@router.get("/")
def sites(request: Request, service: Served, page: Annotated[int, Query(ge=1)] = 1) -> HTMLResponse:
    return _sites_page(request, service, page)


def _sites_page(
    request: Request, service: Service, page: int, error: Message | None = None, url: str = ""
) -> HTMLResponse:
    every = service.sites()
    shown = [(each, _chart(service, each.site)) for each in every[(page - 1) * _SITES_A_PAGE : page * _SITES_A_PAGE]]
    has_more = len(every) > page * _SITES_A_PAGE
    return render(
        request, "sites", 400 if error else 200, sites=shown, page=page, has_more=has_more, error=error, url=url
    )


@router.post("/sites")
def add_site(request: Request, service: Served, url: Typed = "") -> Response:
    try:
        return see(f"/sites/{service.watch(url)}")
    except InputError as error:
        return _sites_page(request, service, 1, error.message, url)


@router.get("/sites/{site}")
def site(request: Request, service: Served, name: SiteName) -> HTMLResponse:
    store, state = service.store, service.site(name)
    days = coverage(store.pages.recent(name, _COVERED_URLS))
    return render(
        request,
        "site",
        site=state,
        chart=_chart(service, name),
        coverage=total_coverage(days),
        hits=store.finder.page(Search(sites=(name,)), 8).hits,
        runs=store.overview.runs(name, 6),
        template=store.templates.live(name),
        events=store.templates.events(name)[:-13:-1],
    )


@router.post("/sites/{site}/{action}")
def steer_site(service: Served, name: SiteName, action: Literal["pause", "resume", "remove"]) -> Response:
    if action == "remove":
        service.store.watched.remove(service.keys_of(name))
        return see("/")
    service.set_paused(name, paused=action == "pause")
    return see(f"/sites/{name}")

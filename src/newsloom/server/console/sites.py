"""The console's list of sites, to which sites are added."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, File, Request, UploadFile
from fastapi.responses import HTMLResponse, Response

from newsloom import clock
from newsloom.errors import InputError
from newsloom.server.console.common import Paging, Typed, see
from newsloom.server.service import Served, Service
from newsloom.server.views import render
from newsloom.watching.adding import add_sites
from newsloom.watching.settings import Settings
from newsloom.watching.site_lists import SiteList, read_sites
from newsloom.watching.states import Group, Order, all_sites, chosen_sites

router = APIRouter()

_SITES_A_PAGE = 50
_CHART_DAYS = 14


@router.get("/")
@router.get("/sites")
def sites(request: Request, service: Served) -> HTMLResponse:
    return _sites_page(request, service)


@router.post("/sites")
def add(request: Request, service: Served, url: Typed = "", file: Annotated[UploadFile | str, File()] = "") -> Response:
    uploaded = b"" if isinstance(file, str) else file.file.read()
    try:
        typed = read_sites(url.encode(errors="replace"))
        saved = read_sites(uploaded)
        listed = SiteList(typed.sites + saved.sites, typed.refusals + saved.refusals)
        if not listed.sites and not listed.refusals:
            raise InputError("give an address, such as https://example.org/, or a file of addresses")
        added = add_sites(service.store, listed, Settings(), service.caller)
    except InputError as error:
        return _sites_page(request, service, 400, error=error.message, typed=url)
    watched = added.new + added.known
    if len(watched) == 1 and not added.refusals:
        return see(f"/sites/{watched[0].site}")
    refused = "\n".join(refusal.text for refusal in added.refusals)
    return _sites_page(request, service, 200 if watched else 400, added=added, typed=refused)


def _sites_page(request: Request, service: Service, status: int = 200, **outcome: Any) -> HTMLResponse:
    store = service.store
    asked = request.query_params
    group = next((each for each in Group if each == asked.get("group")), None)
    order = next((each for each in Order if each == asked.get("order")), Order.TROUBLE)
    every = all_sites(store)
    chosen = chosen_sites(every, group, asked.get("q", ""), order)
    paging = Paging.of(asked.get("page", ""), len(chosen), _SITES_A_PAGE)
    shown = chosen[paging.offset : paging.offset + paging.size]
    return render(
        request,
        "sites",
        status,
        sites=shown,
        days=store.overview.recent_days([site.site for site in shown], _CHART_DAYS, clock.now().date()),
        totals=Counter(site.group for site in every),
        stories=sum(site.stories for site in every),
        group=group,
        order=order,
        paging=paging,
        collecting=store.workers.collecting(),
        **{"error": None, "added": None, "typed": ""} | outcome,
    )

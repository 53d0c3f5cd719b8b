"""The console's page of dropped pages."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from newsloom.errors import InputError
from newsloom.maintenance import review
from newsloom.server.console.common import Paging, Typed, see, site_named
from newsloom.server.service import Served
from newsloom.server.views import render
from newsloom.urls import parse_user_url
from newsloom.watching.gaps import dropped_pages

router = APIRouter()

# Each one's HTML is parsed for its headline.
_DROPPED_A_PAGE = 20


@router.get("/dropped")
def dropped(request: Request, service: Served, site: str = "", by: str = "", page: str = "") -> HTMLResponse:
    store = service.store
    name = site_named(site)
    by_user = by == "user"
    count = store.gaps.count_dropped(name, by_user=by_user)
    paging = Paging.of(page, count, _DROPPED_A_PAGE)
    return render(
        request,
        "dropped",
        pages=dropped_pages(store, name, paging.size, paging.offset, by_user=by_user),
        count=count,
        paging=paging,
        sites=store.gaps.sites_with_dropped(),
        by_user=by_user,
    )


@router.post("/dropped/restore")
def restore(service: Served, url: Typed) -> Response:
    url = parse_user_url(url)
    try:
        return see(f"/stories/{review.restore(service.store, url, service.shared.models).id}")
    except InputError:
        # A second click finds that the first has restored it.
        record = review.find_record(service.store, url)
        if record is None or record.article_id is None:
            raise
        return see(f"/stories/{record.article_id}")

"""The console's pages for finding and reading articles."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response
from markupsafe import Markup

from newsloom.errors import InputError
from newsloom.maintenance import review
from newsloom.records.blocks import as_html
from newsloom.server.console.common import see
from newsloom.server.service import Served, asked_in
from newsloom.server.views import render

router = APIRouter()

_ARTICLES_A_PAGE = 20


@router.get("/stories")
def stories(request: Request, service: Served, next: str = "") -> HTMLResponse:
    try:
        found = service.store.finder.page(asked_in(request), _ARTICLES_A_PAGE, next)
    except InputError as error:
        return render(request, "stories", 400, found=None, error=error.message)
    return render(request, "stories", found=found, error=None)


@router.get("/stories/{article_id}")
def story(request: Request, service: Served, article_id: int) -> HTMLResponse:
    hit = service.story(article_id)
    earlier = service.store.revisions.of(article_id)
    return render(request, "story", hit=hit, content=Markup(as_html(hit.article.blocks)), earlier=earlier)


@router.post("/stories/{article_id}/drop")
def drop(service: Served, article_id: int) -> Response:
    review.drop(service.store, service.story(article_id).article.url or "")
    return see("/dropped")

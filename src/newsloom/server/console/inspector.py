"""The console's inspector."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from newsloom.errors import FetchError, InputError, MissingExtraError, NotFoundError
from newsloom.page import Page
from newsloom.server.gate import MAX_BODY_BYTES
from newsloom.server.inspection import inspect_page
from newsloom.server.service import Served
from newsloom.server.views import render
from newsloom.urls import parse_user_url, url_key

router = APIRouter()


@router.get("/inspect")
def inspector(request: Request, service: Served, stored: str = "") -> HTMLResponse:
    """`stored` is the address of a stored story or a dropped page."""
    if not stored:
        return render(request, "inspector", inspection=None, error=None, url="")
    key = url_key(parse_user_url(stored))
    if not (kept := service.store.pages.article_documents(key) or service.store.pages.documents(key)):
        raise NotFoundError("no page is stored for {url}", url=stored)
    page = kept[0].parse()
    inspection = inspect_page(page, service.template_for(kept[0].url), service.shared.models, kept[0].fetched_at)
    return render(request, "inspector", inspection=inspection, error=None, url=kept[0].url)


@router.post("/inspect")
async def inspect_given(request: Request, service: Served) -> HTMLResponse:
    form = await request.form(max_part_size=MAX_BODY_BYTES)
    typed, html = str(form.get("url", "")).strip(), str(form.get("html", ""))
    try:
        url, fetched_at = parse_user_url(typed) if typed else None, None
        if html.strip():
            page = await run_in_threadpool(Page.parse, html, url)
        elif url:
            async with service.reader_for(url) as reader:
                opened = await reader.open(await reader.client.get(url))
            page, fetched_at = opened.page, opened.document.fetched_at
        else:
            raise InputError("give an address, or paste a page")
    except (InputError, FetchError, MissingExtraError) as error:
        return render(request, "inspector", 400, inspection=None, error=error.message, url=typed)

    def show() -> HTMLResponse:
        inspection = inspect_page(page, service.template_for(url), service.shared.models, fetched_at)
        return render(request, "inspector", inspection=inspection, error=None, url=typed)

    return await run_in_threadpool(show)

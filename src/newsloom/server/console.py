"""The web console's routes."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup

from newsloom import clock
from newsloom.errors import FetchError, InputError, MissingExtraError, NotFoundError
from newsloom.maintenance import review
from newsloom.maintenance.coverage import coverage, total_coverage
from newsloom.messages import Message
from newsloom.page import Page
from newsloom.records.blocks import as_html
from newsloom.server.gate import MAX_BODY_BYTES
from newsloom.server.inspection import inspect_page
from newsloom.server.service import Served, Service, SiteName, asked_in
from newsloom.server.views import LANGUAGE_COOKIE, LANGUAGES, render
from newsloom.store.search.query import Query as Search
from newsloom.store.url_records import State
from newsloom.urls import parse_user_url, site_of, url_key

router = APIRouter()

Typed = Annotated[str, Form()]
_SITES_A_PAGE, _ARTICLES_A_PAGE, _DROPPED_A_PAGE = 24, 20, 50
_CHART_DAYS = 30
_COVERED_URLS = 2000


def _see(path: str) -> RedirectResponse:
    return RedirectResponse(quote(path), 303)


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
        return _see(f"/sites/{service.watch(url)}")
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
        return _see("/")
    service.set_paused(name, paused=action == "pause")
    return _see(f"/sites/{name}")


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
    return _see("/dropped")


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
    return _see(f"/stories/{article.id}")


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


@router.post("/language")
def choose_language(language: Typed, back: Typed = "/") -> Response:
    is_own = back.startswith("/") and not back.startswith(("//", "/\\")) and back.isprintable()
    response = RedirectResponse(back if is_own else "/", 303)
    response.set_cookie(
        LANGUAGE_COOKIE, language if language in LANGUAGES else "en", max_age=365 * 86400, httponly=True
    )
    return response

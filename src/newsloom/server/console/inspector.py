"""The console's inspector."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from newsloom.errors import FetchError, InputError, MissingExtraError, NotFoundError
from newsloom.maintenance.reread import differences
from newsloom.messages import Message
from newsloom.page import Page
from newsloom.records import Article
from newsloom.server.given_pages import GivenPage, fetch_given, page_in_form
from newsloom.server.inspection import Inspection, inspect_page, verdict_on
from newsloom.server.service import Served, Service
from newsloom.server.views import render
from newsloom.urls import is_home, parse_user_url, url_key

router = APIRouter()

_MARKED_FIELDS = ("title", "published", "authors", "source", "body")


@dataclass(frozen=True)
class StoredPages:
    article: Article | None
    """None for a dropped page."""
    count: int
    number: int
    """Of the page that is shown, from 1."""
    is_outdated: bool
    """Whether the marks, which are made now, differ from the stored reading."""


@router.get("/inspect")
def inspector(request: Request, service: Served, stored: str = "", page: int = 1) -> HTMLResponse:
    """`stored` is the address of a stored story or a dropped page."""
    if not stored:
        return _show(request, GivenPage(None, ""))
    store, key = service.store, url_key(parse_user_url(stored))
    kept = store.pages.article_documents(key) or store.pages.documents(key)
    if not kept:
        raise NotFoundError("no page is stored for {url}", url=stored)
    if not 1 <= page <= len(kept):
        raise NotFoundError("the story has no page {number}", number=page)
    document = kept[page - 1]
    inspection = _inspect(service, document.parse(), document.fetched_at)
    found = store.article_at(key)
    article = found.article if found else None
    is_outdated = article is not None and page == 1 and _differs(article, inspection.article, len(kept))
    pages = StoredPages(article, len(kept), page, is_outdated)
    return _show(request, GivenPage(None, kept[0].url), inspection, pages)


@router.post("/inspect")
async def inspect_given(request: Request, service: Served) -> HTMLResponse:
    given = await page_in_form(request)
    try:
        url = parse_user_url(given.url) if given.url else None
        if given.html is not None:
            page, fetched_at = await run_in_threadpool(Page.parse, given.html, url, given.content_type), None
        elif url:
            fetched = await fetch_given(service, given.url, as_list=is_home(url))
            page, fetched_at = fetched.page, fetched.document.fetched_at
        else:
            raise InputError("give an address, choose a file, or paste a page")
    except (InputError, FetchError, MissingExtraError) as error:
        return await run_in_threadpool(_show, request, given, error=error.message)
    return await run_in_threadpool(lambda: _show(request, given, _inspect(service, page, fetched_at)))


def _inspect(service: Service, page: Page, fetched_at: datetime | None) -> Inspection:
    return inspect_page(page, service.template_for(page.source.url), service.shared.models, fetched_at)


def _differs(stored: Article, first_page: Article, page_count: int) -> bool:
    changed = set(differences(stored, first_page))
    if page_count > 1:
        # The other pages add to the body, and may supply a field.
        changed = {name for name in changed if name != "body" and getattr(first_page, name)}
    return not changed.isdisjoint(_MARKED_FIELDS)


def _show(
    request: Request,
    given: GivenPage,
    inspection: Inspection | None = None,
    stored: StoredPages | None = None,
    error: Message | None = None,
) -> HTMLResponse:
    # After a success the box is emptied, or the next address would be given the old page.
    pasted = given.html if error and isinstance(given.html, str) else ""
    values = {"given": given, "pasted": pasted, "inspection": inspection, "stored": stored, "error": error}
    return render(request, "inspector", 400 if error else 200, verdict_on=verdict_on, **values)

"""The console's pages for a site's template: its versions, and a correction with what it would change."""

from __future__ import annotations

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse, Response

from newsloom.errors import InputError, NotFoundError
from newsloom.extraction.selection import FIELDS
from newsloom.maintenance.template_editing import Preview
from newsloom.maintenance.template_health import why_in_doubt
from newsloom.server.console.common import Typed, see
from newsloom.server.marked_page import path_of
from newsloom.server.service import Served, Service
from newsloom.server.site_templates import Edited, SiteTemplate
from newsloom.server.views import render
from newsloom.templates.offers import Offer
from newsloom.templates.schema import Corrections
from newsloom.text.differences import difference
from newsloom.urls import parse_user_url, url_key
from newsloom.watching.states import one_site

router = APIRouter()

Part = Literal["title", "published", "authors", "source", "body", "leave_out"]
Ticked = Annotated[bool, Form()]
_SHOWN_EVENTS = 30


@router.get("/templates/{site}")
def template(request: Request, service: Served, edited: Edited, version: int | None = None) -> HTMLResponse:
    store, site = service.store, edited.site
    versions = store.templates.versions(site)
    article_count = store.count_articles(site)
    if not versions:
        one_site(store, site)
    live = next((each for each in versions if each.live), None)
    events = store.templates.events(site)
    return render(
        request,
        "template",
        site=site,
        article_count=article_count,
        live=live,
        shown=live if version is None else store.templates.find(site, version),
        versions=versions[::-1],
        # A version's first event says how it came about.
        origins={event.version: event for event in reversed(events)},
        events=events[::-1][:_SHOWN_EVENTS],
        doubt=why_in_doubt(store, site),
        progress=edited.progress,
    )


@router.post("/templates/{site}/rollback")
def roll_back(service: Served, edited: Edited, live: Typed = "", to: Annotated[int | None, Form()] = None) -> Response:
    """`live` is the version that the user saw, so that a double click does not go back twice."""
    now_live = service.store.templates.live(edited.site)
    live_number = now_live.version if now_live else None
    is_done = str(live_number) != live if to is None else live_number == to
    if not is_done:
        edited.roll_back(to)
    return _see_template(edited)


@router.post("/templates/{site}/pin")
def pin(edited: Edited, pinned: Ticked) -> Response:
    edited.editor.set_pin(pinned=pinned)
    return _see_template(edited)


@router.post("/templates/{site}/reread")
def reread(edited: Edited) -> Response:
    edited.reread()
    return _see_template(edited)


@router.get("/templates/{site}/correct")
def preview_correction(
    request: Request,
    service: Served,
    edited: Edited,
    story: str,
    part: Part,
    element: int | None = None,
    page: int = 1,
    selector: str = "",
    absent: bool = False,
) -> HTMLResponse:
    """`element` is the number of the one that was clicked. Unless a `selector` is given, the best offer is tried."""
    url = parse_user_url(story)
    offers = [] if element is None else _offers(service, edited, url, part, element, page)
    selector = selector.strip()
    if offers and not selector:
        selector = offers[0].selector
    preview, error = None, None
    try:
        if selector or absent:
            preview = _preview(edited, url, part, selector, absent)
            error = preview.refusal
    except NotFoundError:
        raise
    except InputError as refusal:
        error = refusal.message
    values = {"site": edited.site, "story": url, "part": part, "page": page, "selector": selector, "absent": absent}
    return render(request, "correction", offers=offers, preview=preview, error=error, difference=difference, **values)


@router.post("/templates/{site}/correct")
def save_correction(
    edited: Edited,
    story: Typed,
    part: Annotated[Part, Form()],
    selector: Typed = "",
    absent: Ticked = False,
    reread: Ticked = False,
) -> Response:
    edited.save(_preview(edited, parse_user_url(story), part, selector, absent))
    if reread:
        edited.reread()
    return _see_template(edited)


def _offers(service: Service, edited: SiteTemplate, url: str, part: str, element: int, page: int) -> list[Offer]:
    kept = service.store.pages.article_documents(url_key(url))
    if not 1 <= page <= len(kept):
        raise NotFoundError("the story has no page {number}", number=page)
    return edited.editor.offer_selectors(url, part, path_of(kept[page - 1].parse().source, element), page)


def _preview(edited: SiteTemplate, url: str, part: str, selector: str, absent: bool) -> Preview:
    is_lacking = absent and part in FIELDS
    return edited.editor.preview(Corrections.from_dict({part: None if is_lacking else selector}), url)


def _see_template(edited: SiteTemplate) -> Response:
    return see(f"/templates/{edited.site}")

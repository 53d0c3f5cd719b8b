"""The console's pages for one site: how it is doing, what it lacks, and its settings."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import BaseModel

from newsloom import clock
from newsloom.defaults import Render
from newsloom.errors import InputError
from newsloom.maintenance.coverage import coverage, total_coverage
from newsloom.server.console.common import Paging, Typed, see
from newsloom.server.service import Served, Service, SiteName
from newsloom.server.views import render
from newsloom.store.search.query import Query
from newsloom.store.url_records import State
from newsloom.store.watched import WatchedUrl
from newsloom.watching import gaps, steering
from newsloom.watching.adding import watch_again
from newsloom.watching.advice import advice_on
from newsloom.watching.settings import Settings, as_typed_span, typed_settings
from newsloom.watching.states import one_site

router = APIRouter(prefix="/sites/{site}")

_CHART_DAYS = 30
# So many take some 20 ms to read and count, and a site's page is fetched anew every two seconds.
_COVERED_URLS = 1000
_LATEST_ARTICLES = 8
_LATEST_RUNS = 6
_LATEST_EVENTS = 4
_GAPS_A_PAGE = 50


class SettingsForm(BaseModel):
    url: str
    delay: str = ""
    every: str = ""
    since: str = ""
    include: str = ""
    exclude: str = ""
    render: Render = Render.AUTO

    @classmethod
    def of(cls, url: WatchedUrl) -> SettingsForm:
        return cls(
            url=url.url,
            delay=as_typed_span(url.delay_seconds),
            every=as_typed_span(url.every_seconds) if url.every_seconds else "",
            since=str(url.since or ""),
            include="\n".join(url.include),
            exclude="\n".join(url.exclude),
            render=url.render,
        )

    def settings(self) -> Settings:
        return typed_settings(
            delay=self.delay.strip() or None,
            every=self.every,
            since=self.since,
            include=self.include.splitlines(),
            exclude=self.exclude.splitlines(),
            render=self.render,
        )


@router.get("")
def site(request: Request, service: Served, name: SiteName) -> Response:
    store = service.store
    state = one_site(store, name)
    if state.site != name:
        return see(f"/sites/{state.site}")
    return render(
        request,
        "site",
        site=state,
        advice_on=advice_on,
        collecting=store.workers.collecting(),
        chart=store.overview.articles_a_day(name, _CHART_DAYS, clock.now().date()),
        coverage=total_coverage(coverage(store.pages.recent(name, _COVERED_URLS))),
        unfinished=len(store.pages.unfinished_lists(name)),
        hits=store.finder.page(Query(sites=(name,)), _LATEST_ARTICLES).hits,
        runs=store.overview.runs(name, _LATEST_RUNS),
        template=store.templates.live(name),
        events=store.templates.events(name)[::-1][:_LATEST_EVENTS],
    )


@router.post("/collect")
@router.post("/resume")
def collect_now(service: Served, name: SiteName, url: Typed = "") -> Response:
    steering.collect_now(service.store, steering.urls_of(service.store, name, url))
    return see(f"/sites/{name}")


@router.post("/pause")
def pause(service: Served, name: SiteName, url: Typed = "") -> Response:
    steering.pause(service.store, steering.urls_of(service.store, name, url))
    return see(f"/sites/{name}")


@router.post("/remove")
def remove(service: Served, name: SiteName, url: Typed = "") -> Response:
    store = service.store
    steering.remove(store, steering.urls_of(store, name, url))
    has_page = store.count_articles(name) or store.watched.all(name)
    return see(f"/sites/{name}" if has_page else "/")


@router.post("/watch")
def watch(service: Served, name: SiteName) -> Response:
    watch_again(service.store, name, service.caller)
    return see(f"/sites/{name}")


@router.get("/missing")
def missing(request: Request, service: Served, name: SiteName, state: str = "", page: str = "") -> HTMLResponse:
    store = service.store
    site = one_site(store, name)
    counts = gaps.count_gaps(store, site.site)
    lists = gaps.unfinished_lists(store, site.site)
    chosen = next((each for each in counts if each == state), None)
    missing_count = sum(counts.values()) - counts.get(State.WAITING, 0)
    paging = Paging.of(page, counts[chosen] if chosen else missing_count, _GAPS_A_PAGE)
    return render(
        request,
        "missing",
        site=site,
        collecting=store.workers.collecting(),
        counts=counts,
        missing_count=missing_count,
        state=chosen,
        paging=paging,
        gaps=gaps.missing_articles(store, site.site, chosen, paging.size, paging.offset),
        lists=lists[:_GAPS_A_PAGE],
        list_count=len(lists),
    )


@router.post("/retry")
def retry(request: Request, service: Served, name: SiteName, url: Typed = "") -> Response:
    steering.retry(service.store, name, url)
    return RedirectResponse(f"/sites/{quote(name)}/missing?{request.url.query}".rstrip("?"), 303)


@router.get("/settings")
def settings(request: Request, service: Served, name: SiteName) -> HTMLResponse:
    return render(request, "settings", site=name, forms=_forms(service, name), error=None, refused=None)


@router.post("/settings")
def save_settings(request: Request, service: Served, name: SiteName, form: Annotated[SettingsForm, Form()]) -> Response:
    urls = steering.urls_of(service.store, name, form.url)
    try:
        steering.change_settings(service.store, urls, form.settings())
    except InputError as error:
        forms = [form if each.url == form.url else each for each in _forms(service, name)]
        return render(request, "settings", 400, site=name, forms=forms, error=error.message, refused=form)
    return see(f"/sites/{name}")


def _forms(service: Service, name: str) -> list[SettingsForm]:
    return [SettingsForm.of(url) for url in steering.urls_of(service.store, name)]

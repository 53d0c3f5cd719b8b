"""The HTTP API."""

from __future__ import annotations

from itertools import chain, islice
from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from newsloom import __version__
from newsloom.api.extraction import extract
from newsloom.errors import InputError
from newsloom.exports import Format, exported
from newsloom.exports.atom import as_atom
from newsloom.server.service import Asked, Served, SiteName
from newsloom.urls import parse_user_url, site_of

router = APIRouter(prefix="/api")

Limit = Annotated[int, Query(ge=1, le=1000)]
_YEAR_SECONDS = 366 * 86400
_FILES = {
    Format.JSONL: ("application/jsonl", "jsonl"),
    Format.CSV: ("text/csv; charset=utf-8", "csv"),
    Format.PARQUET: ("application/vnd.apache.parquet", "parquet"),
    Format.WARC: ("application/warc", "warc.gz"),
}
_PIECES_AT_ONCE = 50


class PageToRead(BaseModel):
    html: str | None = Field(None, description="The page. Without it, the address is fetched.")
    url: str | None = None


class SiteToWatch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str
    delay_seconds: float | None = Field(None, ge=0, le=_YEAR_SECONDS)
    every_seconds: float | None = Field(None, ge=0.1, le=_YEAR_SECONDS)


class SiteChange(BaseModel):
    paused: bool


def _json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")


@router.post("/extract")
async def extract_page(page: PageToRead, service: Served) -> Response:
    """Reads a page, with its site's template if there is one. Nothing is stored."""
    url = parse_user_url(page.url) if page.url else None
    if page.html is not None:
        html = page.html

        def read() -> Response:
            return _json(extract(html, url, template=service.template_for(url), models=service.models).to_dict())

        return await run_in_threadpool(read)
    if url is None:
        raise InputError("give the page as 'html', its address as 'url', or both")
    async with service.reader_for(url) as reader:
        return _json((await reader.article_at(url)).to_dict())


@router.get("/articles")
def articles(query: Asked, service: Served, limit: Limit = 20, next: str = "") -> Response:
    """A page of stories, the best or the newest first. `next` takes the value that the page before gave."""
    found = service.store.finder.page(query, limit, next)
    return _json({"articles": [hit.to_dict() for hit in found.hits], "next": found.next})


@router.get("/articles/{article_id}")
def article(article_id: int, service: Served) -> Response:
    """One story, also as Markdown and as HTML that is safe to embed."""
    hit = service.story(article_id)
    return _json(hit.to_dict() | {"markdown": hit.article.to_markdown(), "html": hit.article.to_html()})


@router.get("/export")
def export(
    query: Asked,
    service: Served,
    format: Literal["jsonl", "csv", "parquet", "warc"] = "jsonl",
    cursor: Annotated[int, Query(ge=0, lt=2**31 - 1)] = 0,
) -> StreamingResponse:
    """Every story that matches. The `Newsloom-Cursor` header, given as `cursor`, leaves out what this answer has."""
    store, (media_type, suffix) = service.store, _FILES[Format(format)]
    last_id = store.finder.last_id()
    pieces = exported(store.finder.stream(query, cursor, last_id), Format(format), store)
    # Each piece costs a switch of threads.
    joined = (
        b"".join(chain([first], islice(pieces, 0 if format == "parquet" else _PIECES_AT_ONCE))) for first in pieces
    )
    headers = {"Newsloom-Cursor": str(last_id), "Content-Disposition": f'attachment; filename="stories.{suffix}"'}
    return StreamingResponse(joined, media_type=media_type, headers=headers)


@router.get("/feed")
def feed(query: Asked, service: Served, request: Request, limit: Limit = 50) -> Response:
    """The newest stories of a site or a search, as Atom."""
    hits = service.store.finder.page(query, limit, ranked=False).hits
    title = " · ".join(value for name, value in request.query_params.items() if value and name != "limit") or "newsloom"
    return Response(
        b"".join(as_atom((hit.article for hit in hits), title, str(request.url))), media_type="application/atom+xml"
    )


@router.get("/sites")
def sites(service: Served) -> Response:
    """The sites that are watched or have stories."""
    return _json({"sites": [each.to_dict() for each in service.sites()]})


@router.post("/sites", status_code=201)
def watch_site(wanted: SiteToWatch, service: Served) -> Response:
    """Watches an address."""
    return _json(service.site(service.watch(wanted.url, wanted.delay_seconds, wanted.every_seconds)).to_dict(), 201)


@router.get("/sites/{site}")
def site(name: SiteName, service: Served) -> Response:
    return _json(service.site(name).to_dict())


@router.patch("/sites/{site}")
def change_site(name: SiteName, change: SiteChange, service: Served) -> Response:
    """Pauses or resumes all of a site's addresses. A resumed site is due at once."""
    service.set_paused(name, paused=change.paused)
    return _json(service.site(name).to_dict())


@router.delete("/sites/{site}", status_code=204)
def remove_site(name: SiteName, service: Served) -> None:
    """Stops watching a site. Its stories stay."""
    service.store.watched.remove(service.keys_of(name))


@router.get("/runs")
def runs(service: Served, site: str = "", limit: Limit = 20) -> Response:
    """The latest runs. Each site's last 100 are kept."""
    return _json({"runs": service.store.overview.runs(site_of(parse_user_url(site)) if site else None, limit)})


@router.get("/templates")
def templates(service: Served) -> Response:
    """The live template of each site, in brief."""
    return _json({"templates": [each.to_dict() for each in service.store.templates.versions(live=True)]})


@router.get("/templates/{site}")
def site_templates(name: SiteName, service: Served) -> Response:
    """Every version of a site's template, and its events."""
    stored = service.store.templates
    versions = [each.to_dict() | {"template": each.template.to_dict()} for each in stored.versions(name)]
    return _json({"versions": versions, "events": stored.events(name)})


@router.get("/health")
def health(service: Served) -> Response:
    """200 if the database answers, and else 503. It needs no token."""
    service.store.count_articles("")
    return _json({"status": "ok", "version": __version__})


@router.get("/metrics")
def metrics(service: Served) -> Response:
    """For Prometheus."""
    return Response(service.metrics.as_text(), media_type="text/plain; version=0.0.4")

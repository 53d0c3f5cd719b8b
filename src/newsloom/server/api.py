"""The HTTP API."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from newsloom import __version__
from newsloom.api.extraction import extract
from newsloom.errors import InputError
from newsloom.exports import FILE_FORMATS, Format, exported
from newsloom.exports.atom import as_atom
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Asked, Served, SiteName
from newsloom.urls import MAX_URL_CHARS, parse_start_url, parse_user_url, site_of

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)

Limit = Annotated[int, Query(ge=1, le=1000)]
_YEAR_SECONDS = 366 * 86400
# Each piece of a streamed response costs a switch of threads, so small ones are sent together.
_MIN_CHUNK_BYTES = 250_000


class PageToRead(BaseModel):
    html: str | None = Field(None, description="The page. Without it, the URL is fetched.")
    url: str | None = Field(None, max_length=MAX_URL_CHARS)


class SiteToWatch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str = Field(max_length=MAX_URL_CHARS)
    delay_seconds: float | None = Field(None, ge=0, le=_YEAR_SECONDS)
    every_seconds: float | None = Field(None, ge=0.1, le=_YEAR_SECONDS)


class SiteChange(BaseModel):
    paused: bool


def _json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")


@router.post("/extract")
async def extract_page(page: PageToRead, service: Served) -> Response:
    """Reads a page, with its site's template if there is one. Nothing is stored."""
    if page.html is not None:
        html = page.html
        url = parse_user_url(page.url) if page.url else None

        def read() -> Response:
            return _json(extract(html, url, template=service.template_for(url), models=service.models).to_dict())

        return await run_in_threadpool(read)
    if not page.url:
        raise InputError("give the page as 'html', its address as 'url', or both")
    address = parse_start_url(page.url)
    async with service.reader_for(address) as reader:
        return _json((await reader.article_at(address)).to_dict())


@router.get("/articles")
def articles(query: Asked, service: Served, limit: Limit = 20, next: str = "") -> Response:
    """A page of articles, the best or the newest first. `next` takes the value that the page before gave."""
    found = service.store.finder.page(query, limit, next)
    return _json({"articles": [hit.to_dict() for hit in found.hits], "next": found.next})


@router.get("/count")
def count(query: Asked, service: Served) -> Response:
    """How many articles match."""
    return _json({"count": service.store.finder.count(query)})


@router.get("/articles/{article_id}")
def article(article_id: int, service: Served) -> Response:
    """One article, also as Markdown and as HTML that is safe to embed."""
    hit = service.story(article_id)
    return _json(hit.to_dict() | {"markdown": hit.article.to_markdown(), "html": hit.article.to_html()})


@router.get("/export")
def export(
    query: Asked,
    service: Served,
    format: Format = Format.JSONL,
    cursor: Annotated[int, Query(ge=0, lt=2**31 - 1)] = 0,
) -> StreamingResponse:
    """Every article that matches. The `Newsloom-Cursor` header, given as `cursor`, leaves these out next time."""
    if format not in FILE_FORMATS:
        raise InputError("{format} is written as a folder, so only 'newsloom export' can write it", format=format)
    store = service.store
    last_id = store.finder.last_id()
    pieces = exported(store.finder.stream(query, cursor, last_id), format, store)
    file_format = FILE_FORMATS[format]
    headers = {
        "Newsloom-Cursor": str(last_id),
        "Content-Disposition": f'attachment; filename="stories{file_format.default_suffix}"',
    }
    return StreamingResponse(_in_chunks(pieces), media_type=file_format.media_type, headers=headers)


def _in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _MIN_CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


@router.get("/feed")
def feed(query: Asked, service: Served, request: Request, limit: Limit = 50) -> Response:
    """The newest articles of a site or a search, as Atom."""
    hits = service.store.finder.page(query, limit, ranked=False).hits
    title = " · ".join(value for name, value in request.query_params.items() if value and name != "limit") or "newsloom"
    return Response(
        b"".join(as_atom((hit.article for hit in hits), title, str(request.url))), media_type="application/atom+xml"
    )


@router.get("/sites")
def sites(service: Served) -> Response:
    """The sites that are watched or have articles."""
    return _json({"sites": [each.to_dict() for each in service.sites()]})


@router.post("/sites", status_code=201)
def watch_site(wanted: SiteToWatch, service: Served) -> Response:
    """Watches a URL."""
    name = service.watch(wanted.url, wanted.delay_seconds, wanted.every_seconds)
    return _json(service.site(name).to_dict(), 201)


@router.get("/sites/{site}")
def site(name: SiteName, service: Served) -> Response:
    """One site, with its state."""
    return _json(service.site(name).to_dict())


@router.patch("/sites/{site}")
def change_site(name: SiteName, change: SiteChange, service: Served) -> Response:
    """Pauses or resumes all of a site's URLs. A resumed site is due at once."""
    service.set_paused(name, paused=change.paused)
    return _json(service.site(name).to_dict())


@router.delete("/sites/{site}", status_code=204)
def remove_site(name: SiteName, service: Served) -> None:
    """Stops watching a site. Its articles stay."""
    service.store.watched.remove(service.keys_of(name))


@router.get("/runs")
def runs(service: Served, site: str = "", limit: Limit = 20) -> Response:
    """The latest runs. Each site's last 100 are kept."""
    latest = service.store.overview.runs(site_of(parse_user_url(site)) if site else None, limit)
    return _json({"runs": [run.to_dict() for run in latest]})


@router.get("/templates")
def templates(service: Served) -> Response:
    """The live template of each site, in brief."""
    return _json({"templates": [each.to_dict() for each in service.store.templates.versions(live=True)]})


@router.get("/templates/{site}")
def site_templates(name: SiteName, service: Served) -> Response:
    """Every version of a site's template, and its events."""
    stored = service.store.templates
    versions = [each.to_dict() | {"template": each.template.to_dict()} for each in stored.versions(name)]
    return _json({"versions": versions, "events": [event.to_dict() for event in stored.events(name)]})


@router.get("/health")
def health(service: Served) -> Response:
    """200 if the database answers, and else 503. It needs no token."""
    service.store.count_articles("")
    return _json({"status": "ok", "version": __version__})


@router.get("/metrics")
def metrics(service: Served) -> Response:
    """For Prometheus."""
    return Response(service.metrics.as_text(), media_type="text/plain; version=0.0.4")

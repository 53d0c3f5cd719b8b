"""The HTTP API's routes for stored articles: search, export and the feed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from newsloom.errors import InputError
from newsloom.exports import FILE_FORMATS, Format, exported
from newsloom.exports.atom import as_atom
from newsloom.server.api.common import Limit, json_response
from newsloom.server.api.schemas import BYTES, TEXT, ArticleJson
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Asked, Served

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)

# Each piece of a streamed response costs a switch of threads, so small ones are sent together.
_MIN_CHUNK_BYTES = 250_000
_EXPORTED: dict[str, Any] = {
    "content": {each.media_type: BYTES if each.is_binary else TEXT for each in FILE_FORMATS.values()},
    "headers": {"Newsloom-Cursor": {"schema": {"type": "integer"}}},
}


class PassageJson(BaseModel):
    text: str
    matches: list[list[int]] = Field(description="The start and the end of each, in code points.")


class HitJson(ArticleJson):
    id: int
    passages: list[PassageJson]


class HitsJson(BaseModel):
    articles: list[HitJson]
    next: str | None = Field(description="Pass it back for the following page.")


class WholeArticleJson(HitJson):
    markdown: str
    html: str


class CountJson(BaseModel):
    count: int


@router.get("/articles", response_model=HitsJson)
def articles(query: Asked, service: Served, limit: Limit = 20, next: str = "") -> Response:
    """A page of articles, the best or the newest first. `next` takes the value that the page before gave."""
    found = service.store.finder.page(query, limit, next)
    return json_response({"articles": [hit.to_dict() for hit in found.hits], "next": found.next})


@router.get("/count", response_model=CountJson)
def count(query: Asked, service: Served) -> Response:
    """How many articles match."""
    return json_response({"count": service.store.finder.count(query)})


@router.get("/articles/{article_id}", response_model=WholeArticleJson)
def article(article_id: int, service: Served) -> Response:
    """One article, also as Markdown and as HTML that is safe to embed."""
    hit = service.story(article_id)
    return json_response(hit.to_dict() | {"markdown": hit.article.to_markdown(), "html": hit.article.to_html()})


@router.get("/export", response_class=Response, responses={200: _EXPORTED})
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


@router.get("/feed", response_class=Response, responses={200: {"content": {"application/atom+xml": TEXT}}})
def feed(query: Asked, service: Served, request: Request, limit: Limit = 50) -> Response:
    """The newest articles of a site or a search, as Atom."""
    hits = service.store.finder.page(query, limit, ranked=False).hits
    title = " · ".join(value for name, value in request.query_params.items() if value and name != "limit") or "newsloom"
    return Response(
        b"".join(as_atom((hit.article for hit in hits), title, str(request.url))),
        media_type="application/atom+xml; charset=utf-8",
    )

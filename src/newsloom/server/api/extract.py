"""The HTTP API's routes that read a page and store nothing."""

from __future__ import annotations

import re
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from newsloom.errors import InputError
from newsloom.extraction.links import group_links, score_links
from newsloom.page import Page
from newsloom.server.api.common import json_response
from newsloom.server.api.schemas import BYTES, TEXT, ArticleJson
from newsloom.server.given_pages import GivenPage, fetch_given, page_in_form
from newsloom.server.json_bodies import validated_body
from newsloom.server.service import Served
from newsloom.templates.read import read_page
from newsloom.urls import MAX_URL_CHARS, parse_start_url, parse_user_url

router = APIRouter(prefix="/api")

# `curl -d` calls everything a form, so JSON is also known by its opening. No page begins like this.
_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*["}]')
_FORM_FIELD = re.compile(rb"(?:url|html)=")
_EXAMPLE: dict[str, Any] = {
    "html": "<title>Bridge reopens</title><h1>Bridge reopens</h1><p>The footbridge opened again on Monday.</p>",
    "url": "https://courier.example/local/bridge.html",
}


class PageToRead(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    html: str | None = Field(None, description="The page. Without it, the URL is fetched.")
    url: str | None = Field(None, max_length=MAX_URL_CHARS)


class LinksJson(BaseModel):
    articles: list[str]
    sections: list[str]
    next_page: str | None


_UPLOAD = {"type": "object", "properties": {"file": BYTES["schema"], "url": TEXT["schema"]}}
_TAKES_A_PAGE = {
    "requestBody": {
        "description": "JSON, a form with a file, or the page's own bytes in any encoding.",
        "content": {
            "application/json": {"schema": PageToRead.model_json_schema()},
            "multipart/form-data": {"schema": _UPLOAD},
            "application/octet-stream": BYTES,
        },
    }
}


async def _given_page(
    request: Request,
    url: Annotated[str, Query(max_length=MAX_URL_CHARS, description="The page's URL, if the body has none.")] = "",
) -> GivenPage:
    content_type = request.headers.get("content-type", "")
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        return await page_in_form(request)
    body = await request.body()
    if not body and not media_type.startswith(("text/html", "application/octet-stream")):
        return GivenPage(None, url)
    if media_type.endswith(("/json", "+json")) or _JSON_OBJECT.match(body):
        page = validated_body(PageToRead, body, content_type)
        return GivenPage(page.html, page.url or url)
    if media_type == "application/x-www-form-urlencoded" and _FORM_FIELD.match(body):
        return await page_in_form(request)
    return GivenPage(body, url, content_type)


Given = Annotated[GivenPage, Depends(_given_page)]


@router.post("/extract", response_model=ArticleJson, openapi_extra=_TAKES_A_PAGE)
async def extract_page(given: Given, service: Served) -> Response:
    """Reads a page, with its site's template if there is one. Nothing is stored.

    With a URL alone, the article is fetched, rendered if it needs scripts, and merged with its further pages.
    """

    def read(html: bytes | str) -> Response:
        url = parse_user_url(given.url) if given.url else None
        page = Page.parse(html, url, given.content_type)
        return json_response(read_page(page, service.shared.models, service.template_for(url), None).to_dict())

    if given.html is not None:
        return await run_in_threadpool(read, given.html)
    if not given.url:
        raise InputError("give the page as 'html', its address as 'url', or both")
    address = parse_start_url(given.url)
    async with service.reader_for(address) as reader:
        return json_response((await reader.article_at(address)).to_dict())


@router.post("/links", response_model=LinksJson, openapi_extra=_TAKES_A_PAGE)
async def find_links(given: Given, service: Served) -> Response:
    """The articles, the sections and the next page that a home or section page links to on its own site.

    The URL is needed. With it alone, the page is fetched.
    """
    if not given.url:
        raise InputError("give the page's address as 'url'; without it, its own links cannot be told from others")
    if given.html is None:
        page = (await fetch_given(service, given.url, as_list=True)).page
    else:
        page = await run_in_threadpool(Page.parse, given.html, parse_user_url(given.url), given.content_type)
    url = page.source.url or given.url
    links = await run_in_threadpool(score_links, page, url, service.shared.models)
    return json_response(asdict(group_links(url, links)))

"""The HTTP API's routes that read a page and store nothing."""

from __future__ import annotations

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from newsloom.api.extraction import extract
from newsloom.errors import InputError
from newsloom.server.api.common import json_response
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served
from newsloom.urls import MAX_URL_CHARS, parse_start_url, parse_user_url

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)


class PageToRead(BaseModel):
    html: str | None = Field(None, description="The page. Without it, the URL is fetched.")
    url: str | None = Field(None, max_length=MAX_URL_CHARS)


@router.post("/extract")
async def extract_page(page: PageToRead, service: Served) -> Response:
    """Reads a page, with its site's template if there is one. Nothing is stored."""
    if page.html is not None:
        html = page.html
        url = parse_user_url(page.url) if page.url else None

        def read() -> Response:
            return json_response(
                extract(html, url, template=service.template_for(url), models=service.models).to_dict()
            )

        return await run_in_threadpool(read)
    if not page.url:
        raise InputError("give the page as 'html', its address as 'url', or both")
    address = parse_start_url(page.url)
    async with service.reader_for(address) as reader:
        return json_response((await reader.article_at(address)).to_dict())

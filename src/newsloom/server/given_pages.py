"""A page that a caller gives: as text in JSON or a form, as an uploaded file, as raw bytes, or only by its URL."""

from __future__ import annotations

from dataclasses import dataclass

from starlette.datastructures import UploadFile
from starlette.requests import Request

from newsloom.reader.fetched_page import FetchedPage
from newsloom.server.gate import MAX_BODY_BYTES
from newsloom.server.service import Service
from newsloom.urls import parse_start_url

# A form has a URL, a pasted page and a file. Browsers add the button that was pressed.
_MAX_FORM_FIELDS = 10


@dataclass(frozen=True)
class GivenPage:
    html: bytes | str | None
    """None if the page is to be fetched."""
    url: str
    """As it was typed, and perhaps empty."""
    content_type: str | None = None
    file_name: str | None = None


async def page_in_form(request: Request) -> GivenPage:
    """From the fields `url`, `html` and `file`. A file goes before pasted text."""
    async with request.form(max_files=2, max_fields=_MAX_FORM_FIELDS, max_part_size=MAX_BODY_BYTES) as form:
        url = form.get("url", request.query_params.get("url"))
        typed = url.strip() if isinstance(url, str) else ""
        for value in (form.get("file"), form.get("html")):
            # A browser sends a file with no name where none was chosen.
            if isinstance(value, UploadFile) and (value.filename or value.size):
                return GivenPage(await value.read(), typed, value.content_type, value.filename)
            if isinstance(value, str) and value.strip():
                return GivenPage(value, typed)
    return GivenPage(None, typed)


async def fetch_given(service: Service, typed_url: str, *, as_list: bool) -> FetchedPage:
    """One page, rendered if it needs scripts. A URL with no scheme is tried with http if the site has no https."""
    url = parse_start_url(typed_url)
    async with service.reader_for(url) as reader:
        return await reader.open(await reader.client.get(url), as_list=as_list, may_leave=True)

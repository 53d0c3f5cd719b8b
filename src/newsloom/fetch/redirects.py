"""Where an answer sends a browser: by its status, by a refresh, or by a script that does nothing else."""

from __future__ import annotations

import re
import string
from collections.abc import Awaitable, Callable, Iterator
from urllib.parse import quote

import turbohtml

from newsloom.errors import FetchError
from newsloom.fetch.response import Response
from newsloom.reasons import Reason
from newsloom.text.encoding import decode, query_encoding
from newsloom.urls import host_of, resolve
from newsloom.urls.parsing import with_encoded_query

MAX_REDIRECTS = 10
"""Twice what RFC 9309 asks of a crawler, which leaves room for a consent redirect and back."""

_REDIRECT_STATUSES = {301, 302, 303, 307, 308}
# A later refresh reloads or leaves a page that is meant to be read.
_MAX_REFRESH_SECONDS = 5
_OPENING_BYTES = 8192
_REFRESH = re.compile(
    r"""\s*(?P<seconds>\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:'(?P<single>[^']*)|"(?P<double>[^"]*)|(?P<bare>.*))""",
    re.IGNORECASE,
)
# Quick tests of the bytes, which spare nearly every page a second parse.
_MAY_REFRESH = re.compile(rb"""refresh["'\s>]""")
_MAY_ASSIGN_LOCATION = re.compile(rb"""location(?:\.href|\.replace|\.assign)?\s*[=(]\s*["']""")
_SCRIPT_COMMENT = re.compile(r"<!--|(?://)?\s?-->|^[ \t]*//.*|(?<=;)[ \t]*//.*|^[ \t]*/\*[^*]*\*/", re.MULTILINE)
_SCRIPT_REDIRECT = re.compile(
    r"""
    (?:javascript:)?
    (?:window\.onload=function\(\)\{)?
    (?:(?:window\.)?setTimeout\((?:function\(\)\{|\(\)=>\{?|["']))?
    (?:(?:window|document|self|top|parent)\.){0,2}location(?:(?:\.href)?=|\.(?:replace|assign)\()
    (?P<quote>["'])(?P<url>[^"'\\]+)(?P=quote)\)?;?
    (?:["'}]?,(?P<milliseconds>\d{1,9})\);?)?
    (?:\};?)?
    """,
    re.VERBOSE,
)

Send = Callable[[str], Awaitable[Response]]


async def follow_redirects(url: str, send: Send, *, in_pages: bool = True) -> Response:
    """With `in_pages`, refreshes and scripts count too."""
    for _ in range(MAX_REDIRECTS):
        response = await send(url)
        target = _by_status(response)
        if target is None and in_pages:
            target = _by_page(response)
        if target is None:
            return response
        url = target
    raise FetchError(Reason.REDIRECT_LOOP, host=host_of(url), lasting=True)


def _by_status(response: Response) -> str | None:
    location = response.headers.get("Location")
    if not location or response.status not in _REDIRECT_STATUSES:
        return None
    # The server never sees a URL's route, so a browser carries it over.
    _, mark, route = response.url.partition("#")
    if "#" not in location:
        location += mark + route
    return resolve(_escaped(location), response.url)


def _by_page(response: Response) -> str | None:
    if response.status != 200:
        return None
    for written in _written_targets(response):
        target = resolve(written, response.url) if written else None
        if target and target != response.url:
            return target
    return None


def _written_targets(response: Response) -> Iterator[str | None]:
    if refresh := response.headers.get("Refresh"):
        yield _refresh_target(_escaped(refresh))
    opening = response.body[:_OPENING_BYTES]
    folded = opening.lower()
    is_html = "html" in (response.content_type or "html").lower()
    if not is_html or not (_MAY_REFRESH.search(folded) or _MAY_ASSIGN_LOCATION.search(folded)):
        return
    for target in filter(None, _targets_in_markup(decode(opening, response.content_type))):
        yield with_encoded_query(target, query_encoding(response.body, response.content_type))


def _targets_in_markup(html: str) -> Iterator[str | None]:
    # What stands in <noscript> is for browsers without scripts, and mostly leads to a page that asks for them.
    document = turbohtml.parse(re.sub(r"(?is)<noscript.*?(?:</noscript|\Z)", "<br", html))
    for meta in document.select("meta[http-equiv=refresh i][content]"):
        yield _refresh_target(meta.attr("content") or "")
    for script in document.select("script:not([src],[type*=template],[type*=html])"):
        yield _script_target(script.text)
    for body in document.select("body[onload]"):
        yield _script_target(body.attr("onload") or "")


def _refresh_target(value: str) -> str | None:
    refresh = _REFRESH.match(value)
    if refresh is None or int(refresh["seconds"]) > _MAX_REFRESH_SECONDS:
        return None
    return refresh["single"] or refresh["double"] or refresh["bare"]


def _script_target(code: str) -> str | None:
    """A redirect with a condition, such as one for phones, is left to the browser."""
    code = _SCRIPT_COMMENT.sub("", code)
    redirect = _SCRIPT_REDIRECT.fullmatch(re.sub(r"(?<!\w)\s+|\s+(?!\w)", "", code))
    if redirect is None or int(redirect["milliseconds"] or 0) > _MAX_REFRESH_SECONDS * 1000:
        return None
    return redirect["url"]


def _escaped(header: str) -> str:
    """A header may be in any encoding, such as GBK. Its bytes go back to the server as they came."""
    return quote(header.encode(errors="surrogateescape"), safe=string.punctuation + " ")

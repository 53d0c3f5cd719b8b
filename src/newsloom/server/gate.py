"""Who may ask, and how much. Every request passes here first."""

from __future__ import annotations

import base64
import hmac
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from newsloom.messages import Message
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.server.views import error_page

MAX_BODY_BYTES = 3 * MAX_PAGE_BYTES
"""A page grows when it is escaped for JSON or a form."""
# All other requests hold a few short fields.
MAX_SMALL_BODY_BYTES = 1_000_000
_PATHS_THAT_TAKE_A_PAGE = {"/api/extract", "/api/links", "/inspect"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: http: https:; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_SAFETY = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


def is_loopback(host: str) -> bool:
    """Whether the host name or IP address is this machine's own."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _without_port(host: str) -> str:
    is_bare_ipv6 = host.endswith("]")
    if is_bare_ipv6 or ":" not in host:
        return host
    return host.rpartition(":")[0]


def _max_body_bytes(scope: Scope) -> int:
    return MAX_BODY_BYTES if scope["path"] in _PATHS_THAT_TAKE_A_PAGE else MAX_SMALL_BODY_BYTES


def _too_large(scope: Scope) -> Message:
    megabytes = _max_body_bytes(scope) // 10**6
    return Message("the request is larger than the limit of {megabytes} MB", megabytes=megabytes)


class SecurityMiddleware:
    """Checks the host, the origin, the token and the size, and adds the security headers."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Event:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > _max_body_bytes(scope):
                raise HTTPException(413, str(_too_large(scope)))
            return message

        async def send_safely(message: Event) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY]
            await send(message)

        handler = self._refusal(scope) or self._app
        return await handler(scope, receive_within_limit, send_safely)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # Without a token, the name in the URL is all that keeps out a web page that points its own name here.
        if not self._token and not is_loopback(_without_port(host)):
            return JSONResponse({"detail": "this server answers only to localhost; for other names, set a token"}, 403)
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_link
        has_other_origin = origin is not None and origin.partition("://")[2].lower() != host.lower()
        if is_foreign or has_other_origin:
            return JSONResponse({"detail": "requests from other web pages are refused"}, 403)
        if self._token and scope["path"] != "/api/health" and not self._has_token(headers):
            detail = "give the token as a bearer token, or as the password"
            return JSONResponse(
                {"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="newsloom", charset="UTF-8"'}
            )
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > _max_body_bytes(scope):
            if scope["path"].startswith("/api/"):
                return JSONResponse({"detail": str(_too_large(scope))}, 413)
            return error_page(Request(scope), _too_large(scope), 413)
        return None

    def _has_token(self, headers: Headers) -> bool:
        """Browsers and feed readers can give it only as a password."""
        scheme, _, value = headers.get("authorization", "").partition(" ")
        try:
            given = base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else value.encode("latin-1")
        except ValueError:
            return False
        return hmac.compare_digest(given.strip(), (self._token or "").encode())

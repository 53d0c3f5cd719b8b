"""Who may ask, and how much. Every request passes here first."""

from __future__ import annotations

import base64
import hmac
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsloom.page.document import MAX_PAGE_BYTES

MAX_BODY_BYTES = 3 * MAX_PAGE_BYTES
"""A page grows when it is escaped for JSON or a form."""
_TOO_LARGE = f"the request is larger than the limit of {MAX_BODY_BYTES // 10**6} MB"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' http: https:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_SAFETY = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY]
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive_within_limit, send_safely)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # Without a token, the name in the address is all that keeps out a web page that points its own name here.
        if not self._token and not is_loopback(host if host.endswith("]") else host.rpartition(":")[0] or host):
            return JSONResponse({"detail": "this server answers only to localhost; for other names, set a token"}, 403)
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_link
        if is_foreign or (origin is not None and origin.partition("://")[2].lower() != host.lower()):
            return JSONResponse({"detail": "requests from other web pages are refused"}, 403)
        if self._token and scope["path"] != "/api/health" and not self._has_token(headers):
            detail = "give the token as a bearer token, or as the password"
            return JSONResponse(
                {"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="newsloom", charset="UTF-8"'}
            )
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > MAX_BODY_BYTES:
            return JSONResponse({"detail": _TOO_LARGE}, 413)
        return None

    def _has_token(self, headers: Headers) -> bool:
        """Browsers and feed readers can give it only as a password."""
        scheme, _, value = headers.get("authorization", "").partition(" ")
        try:
            given = base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else value.encode("latin-1")
        except ValueError:
            return False
        return hmac.compare_digest(given.strip(), (self._token or "").encode())

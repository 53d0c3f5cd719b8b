"""The HTTP API and the web console, with a worker beside them."""

from __future__ import annotations

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from newsloom import __version__
from newsloom.errors import (
    FetchError,
    InputError,
    MissingExtraError,
    NewsloomError,
    NotFoundError,
    StoreError,
    TemplateError,
)
from newsloom.messages import Message
from newsloom.reader.reader import open_shared
from newsloom.reasons import Reason
from newsloom.server import api, console
from newsloom.server.api_docs import add_api_docs
from newsloom.server.gate import SecurityMiddleware
from newsloom.server.json_bodies import explain_invalid
from newsloom.server.rereads import Rereads
from newsloom.server.service import Service
from newsloom.server.views import error_page

log = logging.getLogger(__name__)

_STATUSES = {
    NotFoundError: 404,
    InputError: 400,
    TemplateError: 404,
    MissingExtraError: 501,
    FetchError: 502,
    StoreError: 503,
}
_HTTP_MESSAGES = {404: Message("Not Found"), 405: Message("Method Not Allowed")}
# Open requests get this long to finish. Docker kills a container ten seconds after it asks it to stop.
_STOP_SECONDS = 5


def create_app(service: Service) -> FastAPI:
    """The API and the console, behind the security middleware."""
    rereads = Rereads()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with open_shared(service.models) as service.shared:
            with closing(rereads):
                yield

    # FastAPI's own pages of documentation load their scripts from a CDN.
    app = FastAPI(title="newsloom", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service = service
    app.state.rereads = rereads
    # The middleware checks the token. This only tells of it in the API's description.
    bearer = [Security(HTTPBearer(auto_error=False))] if service.token else []
    app.include_router(api.router, dependencies=bearer)
    add_api_docs(app)
    app.include_router(console.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_middleware(SecurityMiddleware, token=service.token)
    app.add_exception_handler(NewsloomError, _explain)
    app.add_exception_handler(HTTPException, _explain)
    app.add_exception_handler(RequestValidationError, _explain_invalid)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = error.status_code
        message = _HTTP_MESSAGES.get(status) or Message(Reason.VERBATIM, text=error.detail)
    else:
        assert isinstance(error, NewsloomError)
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
        message = error.message
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": str(message)}, status, getattr(error, "headers", None))
    return error_page(request, message, status)


async def _explain_invalid(request: Request, error: Exception) -> Response:
    if request.url.path.startswith("/api/"):
        return await explain_invalid(request, error)
    return error_page(request, Message("the address or the form has a value that cannot be used"), 400)


def run_server(service: Service, listener: socket.socket) -> None:
    """Serves until SIGINT or SIGTERM."""
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has stopped
        signal.signal(number, lambda *_: None)
    config = uvicorn.Config(
        create_app(service), log_config=None, access_log=False, timeout_graceful_shutdown=_STOP_SECONDS
    )
    asyncio.run(uvicorn.Server(config).serve([listener]))

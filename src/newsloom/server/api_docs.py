"""`/docs`, which describes the API and lets one try it. Swagger UI comes from this server, and not from a CDN."""

from __future__ import annotations

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from newsloom.server.views import render


def add_api_docs(app: FastAPI) -> None:
    app.add_api_route("/docs", _docs, include_in_schema=False)
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))


def _docs(request: Request) -> HTMLResponse:
    return render(request, "docs")

"""The console's page for making, testing and removing alerts."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel

from newsloom.errors import FetchError, InputError, MissingExtraError, NotFoundError, StoreError
from newsloom.maintenance.alerts.making import add_alert, send_test
from newsloom.server.console.common import see
from newsloom.server.service import Served, Service
from newsloom.server.views import render

router = APIRouter(prefix="/alerts")


class AlertForm(BaseModel):
    """Its names are those of a search, so that a search's page can link to it filled in."""

    q: str = ""
    site: str = ""
    author: str = ""
    source: str = ""
    language: str = ""
    originals: str = ""
    receiver: str = ""
    format: str = ""
    secret: str = ""

    @property
    def is_for_mail(self) -> bool:
        return "@" in self.receiver and "/" not in self.receiver


@router.get("")
def alerts(request: Request, service: Served) -> HTMLResponse:
    asked = request.query_params
    search = {name: asked.get(name, "") for name in ("q", "author", "source", "language", "originals")}
    return _alerts_page(request, service, form=AlertForm(site=", ".join(asked.getlist("site")), **search))


@router.post("")
def make(request: Request, service: Served, form: Annotated[AlertForm, Form()]) -> Response:
    try:
        add_alert(
            service.store,
            form.q,
            webhook=None if form.is_for_mail else form.receiver,
            mail=form.receiver if form.is_for_mail else None,
            format=form.format,
            secret=form.secret,
            may_be_private=service.allows_private,
            originals=bool(form.originals),
            **form.model_dump(include={"site", "author", "source", "language"}),
        )
    except (InputError, MissingExtraError) as error:
        return _alerts_page(request, service, 400, form=form, error=error.message)
    return see("/alerts")


@router.post("/{alert_id}/test")
async def test(request: Request, service: Served, alert_id: int) -> HTMLResponse:
    alert = await service.store.call(service.store.alerts.get, alert_id)
    failure = None
    try:
        await send_test(alert)
    except (FetchError, InputError, MissingExtraError, StoreError) as error:
        failure = error.message
    return await run_in_threadpool(_alerts_page, request, service, tested=alert.id, failure=failure)


@router.post("/{alert_id}/remove")
def remove(service: Served, alert_id: int) -> Response:
    with suppress(NotFoundError):  # a second click
        service.store.alerts.remove(alert_id)
    return see("/alerts")


def _alerts_page(request: Request, service: Service, status: int = 200, **outcome: Any) -> HTMLResponse:
    store = service.store
    return render(
        request,
        "alerts",
        status,
        alerts=store.alerts.all(),
        collecting=store.workers.collecting(),
        **{"form": AlertForm(), "error": None, "tested": None, "failure": None} | outcome,
    )

"""The HTTP API's routes for alerts."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from newsloom.maintenance.alerts.making import add_alert, send_test
from newsloom.records.alerts import Channel
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served
from newsloom.urls import MAX_URL_CHARS

router = APIRouter(prefix="/api/alerts", route_class=BoundedJsonRoute)


class AlertToAdd(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_URL_CHARS)

    words: str = Field("", description="As `q` of a search.")
    webhook: str | None = Field(None, description="Give this or `mail`. It is never shown again.")
    mail: str | None = None
    format: Literal["json", "slack", "feishu", "dingtalk"] | None = Field(None, description="By default, by the host.")
    secret: str | None = Field(None, description="Signs a webhook's messages.")
    site: list[str] | str | None = None
    since: str | None = None
    until: str | None = None
    author: str | None = None
    source: str | None = None
    language: str | None = None
    originals: bool = False


class AlertJson(BaseModel):
    id: int
    words: str
    filters: dict[str, Any]
    channel: Channel
    receiver: str = Field(description="The mail address, or the webhook's host.")
    created_at: datetime
    sent: int
    last_sent_at: datetime | None
    waiting: int
    problem: str | None = Field(description="Why the last attempt failed, if it did.")


class AlertsJson(BaseModel):
    alerts: list[AlertJson]


@router.get("")
def list_alerts(service: Served) -> AlertsJson:
    """Every alert, with what it has sent and what waits."""
    return AlertsJson(alerts=[AlertJson(**alert.to_dict()) for alert in service.store.alerts.all()])


@router.post("", status_code=201)
def make_alert(wanted: AlertToAdd, service: Served) -> AlertJson:
    """Saves a search, which tells a webhook or a mail address of each new match."""
    alert = add_alert(service.store, **wanted.model_dump(), may_be_private=service.allows_private)
    return AlertJson(**alert.to_dict())


@router.get("/{alert_id}")
def get_alert(alert_id: int, service: Served) -> AlertJson:
    """One alert."""
    return AlertJson(**service.store.alerts.get(alert_id).to_dict())


@router.delete("/{alert_id}", status_code=204)
def remove_alert(alert_id: int, service: Served) -> None:
    """Removes an alert, with what it had still to send."""
    service.store.alerts.remove(alert_id)


@router.post("/{alert_id}/test", status_code=204)
async def test_alert(alert_id: int, service: Served) -> None:
    """Sends a made-up article now. If the receiver does not take it, the answer is 502 and says why."""
    await send_test(await service.store.call(service.store.alerts.get, alert_id))

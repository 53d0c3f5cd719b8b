"""The requests and answers of the routes for sites."""

from __future__ import annotations

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from newsloom.defaults import DELAY_SECONDS, Render
from newsloom.store.url_records import State
from newsloom.urls import MAX_URL_CHARS
from newsloom.watching.settings import MIN_EVERY_SECONDS, Settings, typed_settings

_YEAR_SECONDS = 366 * 86400

AddressState = Literal["new", "ok", "flagged", "paused"]


class SettingsJson(BaseModel):
    """A key that is left out changes nothing."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    delay_seconds: float | None = Field(
        None, ge=0, le=_YEAR_SECONDS, description="The pause between requests.", examples=[DELAY_SECONDS]
    )
    every_seconds: float | None = Field(
        None, ge=MIN_EVERY_SECONDS, le=_YEAR_SECONDS, description="A fixed pace. Null lets each list find its own."
    )
    since: str | None = Field(None, description="The first day to collect, or null for all.", examples=["2024-05-14"])
    include: list[str] | None = Field(None, description="If there are any, an article's URL must hold one of these.")
    exclude: list[str] | None = Field(None, description="No URL that holds one of these is fetched. `*` is any text.")
    render: Render | None = None

    def settings(self) -> Settings:
        given = self.model_fields_set
        settings = typed_settings(
            since=(self.since or "") if "since" in given else None,
            include=(self.include or ()) if "include" in given else None,
            exclude=(self.exclude or ()) if "exclude" in given else None,
            render=self.render,
        )
        if self.delay_seconds is not None:
            settings["delay_seconds"] = self.delay_seconds
        if "every_seconds" in given:
            settings["every_seconds"] = self.every_seconds
        return settings


class SiteToWatch(SettingsJson):
    url: str = Field(max_length=MAX_URL_CHARS, examples=["https://example.org/"])


class SitesToWatch(SettingsJson):
    text: str = Field(description="Addresses as people paste them, or the content of a CSV, JSON Lines or OPML file.")


class SiteChange(SettingsJson):
    paused: bool | None = None


class CountsJson(BaseModel):
    """What became of the pages of a run."""

    new: int
    known: int
    corrected: int = 0
    removed: int = 0
    dropped: int
    failed: int
    skipped: int = 0
    out_of_range: int = 0
    excluded: int = 0
    waiting: int = 0


class AddressJson(BaseModel):
    url: str
    moved_to: str | None = Field(description="Where it redirects to, if that is on another site.")
    site: str
    state: AddressState
    blocked: bool
    problem: str | None
    advice: str | None = Field(description="What to do about the problem.")
    delay_seconds: float
    every_seconds: float | None
    since: date | None
    include: list[str]
    exclude: list[str]
    render: Render
    headers: list[str] = Field(description="Only their names.")
    last_run_at: datetime | None
    last_story_at: datetime | None
    due_at: datetime
    progress: CountsJson | None = Field(description="Of the turn that is under way.")


class SiteJson(BaseModel):
    site: str
    state: AddressState | Literal["not watched"] = Field(description="That of the address which does best.")
    blocked: bool
    stories: int
    last_story_at: datetime | None = Field(description="By the time of publication.")
    problem: str | None = Field(description="That of the first address which has one.")
    addresses: list[AddressJson]


class SitesJson(BaseModel):
    sites: list[SiteJson]
    workers: int = Field(description="How many are running. With none, nothing is being collected.")
    last_worker_at: datetime | None


class RefusalJson(BaseModel):
    line: int | None
    text: str
    problem: str


class AdditionsJson(BaseModel):
    added: list[str]
    known: list[str] = Field(description="Those that were watched already.")
    refused: list[RefusalJson]


class GapJson(BaseModel):
    url: str
    state: State
    reason: str
    checked_at: datetime | None
    next_attempt: datetime | None = Field(description="Null if there is none unless it is asked for.")


class MissingJson(BaseModel):
    counts: dict[State, int]
    missing: list[GapJson]
    unfinished_lists: list[GapJson]


class RetriedJson(BaseModel):
    count: int


class RunJson(BaseModel):
    site: str
    url: str
    started_at: datetime
    seconds: float
    counts: CountsJson
    error: str | None


class RunsJson(BaseModel):
    runs: list[RunJson]

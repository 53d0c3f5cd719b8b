"""A watched URL's settings, as people type them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TypedDict

from newsloom.defaults import Render
from newsloom.records.period import as_day
from newsloom.text.spans import as_seconds
from newsloom.urls.filters import UrlFilter

MIN_EVERY_SECONDS = 0.1
_AUTOMATIC = {"", "auto", "自动"}


class Settings(TypedDict, total=False):
    """Only those that are to change."""

    delay_seconds: float
    every_seconds: float | None
    since: date | None
    include: Sequence[str]
    exclude: Sequence[str]
    render: Render
    headers: Mapping[str, str]


def typed_settings(
    *,
    delay: str | None = None,
    every: str | None = None,
    since: str | None = None,
    include: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    render: Render | None = None,
) -> Settings:
    """None leaves a setting as it is. An empty pace, day or list of patterns clears it."""
    settings = Settings()
    if delay is not None:
        settings["delay_seconds"] = as_seconds(delay)
    if every is not None:
        settings["every_seconds"] = _every_seconds(every)
    if since is not None:
        settings["since"] = as_day(since.strip() or None)
    if include is not None:
        settings["include"] = UrlFilter.typed(include, None).include
    if exclude is not None:
        settings["exclude"] = UrlFilter.typed(None, exclude).exclude
    if render is not None:
        settings["render"] = render
    return settings


def as_typed_span(seconds: float) -> str:
    """In the largest unit that gives a whole number, so that it is read back as it is."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds and seconds % length == 0:
            return f"{seconds / length:.0f}{unit}"
    return f"{seconds:.2f}".rstrip("0").rstrip(".")


def _every_seconds(typed: str) -> float | None:
    if typed.strip().lower() in _AUTOMATIC:
        return None
    return as_seconds(typed, least=MIN_EVERY_SECONDS)

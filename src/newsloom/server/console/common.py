"""What the console's routes share."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import Annotated
from urllib.parse import quote

from fastapi import Form
from fastapi.responses import RedirectResponse

from newsloom.urls import parse_user_url, site_of

Typed = Annotated[str, Form()]


def see(path: str) -> RedirectResponse:
    return RedirectResponse(quote(path), 303)


def site_named(typed: str) -> str | None:
    """For a filter, which may be empty."""
    return site_of(parse_user_url(typed)) if typed.strip() else None


@dataclass(frozen=True)
class Paging:
    number: int
    last: int
    size: int

    @classmethod
    def of(cls, typed: str, count: int, size: int) -> Paging:
        """A number that is none, or is past the end, gives the nearest page that there is."""
        last = max(1, ceil(count / size))
        return cls(min(page_number(typed), last), last, size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size


def page_number(typed: str) -> int:
    return max(1, int(typed[:9])) if typed.isdecimal() else 1

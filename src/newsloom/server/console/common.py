"""What the console's routes share."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import quote

from fastapi import Form
from fastapi.responses import RedirectResponse

Typed = Annotated[str, Form()]


def see(path: str) -> RedirectResponse:
    return RedirectResponse(quote(path), 303)

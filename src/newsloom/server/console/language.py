"""The console's choice of language."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response

from newsloom.server.console.common import Typed
from newsloom.server.views import LANGUAGE_COOKIE, LANGUAGES

router = APIRouter()


@router.post("/language")
def choose_language(language: Typed, back: Typed = "/") -> Response:
    is_own = back.startswith("/") and not back.startswith(("//", "/\\")) and back.isprintable()
    response = RedirectResponse(back if is_own else "/", 303)
    response.set_cookie(
        LANGUAGE_COOKIE, language if language in LANGUAGES else "en", max_age=365 * 86400, httponly=True
    )
    return response

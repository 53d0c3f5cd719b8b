"""Renders the console's pages, in the reader's language."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from babel import Locale, negotiate_locale
from babel.dates import format_timedelta
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from newsloom import clock
from newsloom.messages import Message, translate
from newsloom.records import Article
from newsloom.text.differences import in_context

LANGUAGES = {"en": "English", "zh": "中文"}
LANGUAGE_COOKIE = "newsloom_language"

_PAGES = Environment(
    loader=PackageLoader(__package__, "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


def _direction(article: Article) -> str:
    """A browser goes by the first letter, which in an Arabic headline may be that of a Latin name."""
    return "rtl" if article.language in _RIGHT_TO_LEFT else "auto"


def _query_of(parameters: Mapping[str, Any]) -> str:
    return urlencode(parameters, doseq=True)


_PAGES.globals.update(direction=_direction, in_context=in_context, now=clock.now, query_of=_query_of)


def render(request: Request, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    accepted = (each.split(";")[0].strip()[:2] for each in request.headers.get("accept-language", "").split(","))
    language = negotiate_locale([request.cookies.get(LANGUAGE_COOKIE, "").lower(), *accepted], LANGUAGES) or "en"
    language = language.lower()

    def label(text: str, **parts: object) -> str:
        return translate(text, language).format(**parts)

    def told(message: Message) -> str:
        return message.in_language(language)

    def ago(moment: datetime) -> str:
        span = moment - clock.now()
        return (
            label("just now")
            if abs(span.total_seconds()) < 10
            else format_timedelta(span, add_direction=True, locale=language)
        )

    def link(path: str, **changes: object) -> str:
        """The path with this page's parameters, changed."""
        unchanged = [(key, value) for key, value in request.query_params.multi_items() if key not in changes]
        kept = [(key, value) for key, value in (*unchanged, *changes.items()) if value]
        return f"{quote(path)}?{urlencode(kept)}" if kept else quote(path)

    helpers = {"_": label, "told": told, "ago": ago, "link": link, "language": language, "languages": LANGUAGES}
    helpers["language_names"] = Locale(language).languages
    page = _PAGES.get_template(f"{name}.html").render(request=request, asked=request.query_params, **helpers, **values)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def error_page(request: Request, message: Message, status: int) -> HTMLResponse:
    return render(request, "error", status, message=message)

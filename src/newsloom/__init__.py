"""Collects a news site from nothing but its address."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from newsloom.errors import (
    CollectError,
    FetchError,
    InputError,
    MissingExtraError,
    NewsloomError,
    StoreError,
    TemplateError,
)

if TYPE_CHECKING:
    from newsloom.api.alerts import add_alert, deliver_alerts, list_alerts, remove_alert, send_test_alert
    from newsloom.api.extraction import classify, extract, find_links
    from newsloom.api.plain import collect, fetch_article, fetch_articles
    from newsloom.api.search import count, search
    from newsloom.api.stored import open_store
    from newsloom.listed.outcomes import Outcome
    from newsloom.records import Article, Block, Embed, Kind, Links, Picture, Verdict
    from newsloom.records.alerts import Alert
    from newsloom.records.changes import Change
    from newsloom.store.search.hits import Hit
    from newsloom.templates.learn import learn_template
    from newsloom.templates.schema import Template

__version__ = "0.3.0"
__all__ = [
    "Alert",
    "Article",
    "Block",
    "Change",
    "CollectError",
    "Embed",
    "FetchError",
    "Hit",
    "InputError",
    "Kind",
    "Links",
    "MissingExtraError",
    "NewsloomError",
    "Outcome",
    "Picture",
    "StoreError",
    "Template",
    "TemplateError",
    "Verdict",
    "add_alert",
    "classify",
    "collect",
    "count",
    "deliver_alerts",
    "extract",
    "fetch_article",
    "fetch_articles",
    "find_links",
    "learn_template",
    "list_alerts",
    "open_store",
    "remove_alert",
    "search",
    "send_test_alert",
]
_MODULES = {
    "Alert": "records.alerts",
    "Article": "records",
    "Block": "records",
    "Change": "records.changes",
    "Embed": "records",
    "Hit": "store.search.hits",
    "Kind": "records",
    "Links": "records",
    "Outcome": "listed.outcomes",
    "Picture": "records",
    "Template": "templates.schema",
    "Verdict": "records",
    "add_alert": "api.alerts",
    "classify": "api.extraction",
    "collect": "api.plain",
    "count": "api.search",
    "deliver_alerts": "api.alerts",
    "extract": "api.extraction",
    "fetch_article": "api.plain",
    "fetch_articles": "api.plain",
    "find_links": "api.extraction",
    "learn_template": "templates.learn",
    "list_alerts": "api.alerts",
    "open_store": "api.stored",
    "remove_alert": "api.alerts",
    "search": "api.search",
    "send_test_alert": "api.alerts",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a program which only extracts never loads the HTTP client or the store."""
    if name not in _MODULES:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"newsloom.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

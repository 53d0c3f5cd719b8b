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
    from newsloom.crawl import collect, fetch_article
    from newsloom.extraction import classify, extract, find_links
    from newsloom.learning import learn_template
    from newsloom.records import Article, Block, Kind, Links, Picture, Verdict
    from newsloom.searching.hits import Hit
    from newsloom.store import search
    from newsloom.templates import Template

__version__ = "0.1.0"
__all__ = [
    "Article",
    "Block",
    "CollectError",
    "FetchError",
    "Hit",
    "InputError",
    "Kind",
    "Links",
    "MissingExtraError",
    "NewsloomError",
    "Picture",
    "StoreError",
    "Template",
    "TemplateError",
    "Verdict",
    "classify",
    "collect",
    "extract",
    "fetch_article",
    "find_links",
    "learn_template",
    "search",
]
_PACKAGES = {
    "collect": "crawl",
    "fetch_article": "crawl",
    "learn_template": "learning",
    "Template": "templates",
    "search": "store",
    "Hit": "searching.hits",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a program which only extracts never loads the HTTP client or the store."""
    if name not in __all__:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    package = _PACKAGES.get(name, "records" if name[0].isupper() else "extraction")
    globals()[name] = getattr(import_module(f"newsloom.{package}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

"""Collects a news site from nothing but its address."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from newsloom.errors import CollectError, FetchError, InputError, MissingExtraError, NewsloomError, StoreError

if TYPE_CHECKING:
    from newsloom.crawl import collect, fetch_article
    from newsloom.extraction import classify, extract, find_links
    from newsloom.records import Article, Block, Kind, Links, Picture, Verdict

__version__ = "0.1.0"
__all__ = [
    "Article",
    "Block",
    "CollectError",
    "FetchError",
    "InputError",
    "Kind",
    "Links",
    "MissingExtraError",
    "NewsloomError",
    "Picture",
    "StoreError",
    "Verdict",
    "classify",
    "collect",
    "extract",
    "fetch_article",
    "find_links",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a program which only extracts never loads the HTTP client or the store."""
    if name not in __all__:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    package = "records" if name[0].isupper() else "crawl" if name in {"collect", "fetch_article"} else "extraction"
    globals()[name] = getattr(import_module(f"newsloom.{package}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

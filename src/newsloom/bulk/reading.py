"""Reads one saved page. These functions run in the pool's processes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.bulk.captures import Capture, Damage
from newsloom.bulk.misplaced_lists import refuse_url_list
from newsloom.errors import InputError
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.records import Article
from newsloom.templates.read import read_page
from newsloom.urls import parse_user_url

if TYPE_CHECKING:
    from newsloom.templates.schema import Template


@dataclass(frozen=True)
class ExtractedPage:
    article: Article
    html: bytes
    content_type: str | None = None


def read_saved(
    item: Capture | Damage | Path,
    url: str | None = None,
    template: Template | None = None,
    models: str | Path | None = None,
) -> ExtractedPage | Damage:
    """Reads an archive's page or a file, and gives any error as a `Damage`. `url` is that of a file's page."""
    if isinstance(item, Damage):
        return item
    try:
        if isinstance(item, Path):
            return _read_file(item, url, template, Models.found_in(models))
        return _read_capture(item, template, Models.found_in(models))
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    except Exception as error:  # a fault of ours on one odd page must not cost the rest of an archive
        cause = f"it could not be read: {type(error).__name__}"
    name = item if isinstance(item, Path) else item.url
    return Damage(f"{name}: {cause}")


def _read_file(path: Path, url: str | None, template: Template | None, models: Models) -> ExtractedPage:
    with path.open("rb") as file:
        html = file.read(MAX_PAGE_BYTES + 1)
    refuse_url_list(html)
    page = Page.parse(html, parse_user_url(url) if url else None)
    return ExtractedPage(read_page(page, models, template, None), html)


def _read_capture(capture: Capture, template: Template | None, models: Models) -> ExtractedPage:
    html = capture.html()
    page = Page.parse(html, capture.url, capture.content_type)
    article = read_page(page, models, template, capture.fetched_at)
    if capture.is_truncated:
        article = replace(article, incomplete=True)
    return ExtractedPage(article, html, capture.content_type)

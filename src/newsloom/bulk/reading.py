"""Reads one saved page. These functions run in the pool's processes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from newsloom.api.extraction import extract
from newsloom.bulk.captures import Capture, Damage
from newsloom.errors import InputError
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.records import Article
from newsloom.templates.schema import Template


@dataclass(frozen=True)
class Read:
    article: Article
    html: bytes
    content_type: str | None = None


def read_saved(
    item: Capture | Damage | Path,
    url: str | None = None,
    template: Template | None = None,
    models: str | Path | None = None,
) -> Read | Damage:
    """`url` is the URL of a page in a file of its own."""
    if isinstance(item, Damage):
        return item
    try:
        if isinstance(item, Path):
            with item.open("rb") as file:
                html = file.read(MAX_PAGE_BYTES + 1)
            return Read(extract(html, url, template=template, models=models), html)
        html = item.html()
        article = extract(
            html, item.url, template=template, models=models, fetched_at=item.fetched_at, content_type=item.content_type
        )
        return Read(replace(article, incomplete=article.incomplete or item.is_truncated), html, item.content_type)
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    except Exception as error:  # a fault of ours on one odd page must not cost the rest of an archive
        cause = f"it could not be read: {type(error).__name__}"
    return Damage(f"{item if isinstance(item, Path) else item.url}: {cause}")

"""Reads a page with its site's template if there is one, and otherwise with the network."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from newsloom.extraction.by_network import read_article
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article

if TYPE_CHECKING:
    from newsloom.templates.schema import Template


def read_page(page: Page, models: Models, template: Template | None, fetched_at: datetime | None) -> Article:
    """The article in the page. A page that does not fit the template is read by the network."""
    if template is None:
        return read_article(page, models, fetched_at)
    from newsloom.templates.verify import read_with_template  # a run without a template starts sooner

    return read_with_template(page, template, models, fetched_at).article

"""From a page to records. Nothing here does any I/O, beyond reading the shipped models once."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from newsloom import clock
from newsloom.errors import InputError
from newsloom.extraction.classify import classify_text
from newsloom.extraction.links import group_links, score_links
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article, Links, Verdict
from newsloom.templates.read import read_page
from newsloom.templates.schema import Template
from newsloom.urls import parse_user_url


def extract(
    html: bytes | str,
    url: str | None = None,
    *,
    template: Template | None = None,
    fetched_at: datetime | None = None,
    content_type: str | None = None,
    models: str | Path | None = None,
) -> Article:
    """Reads the story in a page that you have already.

    Every page gives an `Article`, whose `kind` says whether it is news. `html` as bytes may also be an MHTML file or
    Safari's web archive, and `content_type` is its HTTP header, which may name the encoding. `url` resolves pictures
    and further pages; without it, the page's canonical URL is used, or the one that a browser noted on saving it.
    `fetched_at` lets "3 hours ago" and dates without a year be read, and is taken as UTC if it has no zone. `template`
    is the site's own; a page that does not fit it is read by the models.
    """
    if template is not None and not isinstance(template, Template):
        raise InputError(
            "template must be a Template, not {type}; Template.load reads a file", type=type(template).__name__
        )
    if fetched_at is not None and not isinstance(fetched_at, datetime):
        raise InputError("fetched_at must be a datetime, not {type}", type=type(fetched_at).__name__)
    if fetched_at:
        fetched_at = clock.assuming_utc(fetched_at)
    page = Page.parse(html, parse_user_url(url) if url else None, content_type)
    return read_page(page, Models.found_in(models), template, fetched_at)


def find_links(html: bytes | str, url: str, *, models: str | Path | None = None) -> Links:
    """Finds what a home or section page links to on its own site.

    The result's `articles` and `sections` are tuples of URLs, and its `next_page` is a URL or `None`.
    """
    url = parse_user_url(url)
    return group_links(url, score_links(Page.parse(html, url), url, Models.found_in(models)))


def classify(text: str, title: str | None = None, *, models: str | Path | None = None) -> Verdict:
    """Tells news from job adverts, other adverts, texts about a site, and other noise.

    It reads the first 2,000 characters. The result has a `kind`, as an `Article` has, and a `confidence`.
    """
    if not isinstance(text, str):
        raise InputError("the text must be a str, not {type}", type=type(text).__name__)
    return classify_text(text, title, Models.found_in(models))

"""Learns a site's template from its stories. The network teaches, and the pages' agreement mends its mistakes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from newsloom.errors import InputError, TemplateError
from newsloom.models import Models
from newsloom.page import Page
from newsloom.templates.learn.body import learn_body
from newsloom.templates.learn.fields import learn_field
from newsloom.templates.learn.lessons import Lesson
from newsloom.templates.learn.paths import Marks, Paths
from newsloom.templates.learn.trial import reading_by, tried, with_enough_context
from newsloom.templates.schema import FACT_MARK, FIELDS, Layout, Template
from newsloom.urls import parse_user_url, site_of

MIN_PAGES = 10
"""For one layout."""
MAX_PAGES = 120
MAX_LAYOUTS = 6
_TRIAL_EVERY = 4


def learn_template(pages: Iterable[tuple[bytes | str, str | None]], *, models: str | Path | None = None) -> Template:
    """Learns from the first 120 of a site's stories, given as (html, url) pairs. 50 are enough.

    Raises `TemplateError` if there are too few, or if no layout holds on the pages that are kept back to try it.
    """
    parsed: list[tuple[Page, datetime | None]] = []
    for number, pair in zip(range(1, MAX_PAGES + 1), pages, strict=False):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("page {number} is not an (html, url) pair", number=number)
        url = parse_user_url(pair[1]) if pair[1] else None
        try:
            parsed.append((Page.parse(pair[0], url), None))
        except InputError as error:
            raise InputError("page {number}: {cause}", number=number, cause=error) from error
    return learn_from(parsed, Models.found_in(models))


def learn_from(pages: Sequence[tuple[Page, datetime | None]], models: Models) -> Template:
    """Each page comes with the time at which it was fetched."""
    taught = (Lesson.taught(page, models, fetched_at) for page, fetched_at in pages)
    # The same story twice would pass for text that recurs.
    left = list(
        {(each.draft.article.title, each.draft.article.body): each for each in taught if each.is_article}.values()
    )
    if len(left) < MIN_PAGES:
        raise TemplateError(
            "a template needs at least {min_pages} different stories, and there are {count}",
            min_pages=MIN_PAGES,
            count=len(left),
        )
    marks, layouts = Marks(left), list[Layout]()
    while len(left) >= MIN_PAGES and len(layouts) < MAX_LAYOUTS:
        if len(alike := marks.largest_layout(left)) < MIN_PAGES:
            break
        held_out = alike[_TRIAL_EVERY // 2 :: _TRIAL_EVERY]
        layout = _learn_layout(Paths([each for each in alike if each not in held_out], marks), models)
        left = [each for each in left if each not in alike]
        if layout and (layout := tried(layout, held_out, models)):
            layouts.append(layout)
            left = [each for each in left if not reading_by(layout, each, models)]
    if not layouts:
        raise TemplateError(
            "no layout was found that holds on {min_pages} or more of the {count} pages",
            min_pages=MIN_PAGES,
            count=len(pages),
        )
    sites = {site_of(page.source.url) for page, _ in pages if page.source.url}
    return Template(tuple(layouts), sites.pop() if len(sites) == 1 else None)


def _learn_layout(paths: Paths, models: Models) -> Layout | None:
    if (learned := learn_body(paths)) is None:
        return None
    body, place = learned
    fields = {name: learn_field(name, paths) for name in FIELDS}
    unsure = (selector for field in fields.values() if not field.is_sure for selector in field.selectors)
    layout = replace(
        body,
        fields={name: field.selectors for name, field in fields.items() if field.is_sure},
        required=tuple(name for name, field in fields.items() if field.is_required),
        context=tuple(dict.fromkeys(selector for selector in unsure if not selector.startswith(FACT_MARK))),
        frame=paths.frame([place, *(each for field in fields.values() for each in field.places)]),
    )
    return with_enough_context(layout, paths, models)

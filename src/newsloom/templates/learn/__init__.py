"""Learns a site's template from its articles. The network teaches, and the pages' agreement mends its mistakes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from newsloom.errors import InputError, TemplateError
from newsloom.extraction.by_network import NetworkReading, draft_by_network
from newsloom.extraction.selection import FIELDS
from newsloom.models import Models
from newsloom.page import Page
from newsloom.templates.learn.body import learn_body
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.fields import learn_field
from newsloom.templates.learn.paths import LayoutPaths, SiteMarks
from newsloom.templates.learn.trial import read_by_layout, try_layout, with_enough_context
from newsloom.templates.schema import FACT_MARK, Layout, Template
from newsloom.urls import parse_user_url

MIN_PAGES = 10
"""For one layout. Fewer do not show what recurs, once some are held out."""
MAX_PAGES = 120
"""All are held in memory as parsed pages, and 50 are already enough for one layout."""
MAX_LAYOUTS = 6
"""Each layout's frame is tried on every page that is read."""
_HOLD_OUT_EVERY = 4
# Low, since the pages that the network is unsure of are those that need a template most.
_MIN_ARTICLE_PROBABILITY = 0.15


def learn_template(pages: Iterable[tuple[bytes | str, str | None]], *, models: str | Path | None = None) -> Template:
    """Learns a site's template from the first 120 of its stories, given as `(html, url)` pairs. 50 are enough.

    The result has `to_dict()`, `to_json()` and `save(path)`, and `Template.load(path)` and `Template.from_dict(data)`
    read one. It raises `TemplateError` if there are too few stories, or if no layout holds on those that are kept back
    to try it. See docs/templates.md.
    """
    parsed: list[tuple[Page, datetime | None]] = []
    for number, pair in enumerate(islice(pages, MAX_PAGES), 1):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("page {number} is not an (html, url) pair", number=number)
        url = parse_user_url(pair[1]) if pair[1] else None
        try:
            parsed.append((Page.parse(pair[0], url), None))
        except InputError as error:
            raise InputError("page {number}: {cause}", number=number, cause=error) from error
    return learn_from(parsed, Models.found_in(models))


def learn_from(pages: Sequence[tuple[Page, datetime | None]], models: Models) -> Template:
    """Learns from parsed pages, each with the time at which it was fetched."""
    return learn_from_readings([draft_by_network(page, models, fetched_at) for page, fetched_at in pages], models)


def learn_from_readings(readings: Sequence[NetworkReading], models: Models) -> Template:
    """Learns from pages that the network has read."""
    examples = _distinct_articles(readings)
    if len(examples) < MIN_PAGES:
        raise TemplateError(
            "a template needs at least {min_pages} different stories, and there are {count}",
            min_pages=MIN_PAGES,
            count=len(examples),
        )
    layouts = _learn_layouts(examples, models)
    if not layouts:
        raise TemplateError(
            "no layout was found that holds on {min_pages} or more of the {count} pages",
            min_pages=MIN_PAGES,
            count=len(readings),
        )
    sites = {reading.draft.article.site for reading in readings} - {None}
    return Template(tuple(layouts), sites.pop() if len(sites) == 1 else None)


def _distinct_articles(readings: Sequence[NetworkReading]) -> list[Example]:
    """The same article twice would pass for text that recurs."""
    examples = {}
    for reading in readings:
        if reading.article_probability >= _MIN_ARTICLE_PROBABILITY:
            article = reading.draft.article
            examples[article.title, article.body] = Example(reading.draft)
    return list(examples.values())


def _learn_layouts(examples: list[Example], models: Models) -> list[Layout]:
    """The commonest layout first, then the commonest among the pages that are left."""
    marks = SiteMarks(examples)
    layouts: list[Layout] = []
    while len(examples) >= MIN_PAGES and len(layouts) < MAX_LAYOUTS:
        alike = marks.largest_layout(examples)
        if len(alike) < MIN_PAGES:
            break
        examples = [example for example in examples if example not in alike]
        held_out = alike[_HOLD_OUT_EVERY // 2 :: _HOLD_OUT_EVERY]
        training = [example for example in alike if example not in held_out]
        layout = _learn_layout(LayoutPaths(training, marks), models)
        if layout is not None:
            layout = try_layout(layout, held_out, models)
        if layout is not None:
            layouts.append(layout)
            if len(examples) >= MIN_PAGES:
                examples = [example for example in examples if not read_by_layout(layout, example, models)]
    return layouts


def _learn_layout(paths: LayoutPaths, models: Models) -> Layout | None:
    learned_body = learn_body(paths)
    if learned_body is None:
        return None
    layout, body_path = learned_body
    fields = {name: learn_field(name, paths) for name in FIELDS}
    # A field without sure selectors stays with the network, which is shown the places where it usually is.
    unsure = [selector for field in fields.values() if not field.is_sure for selector in field.selectors]
    layout = replace(
        layout,
        fields={name: field.selectors for name, field in fields.items() if field.is_sure},
        required=tuple(name for name, field in fields.items() if field.is_required),
        context=tuple(selector for selector in dict.fromkeys(unsure) if not selector.startswith(FACT_MARK)),
        frame=paths.frame([body_path, *(field.path for field in fields.values())]),
    )
    return with_enough_context(layout, paths, models)

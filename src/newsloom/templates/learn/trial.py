"""Tries a layout on pages: on held-out ones to see that it holds, and on its own to see what the network needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from turbohtml import Element

from newsloom.extraction.assemble import Draft
from newsloom.extraction.selection import FIELDS
from newsloom.models import Models
from newsloom.records import Article
from newsloom.templates.apply import apply_template
from newsloom.templates.density import densest_text
from newsloom.templates.field_values import agrees
from newsloom.templates.judge import MIN_SAME_BODY_SIMILARITY, judge
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.paths import LayoutPaths
from newsloom.templates.schema import WHOLE_PAGE, Layout, Selectors, Template
from newsloom.text.similarity import containment, similarity

# The share of held-out pages on which the body, or a field, must hold. The network that judges makes mistakes too.
_MIN_HOLDING_SHARE = 0.7
# With a part of the page, the network must mostly say what it said with the whole, and nearly always where it was sure.
_MIN_CONTEXT_AGREEMENT = 0.85
_MIN_SURE_CONTEXT_AGREEMENT = 0.95
_MIN_SURE_CONFIDENCE = 0.6
# A box further above the body than this is most of the page.
_MAX_CONTEXT_LEVELS = 2
# The network may leave short lines out, so the template may add as much again. On a brief it may take others in.
_MIN_RECALL = 0.8
_MIN_PRECISION = 0.5
_MIN_BRIEF_PRECISION = 0.9
_MAX_BRIEF_CHARS = 400

_Readings = dict[Example, Draft]


def read_by_layout(layout: Layout, example: Example, models: Models) -> Draft | None:
    """The example as the layout reads it; None if it does not fit."""
    reading = apply_template(example.page.source, Template((layout,)), models, example.draft.values.fetched_at)
    return reading.draft if reading else None


def try_layout(layout: Layout, held_out: Sequence[Example], models: Models) -> Layout | None:
    """The layout with its first tallies, less the fields that did not hold; None if its body did not."""
    readings = _read_all(layout, held_out, models)
    holding = sum(_body_holds(example, draft.article) for example, draft in readings.items())
    # A selector that gives one text on many pages has found a notice.
    distinct_bodies = len({draft.article.body for draft in readings.values()})
    if holding < _MIN_HOLDING_SHARE * len(held_out) or distinct_bodies < _MIN_HOLDING_SHARE * len(readings):
        return None
    for example, draft in readings.items():
        layout = layout.with_outcomes(judge(layout, draft, example.draft))
    if layout.trial["body"].is_losing:
        return None
    failed = [name for name in layout.fields if _has_failed(name, layout, readings)]
    return replace(layout.without_fields(failed), confidence=layout.trial["body"].agreement)


def _has_failed(field: str, layout: Layout, readings: _Readings) -> bool:
    if layout.trial[field].is_losing:
        return True
    # The tally alone judges a byline, since it knows that a label is a witness against the network.
    if field == "authors" or not layout.fields[field]:
        return False
    return _agreement(field, readings, sure_only=True) < _MIN_HOLDING_SHARE


def with_enough_context(layout: Layout, paths: LayoutPaths, models: Models) -> Layout:
    """Shows the network more of the page, if the article's own parts are too little to find the fields left to it."""
    open_fields = [name for name in FIELDS if name not in layout.fields]
    if not open_fields:
        return layout
    for context in _widening_contexts(layout, paths):
        wider = replace(layout, context=context)
        readings = _read_all(wider, paths.examples, models)
        if all(_is_found_as_before(name, readings) for name in open_fields):
            return wider
    return replace(layout, context=WHOLE_PAGE)


def _read_all(layout: Layout, examples: Sequence[Example], models: Models) -> _Readings:
    drafts = {example: read_by_layout(layout, example, models) for example in examples}
    return {example: draft for example, draft in drafts.items() if draft is not None}


def _widening_contexts(layout: Layout, paths: LayoutPaths) -> Iterator[Selectors]:
    yield ()
    if layout.context:
        yield layout.context
    boxes = {example: example.root.select(layout.body[0])[:1] for example in paths.examples}
    for _ in range(_MAX_CONTEXT_LEVELS):
        for example, inner in boxes.items():
            boxes[example] = [box.parent for box in inner if isinstance(box.parent, Element)]
        selector = paths.best_selector(boxes)
        if selector:
            yield (*layout.context, selector)


def _is_found_as_before(field: str, readings: _Readings) -> bool:
    if _agreement(field, readings) < _MIN_CONTEXT_AGREEMENT:
        return False
    return _agreement(field, readings, sure_only=True) >= _MIN_SURE_CONTEXT_AGREEMENT


def _agreement(field: str, readings: _Readings, *, sure_only: bool = False) -> float:
    """The share of pages that agree with the network. `sure_only` skips those where it was sure of no value."""
    results = []
    for example, draft in readings.items():
        taught = example.draft.article
        is_sure = field in taught.evidence and taught.evidence[field].confidence >= _MIN_SURE_CONFIDENCE
        if is_sure or not sure_only:
            results.append(agrees(field, getattr(taught, field), getattr(draft.article, field)))
    return fmean(results) if results else 1.0


def _body_holds(example: Example, article: Article) -> bool:
    """Whether the network or text density agrees with the body. Either witness will do."""
    taught, body = example.draft.article.body, article.body
    if body and body == taught:
        return True
    precision = containment(body, taught)
    if precision >= _MIN_PRECISION and containment(taught, body) >= _MIN_RECALL:
        return True
    if precision >= _MIN_BRIEF_PRECISION and len(body) < _MAX_BRIEF_CHARS:
        return True
    return similarity(densest_text(example.page.source), body) >= MIN_SAME_BODY_SIMILARITY

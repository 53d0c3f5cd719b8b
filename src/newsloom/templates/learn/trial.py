"""Tries a layout on pages that it was not learned from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from turbohtml import Element

from newsloom.models import Models
from newsloom.records import Article
from newsloom.templates.apply import apply_template
from newsloom.templates.density import densest_text
from newsloom.templates.learn.fields import agrees
from newsloom.templates.learn.lessons import Lesson
from newsloom.templates.learn.paths import Paths
from newsloom.templates.schema import FIELDS, Layout, Selectors, Template
from newsloom.text.similarity import containment, similarity

_HOLDS_ON = 0.7
_SAME_BODY = 0.7
_FIELD_HOLDS_ON = 0.7
_SEES_ENOUGH, _FINDS_ENOUGH = 0.85, 0.95
_SURE = 0.6
_MAX_CLIMB = 2
_BRIEF_CHARS = 400


def reading_by(layout: Layout, lesson: Lesson, models: Models) -> Article | None:
    reading = apply_template(lesson.page.source, Template((layout,)), models, lesson.values.fetched_at)
    return reading.draft.article if reading else None


def tried(layout: Layout, lessons: Sequence[Lesson], models: Models) -> Layout | None:
    """The layout less the fields that did not hold; None if its body did not."""
    pairs = [(lesson, article) for lesson in lessons if (article := reading_by(layout, lesson, models))]
    held = sum(_body_holds(lesson, article) for lesson, article in pairs)
    if held < _HOLDS_ON * len(lessons) or len({article.body for _, article in pairs}) < _HOLDS_ON * len(pairs):
        return None
    fields = {
        name: each
        for name, each in layout.fields.items()
        if _agreement(name, pairs, found_only=bool(each)) >= _FIELD_HOLDS_ON
    }
    return replace(
        layout,
        fields=fields,
        required=tuple(name for name in layout.required if name in fields),
        context=layout.context if len(fields) == len(layout.fields) else ("body",),
        confidence=round(min(0.99, (held + 9) / (len(pairs) + 9)), 2),
    )


def with_enough_context(layout: Layout, paths: Paths, models: Models) -> Layout:
    """Shows the network more of the page, if the story's own parts are too little to find the fields left to it."""
    if not (left := [name for name in FIELDS if name not in layout.fields]):
        return layout
    for context in _wider_contexts(layout, paths):
        wider = replace(layout, context=context)
        pairs = [(lesson, article) for lesson in paths.lessons if (article := reading_by(wider, lesson, models))]
        if all(
            _agreement(name, pairs) >= _SEES_ENOUGH and _agreement(name, pairs, found_only=True) >= _FINDS_ENOUGH
            for name in left
        ):
            return wider
    return replace(layout, context=("body",))


def _wider_contexts(layout: Layout, paths: Paths) -> Iterator[Selectors]:
    yield ()
    if layout.context:
        yield layout.context
    boxes = {lesson: lesson.root.select(layout.body[0])[:1] for lesson in paths.lessons}
    for _ in range(_MAX_CLIMB):
        boxes = {
            lesson: [box.parent for box in found if isinstance(box.parent, Element)] for lesson, found in boxes.items()
        }
        if selector := paths.best_selector(boxes):
            yield (*layout.context, selector)


def _agreement(name: str, pairs: Sequence[tuple[Lesson, Article]], *, found_only: bool = False) -> float:
    """`found_only` passes over the pages on which the network was sure of no value."""
    articles = [(lesson.draft.article, article) for lesson, article in pairs]
    if found_only:
        articles = [
            pair for pair in articles if name in pair[0].evidence and pair[0].evidence[name].confidence >= _SURE
        ]
    return fmean([agrees(name, getattr(taught, name), getattr(own, name)) for taught, own in articles] or [1])


def _body_holds(lesson: Lesson, article: Article) -> bool:
    """Either witness will do. The network may have left short lines out, and on a brief have taken others in."""
    taught, own = lesson.draft.article.body, article.body
    found, wanted = containment(taught, own), containment(own, taught)
    if (found >= 0.8 and wanted >= 0.5) or (wanted >= 0.9 and len(own) < _BRIEF_CHARS):
        return True
    return similarity(densest_text(lesson.page.source), own) >= _SAME_BODY

"""Learns where a layout has its headline, time, byline and source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from turbohtml import Element

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.stamp import Stamp
from newsloom.page.arrays import where
from newsloom.page.tags import TagRole
from newsloom.templates.learn.lessons import Lesson
from newsloom.templates.learn.paths import Path, Paths
from newsloom.templates.matching import facts_of, field_elements, nodes_with_values
from newsloom.templates.schema import FACT_MARK, Selectors

_SURE = {"title": 0.7, "published": 0.8, "authors": 0.9, "source": 0.9}
"""The share of pages on which selectors must agree with the network. A headline has one place; a byline may not."""
_MAX_MISSED = 0.05
_STEADY = 0.9
_ALWAYS = 0.95
_MAX_SELECTORS = 3
_PATHS_TRIED = 4
_LINES_SEARCHED = 25
_VAGUE_FACTS = {"meta", "ld", "longest", "trimmed"}
"""The last two are guesses at where a headline ends in the page's title, and cut one that has a dash in it."""


@dataclass(frozen=True)
class LearnedField:
    selectors: Selectors
    is_sure: bool
    is_required: bool
    places: list[Path]


def learn_field(name: str, paths: Paths) -> LearnedField:
    lessons = paths.lessons
    taught = [_key(name, getattr(lesson.draft.article, name)) for lesson in lessons]
    if sum(map(bool, taught)) <= 0.03 * len(lessons):
        return LearnedField((), is_sure=True, is_required=False, places=[])
    places = _counted_places(name, paths, taught)
    facts = (word for lesson in lessons[:3] for _, words in facts_of(lesson.page.source, name) for word in words[::-1])
    candidates = [
        *(
            selector
            for elements in places.values()
            for element in elements[:2]
            for selector in paths.selectors(element)
        ),
        *(FACT_MARK + word for word in facts if word not in _VAGUE_FACTS),
    ]

    value_in = cache(_read)  # many selectors match the same elements

    @cache
    def read(selector: str) -> list[Hashable]:
        return [value_in(lesson, name, *field_elements(lesson.page.source, name, [selector])) for lesson in lessons]

    def merit(values: list[Hashable]) -> int:
        """A place that always has a value, and the network's whenever it has one, shows what the network overlooks."""
        same = [value == wanted for value, wanted in zip(values, taught, strict=True) if wanted]
        is_steady = fmean(map(bool, values)) >= _STEADY and fmean(same) >= 0.75 and len(same) >= len(lessons) / 4
        return sum(same) + sum(
            is_steady or not value for value, wanted in zip(values, taught, strict=True) if not wanted
        )

    def after(values: list[Hashable], selector: str) -> list[Hashable]:
        return [value or more for value, more in zip(values, read(selector), strict=True)]

    chosen: list[str] = []
    values: list[Hashable] = [None] * len(lessons)
    while candidates and len(chosen) < _MAX_SELECTORS:
        # Of those that are about as good as the best, the first is the plainest, and is shown rather than declared.
        merits = {selector: merit(after(values, selector)) for selector in candidates}
        enough = max(merits.values()) - len(lessons) // 40
        best = next(selector for selector in merits if merits[selector] >= enough)
        if merits[best] < merit(values) + 2:
            break
        chosen.append(best)
        values = after(values, best)
    missed = sum(bool(wanted) and not value for value, wanted in zip(values, taught, strict=True))
    is_sure = merit(values) >= _SURE[name] * len(lessons) and missed <= _MAX_MISSED * len(lessons)
    is_required = is_sure and sum(map(bool, values)) >= (_ALWAYS if name in {"title", "published"} else 1) * len(
        lessons
    )
    return LearnedField(tuple(chosen), is_sure, is_required, list(places)[:1])


def agrees(name: str, one: object, other: object) -> bool:
    return _key(name, one) == _key(name, other)


def _key(name: str, value: object) -> Hashable:
    if not value:
        return None
    if name == "published":
        return (value.isoformat() if isinstance(value, Stamp) else str(value))[:10]
    return frozenset(map(plain, value)) if isinstance(value, list | tuple) else plain(str(value))


def _read(lesson: Lesson, name: str, *elements: Element) -> Hashable:
    nodes = nodes_with_values(lesson.values, name, elements)
    if name == "authors":
        return _key(name, [each for node in nodes for each in lesson.values.names(node)])
    return _key(name, lesson.values.value(name, nodes[0])) if nodes else None


def _counted_places(name: str, paths: Paths, taught: list[Hashable]) -> dict[Path, list[Element]]:
    """The paths that most often give the network's value, the deepest first among equals."""
    found: dict[Path, list[Element]] = {}
    counts: Counter[Path] = Counter()
    for lesson, wanted in zip(paths.lessons, taught, strict=True):
        giving = {paths.of[each]: each for each in _giving(name, lesson, wanted) if each in paths.of} if wanted else {}
        counts.update(giving.keys())
        for path, element in giving.items():
            found.setdefault(path, []).append(element)
    return {path: found[path] for path in sorted(counts, key=lambda path: (-counts[path], -len(path)))[:_PATHS_TRIED]}


def _giving(name: str, lesson: Lesson, wanted: Hashable) -> Iterator[Element]:
    """The network may have chosen the metadata for what the page also shows, near the story's opening."""
    graph, draft = lesson.page.graph, lesson.draft
    line, chosen = graph.outline.atom_line[graph.start], draft.selection.fields[name].node
    opening = draft.body.lines[0] if len(draft.body.lines) else 0
    near = (line <= opening + 2) & (line >= opening - _LINES_SEARCHED) | (line == line[chosen])
    short = lesson.page.features.length < 60
    for node in dict.fromkeys([*where(near & short & ~graph.has(TagRole.FACT)).tolist()[::-1], chosen]):
        if _key(name, lesson.values.value(name, node)) == wanted:
            yield graph.holder_of(node)

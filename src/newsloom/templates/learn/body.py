"""Learns which elements of a layout hold the body."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from turbohtml import Element

from newsloom.page.arrays import Floats
from newsloom.templates.learn.boilerplate import MIN_PAGES, article_weights, mistaken_boilerplate
from newsloom.templates.learn.lessons import Lesson
from newsloom.templates.learn.parts import with_parts
from newsloom.templates.learn.paths import Path, Paths
from newsloom.templates.schema import Layout
from newsloom.text.similarity import containment

_HOLDS = 0.8
"""The share of a page's body that an element must have, and of the commonest path's count that a path must."""
_CONTENT_TAGS = {"p", "ul", "ol", "li", "pre", "code", "blockquote", "h2", "h3", "h4", "b", "strong", "span", "font"}
_NOTICE_CHARS = 60
"""Notices outside the body are listed too, so that the network's taking one never counts against the template."""
_TAKEN = 0.6
_STOPS = (".", "。", "!", "！", "?", "？", "”", '"')


def learn_body(paths: Paths) -> tuple[Layout, Path] | None:
    """A layout with no fields yet, and the path of its main box."""
    mistaken = mistaken_boilerplate(paths.lessons)
    story = article_weights(paths.lessons, mistaken)
    place = _container(paths, story)
    boxes = {lesson: _holders(paths, lesson, place, weights) for lesson, weights in story.items()}
    if not place or not (main := paths.best_selector(boxes)):
        return None
    further = (selector for selector in _further_boxes(paths, place, boxes, story) if selector != main)
    layout = Layout(
        (main, *further),
        leave_out_text=tuple(each for each in mistaken if len(each) > _NOTICE_CHARS),
        most_bodies=max(len(lesson.root.select(main)) for lesson in story),
    )
    return with_parts(layout, paths, story), place


def _container(paths: Paths, story: dict[Lesson, Floats]) -> Path:
    """The deepest of the most frequent among the frame's paths that hold a page's body."""
    counts: Counter[Path] = Counter()
    for lesson, weights in story.items():
        least = _HOLDS * weights.sum()
        chain = _above(lesson, int(weights.cumsum().searchsorted(weights.sum() / 2))) if least else []
        holding = (each for each in chain if each in paths.of and weights[lesson.lines_of(each)].sum() >= least)
        counts.update(paths.of[each] for each in holding if paths.is_in_frame(paths.of[each]))
    frequent = (path for path, count in counts.items() if count >= _HOLDS * max(counts.values()))
    place = max((path for path in frequent if path[-1] not in _CONTENT_TAGS), key=len, default=())
    # Where stories go on in a further box of the same kind, as after an advert, the body is what holds those boxes.
    while len(place) > 1 and fmean(len(_holders(paths, each, place, story[each])) > 1 for each in story) > 0.1:
        place = place[:-1]
    return place


def _above(lesson: Lesson, line: int) -> list[Element]:
    holder = lesson.page.graph.holder_of(lesson.page.graph.line_nodes.item(line))
    return [holder, *(each for each in holder.ancestors if isinstance(each, Element))]


def _holders(paths: Paths, lesson: Lesson, place: Path, weights: Floats) -> list[Element]:
    found = [each for each in lesson.with_text if paths.of.get(each) == place]
    return found if len(found) == 1 else [each for each in found if weights[lesson.lines_of(each)].any()]


def _further_boxes(
    paths: Paths, place: Path, main: dict[Lesson, list[Element]], story: dict[Lesson, Floats]
) -> Iterator[str]:
    """Boxes of prose outside the main one that the network mostly takes too, such as a story's first paragraph."""
    found: dict[Path, list[tuple[Lesson, Element]]] = defaultdict(list)
    for lesson in story:
        for element in lesson.with_text:
            path = paths.of.get(element, place)
            if path[: len(place)] != place[: len(path)] and lesson.length[lesson.lines_of(element)].any():
                found[path].append((lesson, element))

    def kept(lesson: Lesson, element: Element) -> float:
        return float(story[lesson][lesson.lines_of(element)].sum() / lesson.length[lesson.lines_of(element)].sum())

    def is_excerpt(lesson: Lesson, element: Element) -> bool:
        return containment(element.text, " ".join(box.text for box in main[lesson])) > 0.5

    taken: list[Path] = []
    for path, boxes in sorted(found.items(), key=lambda pair: len(pair[0])):
        if len(boxes) < MIN_PAGES or any(path[: len(each)] == each for each in taken):
            continue
        if fmean(kept(*box) for box in boxes) < _TAKEN:
            continue
        taken.append(path)
        is_prose = fmean(element.text.rstrip().endswith(_STOPS) for _, element in boxes) >= 0.5
        wanted = {lesson: [element for owner, element in boxes if owner is lesson] for lesson in story}
        if is_prose and fmean(is_excerpt(*box) for box in boxes) < 0.3 and (selector := paths.best_selector(wanted)):
            yield selector

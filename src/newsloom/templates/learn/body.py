"""Learns which elements of a layout hold the body."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from turbohtml import Element

from newsloom.page.arrays import Floats, prefix_sums
from newsloom.templates.learn.boilerplate import MIN_RECURRING_PAGES, BodyWeights, body_weights, mistaken_boilerplate
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.parts import Boxes, with_parts
from newsloom.templates.learn.paths import LayoutPaths, Path
from newsloom.templates.schema import Layout
from newsloom.text.similarity import containment

# An element holds a page's body if it has this much of it. The rest may be a standfirst, or the network's mistake.
_MIN_BODY_SHARE = 0.8
# A path is among the most frequent if it has this share of the highest count.
_MIN_COUNT_SHARE = 0.8
# These hold a brief's whole text, and are still no container.
_CONTENT_TAGS = {"p", "ul", "ol", "li", "pre", "code", "blockquote", "h2", "h3", "h4", "b", "strong", "span", "font"}
# On fewer pages than this, a body in several boxes is put down to the network's mistakes.
_MAX_SPLIT_SHARE = 0.1
# Only a notice of a sentence or more can pass for the body of a brief.
_MIN_NOTICE_CHARS = 60
# A further box is body if the network takes most of it, if it mostly ends as prose does, and if it seldom repeats
# the main box, as a pull quote or an excerpt does.
_MIN_FURTHER_BODY_SHARE = 0.6
_MIN_PROSE_SHARE = 0.5
_MAX_EXCERPT_SHARE = 0.3
_SENTENCE_ENDS = (".", "。", "!", "！", "?", "？", "”", '"')


@dataclass(frozen=True, slots=True)
class _Box:
    example: Example
    element: Element
    body_share: float


def learn_body(paths: LayoutPaths) -> tuple[Layout, Path] | None:
    """A layout with no fields yet, and the path of its main box."""
    boilerplate = mistaken_boilerplate(paths.examples)
    weights = body_weights(paths.examples, boilerplate)
    path = _container_path(paths, weights)
    if not path:
        return None
    boxes = {example: _boxes_at(paths, example, path, weights[example]) for example in weights}
    main = paths.best_selector(boxes)
    if main is None:
        return None
    further = [selector for selector in _further_selectors(paths, path, boxes, weights) if selector != main]
    layout = Layout(
        body=(main, *further),
        # Notices outside the body are listed too, so that the network's taking one never counts against the template.
        leave_out_text=tuple(pattern for pattern in boilerplate if len(pattern) > _MIN_NOTICE_CHARS),
        most_bodies=max(len(example.root.select(main)) for example in weights),
    )
    return with_parts(layout, paths, weights), path


def _container_path(paths: LayoutPaths, weights: BodyWeights) -> Path:
    """The deepest of the most frequent among the frame's paths that hold a page's body."""
    counts: Counter[Path] = Counter()
    for example in weights:
        holders = [element for element in _holders_of_body(example, weights[example]) if element in paths.path_of]
        counts.update(paths.path_of[element] for element in holders if paths.is_in_frame(paths.path_of[element]))
    min_count = _MIN_COUNT_SHARE * max(counts.values(), default=0)
    frequent = [path for path, count in counts.items() if count >= min_count and path[-1] not in _CONTENT_TAGS]
    path = max(frequent, key=len, default=())
    # Where articles go on in a further box of the same kind, as after an advert, the body is what holds those boxes.
    while len(path) > 1:
        is_split = [len(_boxes_at(paths, example, path, weights[example])) > 1 for example in weights]
        if fmean(is_split) <= _MAX_SPLIT_SHARE:
            break
        path = path[:-1]
    return path


def _holders_of_body(example: Example, weights: Floats) -> list[Element]:
    """The elements that hold the body. They all lie around its middle line."""
    total = weights.sum()
    if not total:
        return []
    graph = example.page.graph
    middle_line = int(weights.cumsum().searchsorted(total / 2))
    innermost = graph.holder_of(graph.line_nodes.item(middle_line))
    around = [each for each in [innermost, *innermost.ancestors] if isinstance(each, Element)]
    shown = [element for element in around if element in example.lines_of]
    return [element for element in shown if weights[example.lines_of[element]].sum() >= _MIN_BODY_SHARE * total]


def _boxes_at(paths: LayoutPaths, example: Example, path: Path, weights: Floats) -> list[Element]:
    """The page's element at the path or, where it has several, those with some of the body."""
    boxes = [element for element in example.lines_of if paths.path_of.get(element) == path]
    if len(boxes) == 1:
        return boxes
    return [box for box in boxes if weights[example.lines_of[box]].any()]


def _further_selectors(paths: LayoutPaths, main_path: Path, main: Boxes, weights: BodyWeights) -> Iterator[str]:
    """Boxes of prose outside the main one that the network mostly takes too, such as an article's first paragraph."""
    boxes_by_path = _boxes_beside(paths, main_path, weights)
    taken: list[Path] = []
    for path in sorted(boxes_by_path, key=len):
        boxes = boxes_by_path[path]
        if len(boxes) < MIN_RECURRING_PAGES or any(path[: len(outer)] == outer for outer in taken):
            continue
        if fmean(box.body_share for box in boxes) < _MIN_FURTHER_BODY_SHARE:
            continue
        taken.append(path)
        if fmean(box.element.text.rstrip().endswith(_SENTENCE_ENDS) for box in boxes) < _MIN_PROSE_SHARE:
            continue
        if fmean(_is_excerpt(box.element, main[box.example]) for box in boxes) >= _MAX_EXCERPT_SHARE:
            continue
        wanted = {example: [box.element for box in boxes if box.example is example] for example in weights}
        selector = paths.best_selector(wanted)
        if selector:
            yield selector


def _boxes_beside(paths: LayoutPaths, main_path: Path, weights: BodyWeights) -> dict[Path, list[_Box]]:
    """The elements with text that are neither in the main box nor around it."""
    boxes: dict[Path, list[_Box]] = defaultdict(list)
    for example in weights:
        length_before = prefix_sums(example.length.astype(float)).tolist()
        weight_before = prefix_sums(weights[example].astype(float)).tolist()
        for element, lines in example.lines_of.items():
            length = length_before[lines.stop] - length_before[lines.start]
            path = paths.path_of.get(element, main_path)
            if length and path[: len(main_path)] != main_path[: len(path)]:
                weight = weight_before[lines.stop] - weight_before[lines.start]
                boxes[path].append(_Box(example, element, weight / length))
    return boxes


def _is_excerpt(element: Element, main_boxes: list[Element]) -> bool:
    return containment(element.text, " ".join(box.text for box in main_boxes)) > 0.5

"""Learns which parts within a layout's body are not the story, and which pictures are."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Floats, Mask
from newsloom.page.tags import TagRole
from newsloom.templates.learn.boilerplate import MIN_PAGES, boilerplate_patterns
from newsloom.templates.learn.lessons import Lesson, names_of, tag_of
from newsloom.templates.learn.paths import Path, Paths
from newsloom.templates.matching import BOXES, atoms_in, lines_in, select_all
from newsloom.templates.schema import Layout

_BOILERPLATE_TAGS = {"h1", "header", "footer", "aside", "nav", "form", "time", "address"}
_LEAVE_BELOW, _KNOWN_FROM = 0.3, 0.6
"""Shares of a part that the network kept. Between them, it goes on judging the part page by page."""
_SENTENCE_WORDS = 8
_MUCH = 0.4
"""A box with this share of a story is the story's, whatever the network left out of it."""
_PLAIN_URL = re.compile(r"[\w:/.%?=&-]{1,200}")

Boxes = dict[Lesson, list[Element]]


@dataclass
class _Part:
    """The elements of one name, over the pages that have it."""

    is_box: bool = False
    kept: list[float] = field(default_factory=list)
    lines: dict[Lesson, Mask] = field(default_factory=dict)
    with_images: bool = False
    with_prose: int = 0
    """The pages on which it has a sentence of the story, however much else it has."""
    phrases: Counter[str] = field(default_factory=Counter)
    """Its texts, where it is only a piece of one of the story's lines."""

    @property
    def is_caption(self) -> bool:
        under = np.concatenate([lesson.under_image[lines] for lesson, lines in self.lines.items()])
        return len(under) >= MIN_PAGES and under.mean() >= 0.9

    def is_unwanted(self, pages: int) -> bool:
        if len(self.kept) < 2:
            return False
        if self.phrases:
            return not self.with_images and len(self.phrases) == 1 and self.phrases.total() >= pages / 2
        return max(fmean(self.kept), self.with_prose / len(self.kept)) < _LEAVE_BELOW or self.is_caption

    def is_known(self, inside: dict[Lesson, Mask], story: dict[Lesson, Floats]) -> bool:
        """Whether what is left of it is the story's. One that most pages have is not worth asking about each time."""
        left = {lesson: rest for lesson, lines in self.lines.items() if (rest := lines & inside[lesson]).any()}
        if not self.is_box or len(left) < 2:
            return False
        kept = fmean(story[lesson][lines].sum() / lesson.length[lines].sum() for lesson, lines in left.items())
        return max(kept, fmean(self.kept)) >= (_LEAVE_BELOW if len(left) > len(inside) / 2 else _KNOWN_FROM)


def with_parts(layout: Layout, paths: Paths, story: dict[Lesson, Floats]) -> Layout:
    boxes = {lesson: select_all(lesson.root, layout.body) for lesson in story}
    inside = {lesson: _lines(lesson, boxes[lesson]) for lesson in story}
    parts = _named_parts(boxes, story)
    leave_out = list(_left_out(parts, inside))
    known = {name for name, part in parts.items() if part.is_known(inside, story)}
    captioned = [f"{main} {name} img" for name in leave_out if parts[name].with_images for main in layout.body[:1]]
    siblings = (
        each for found in boxes.values() for box in found[-1:] for each in [*box.previous_siblings, *box.next_siblings]
    )
    beside = (each for each in siblings if isinstance(each, Element) and each.matches(BOXES) and paths.names.get(each))
    return replace(
        layout,
        leave_out=(*leave_out, *_left_out_images(boxes, leave_out)),
        leave_out_text=tuple(sorted({*boilerplate_patterns(inside), *layout.leave_out_text})),
        pictures=(*captioned, *_images_outside(paths, boxes)),
        known_parts=tuple(sorted({*known, *(tag_of(each) + paths.names[each][0] for each in beside)} - {*leave_out})),
    )


def _lines(lesson: Lesson, elements: list[Element]) -> Mask:
    return lines_in(lesson.page.graph, atoms_in(lesson.page.graph, elements)) & (lesson.length > 0)


def _part_names(element: Element) -> list[str]:
    bare = [element.tag] if element.tag in _BOILERPLATE_TAGS else []
    return [*bare, *(tag_of(element) + name for name in names_of(element))]


def _named_parts(boxes: Boxes, story: dict[Lesson, Floats]) -> dict[str, _Part]:
    parts: dict[str, _Part] = defaultdict(_Part)
    for lesson, found in boxes.items():
        graph, named = lesson.page.graph, defaultdict(list)
        for element in (each for box in found for each in box.select("*")):
            for name in _part_names(element):
                named[name].append(element)
        # The network has seen little code, and code is never furniture.
        weights = np.maximum(story[lesson], lesson.length * graph.has(TagRole.CODE)[graph.line_nodes])
        pictures = [atom for atom in lesson.draft.body.image_atoms if atom >= 0]
        for name, elements in named.items():
            part, atoms, lines = parts[name], atoms_in(graph, elements), _lines(lesson, elements)
            part.is_box |= elements[0].matches(BOXES)
            part.with_images |= bool(atoms[pictures].any())
            part.lines[lesson] = lines
            part.with_prose += bool((weights[lines & ~lesson.under_image] > _SENTENCE_WORDS).any())
            if weights[lines].sum() > _MUCH * weights.sum():
                part.kept.append(1)
            elif lines.any():
                part.kept.append(weights[lines].sum() / lesson.length[lines].sum())
            elif weights[graph.outline.atom_line[atoms]].any():
                part.kept.append(1)
                part.phrases["|".join(element.text for element in elements)] += 1
    return parts


def _left_out(parts: dict[str, _Part], inside: dict[Lesson, Mask]) -> Iterator[str]:
    """The largest parts first, but a caption before the box that it shares with its picture.

    Takes their lines out of `inside`.
    """
    unwanted = {name: part for name, part in parts.items() if part.is_unwanted(len(inside))}
    for name, part in sorted(
        unwanted.items(), key=lambda pair: (pair[1].with_images, -sum(map(np.sum, pair[1].lines.values())))
    ):
        if part.phrases or any((lines & inside[lesson]).any() for lesson, lines in part.lines.items()):
            yield name
            for lesson, lines in part.lines.items():
                inside[lesson] &= ~lines


def _pictures(lesson: Lesson) -> dict[Element, bool]:
    """Whether the network chose each of the page's pictures."""
    elements = lesson.page.graph.outline.elements
    places = lesson.page.graph.pictures.tolist()
    return {elements.objects[place]: elements.start[place] in lesson.draft.body.image_atoms for place in places}


def _left_out_images(boxes: Boxes, left_out: list[str]) -> Iterator[str]:
    """Pictures that recur among the stories, and kinds of picture, that the network never took."""
    pages: Counter[str] = Counter()
    taken: set[str] = set()
    for lesson, found in boxes.items():
        gone = {each for box in found for part in select_all(box, left_out) for each in [part, *part.select("*")]}
        chosen, seen = _pictures(lesson), set()
        for picture in (each for box in found for each in box.select("img") if each not in gone):
            address = picture.attr("src") or ""
            names = [*_part_names(picture), *([f'img[src="{address}"]'] if _PLAIN_URL.fullmatch(address) else [])]
            seen.update(names)
            taken.update(names if chosen[picture] else ())
        pages.update(seen)
    return (name for name in sorted(pages.keys() - taken) if pages[name] >= MIN_PAGES)


def _images_outside(paths: Paths, boxes: Boxes) -> Iterator[str]:
    wanted: dict[Path, Boxes] = defaultdict(lambda: {lesson: [] for lesson in boxes})
    for lesson, found in boxes.items():
        for picture, chosen in _pictures(lesson).items():
            if chosen and picture in paths.of and set(found).isdisjoint(picture.ancestors):
                wanted[paths.of[picture]][lesson].append(picture)
    frequent = (each for each in wanted.values() if sum(map(bool, each.values())) >= MIN_PAGES)
    return iter(dict.fromkeys(selector for each in frequent if (selector := paths.best_selector(each))))

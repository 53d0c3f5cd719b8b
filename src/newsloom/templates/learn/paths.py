"""The paths that a site's pages share: which pages have one layout, its frame, and selectors for places in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from turbohtml import Element

from newsloom.templates.frames import Frame
from newsloom.templates.learn.lessons import Lesson, names_of, tag_of

Path = tuple[str, ...]
"""A step for each element from `body` down, each a selector."""
_Mark = tuple[int, str]
"""A name, with the hash of the tags above it."""

_SAME_LAYOUT = 0.5
_IN_FRAME = 0.85
_SERVES = 0.8
_LANDMARKS = 8
_MAX_DEPTH = 60


def _marks(lesson: Lesson) -> Iterator[tuple[Element, list[_Mark]]]:
    elements = lesson.page.graph.outline.elements
    for element in lesson.with_text[1:]:
        place = elements.index[element]
        if elements.depth[place] < _MAX_DEPTH:
            path = elements.path.item(place)
            yield element, [(path, name) for name in ["", *(names_of(element) if element.tag != "body" else ())]]


class Marks:
    """Each lesson's marks, read once."""

    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self.of_elements = {lesson: dict(_marks(lesson)) for lesson in lessons}
        self.of_page = {
            lesson: {mark for marks in found.values() for mark in marks} for lesson, found in self.of_elements.items()
        }

    def largest_layout(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """The page that is like most others, with those others."""

        def like(one: Lesson) -> list[Lesson]:
            own = self.of_page[one]
            shared = ((each, len(own & self.of_page[each])) for each in lessons)
            return [each for each, both in shared if both >= _SAME_LAYOUT * (len(own) + len(self.of_page[each]) - both)]

        return max(map(like, lessons), key=len)


class Paths:
    """Every element's path, in names that the pages of one layout share."""

    def __init__(self, lessons: Sequence[Lesson], marks: Marks) -> None:
        self.lessons = lessons
        pages = Counter(mark for lesson in lessons for mark in marks.of_page[lesson])
        self.of: dict[Element, Path] = {lesson.root: () for lesson in lessons}
        self.names: dict[Element, list[str]] = {}
        """The names that recur, the commonest first."""
        self.pages: Counter[Path] = Counter()
        for lesson in lessons:
            for element, (_, *named) in marks.of_elements[lesson].items():
                named = sorted((mark for mark in named if pages[mark] > 1), key=lambda mark: -pages[mark])
                self.names[element] = [name for _, name in named]
                usual = [name for path, name in named if pages[path, name] >= _IN_FRAME * pages[named[0]]]
                assert isinstance(element.parent, Element)
                self.of[element] = (*self.of[element.parent], tag_of(element) + _step_names(usual))
            self.pages.update({self.of[element] for element in marks.of_elements[lesson]})

    def is_in_frame(self, path: Path) -> bool:
        return self.pages[path] >= _IN_FRAME * len(self.lessons)

    def frame(self, places: Iterable[Path]) -> Frame:
        """The shared way to these places, and some named landmarks beside it."""
        ways = {path[:depth] for path in places for depth in range(1, len(path) + 1) if self.is_in_frame(path[:depth])}
        beside = (path for path in self.pages if path[:-1] in ways and path not in ways and not path[-1].isalnum())
        landmarks = sorted(filter(self.is_in_frame, beside), key=lambda path: (-self.pages[path], -len(path), path))
        tree: dict[str, Frame] = {}
        for path in sorted([*ways, *landmarks[:_LANDMARKS]]):
            branch = tree
            for step in path:
                branch = branch.setdefault(step, {})  # type: ignore[assignment]
        return tree

    def best_selector(self, wanted: Mapping[Lesson, list[Element]]) -> str | None:
        """The plainest selector that finds just these elements, on the most pages and on nearly all."""
        examples = [elements[0] for elements in wanted.values() if elements]
        merits = {
            selector: sum(self.of.keys() & set(each.root.select(selector)) == set(wanted[each]) for each in wanted)
            for selector in dict.fromkeys(selector for element in examples[:3] for selector in self.selectors(element))
        }
        best = max(merits, key=merits.__getitem__, default=None)
        return best if best and merits[best] >= _SERVES * len(wanted) else None

    def selectors(self, element: Element) -> Iterator[str]:
        """Ways to find the element, the plainest first. Positions come last, since one new box shifts them."""
        chain = [each for each in [element, *element.ancestors] if isinstance(each, Element) and each in self.names]
        if not chain or chain[0] != element:
            return
        steps = [self.of[each][-1] for each in chain]
        own = [tag_of(element) + name for name in self.names[element]]
        above = list(islice((tag_of(each) + name for each in chain[1:] for name in self.names[each][:2]), 6))
        yield from own
        yield from (f"{outer} {inner}" for inner in own[:2] or [tag_of(element)] for outer in above)
        named = [depth for depth, each in enumerate(chain, 1) if self.names[each] or each.tag == "body"][:3]
        yield from (" > ".join(reversed(steps[:depth])) for depth in [*named, len(chain)])
        placed = [f"{step}:nth-of-type({_position(each)})" for step, each in zip(steps, chain, strict=True)]
        for depth in named:
            yield from (" > ".join(reversed([*steps[:at], placed[at], *steps[at + 1 : depth]])) for at in range(depth))
            yield " > ".join(reversed([*placed[: depth - 1], steps[depth - 1]]))


def _step_names(names: list[str]) -> str:
    return next((name for name in names if name.startswith("#")), None) or "".join(sorted(names[:2]))


def _position(element: Element) -> int:
    return 1 + sum(getattr(sibling, "tag", None) == element.tag for sibling in element.previous_siblings)

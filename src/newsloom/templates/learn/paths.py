"""The paths that a site's pages share: which pages have one layout, its frame, and selectors for places in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from turbohtml import Element

from newsloom.templates.frames import Frame
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.names import names_of, tag_of
from newsloom.templates.learn.selectors import NamedElement, selectors_for

Path = tuple[str, ...]
"""A step for each element from `body` down, each a selector."""
_Mark = tuple[int, tuple[str, ...]]
"""The hash of an element's tags from the root down, and its names."""

# Pages of one layout differ by their content and their widgets, and still share half of their named paths.
_MIN_LAYOUT_SIMILARITY = 0.5
# Below 1, since a few pages lack a box or were saved cut short.
_MIN_FRAME_SHARE = 0.85
# The share of pages on which a selector must be exactly right. The network that judges it makes mistakes too.
_MIN_SELECTOR_SHARE = 0.8
# These bound the work: each landmark is looked for in every page that is read, and each selector in every example.
_MAX_LANDMARKS = 8
_MAX_DEPTH = 60
_MAX_SELECTOR_EXAMPLES = 3


class SiteMarks:
    """The tag paths and names of each example's elements, read once for all layouts."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.of_elements = {example: _marks_of(example) for example in examples}
        self.of_page: dict[Example, set[tuple[int, str]]] = {}
        """Each tag path with each name that it has in the page, and with the empty name."""
        for example, marks in self.of_elements.items():
            self.of_page[example] = {(tags, name) for tags, names in set(marks.values()) for name in ("", *names)}

    def largest_layout(self, examples: Sequence[Example]) -> list[Example]:
        """The page that is like most others, with those others."""
        largest: list[Example] = []
        for example in examples:
            alike = [other for other in examples if self._are_alike(example, other)]
            largest = max(largest, alike, key=len)
            if len(largest) == len(examples):
                break
        return largest

    def _are_alike(self, one: Example, other: Example) -> bool:
        shared = len(self.of_page[one] & self.of_page[other])
        return shared >= _MIN_LAYOUT_SIMILARITY * (len(self.of_page[one]) + len(self.of_page[other]) - shared)


class LayoutPaths:
    """Every element's path, in names that the pages of one layout share."""

    def __init__(self, examples: Sequence[Example], marks: SiteMarks) -> None:
        self.examples = examples
        self.path_of: dict[Element, Path] = {example.root: () for example in examples}
        self.names: dict[Element, list[str]] = {}
        """Each element's names that recur on other pages, the commonest first."""
        self._pages_with_path: Counter[Path] = Counter()
        pages_with_name = Counter(pair for example in examples for pair in marks.of_page[example])
        # Most elements are marked like many others, so each mark is worked out once.
        known: dict[_Mark, tuple[list[str], str]] = {}
        for example in examples:
            paths = set()
            for element, mark in marks.of_elements[example].items():
                if mark not in known:
                    known[mark] = _names_and_suffix(mark, pages_with_name)
                self.names[element], suffix = known[mark]
                parent = element.parent
                assert isinstance(parent, Element)
                self.path_of[element] = path = (*self.path_of[parent], tag_of(element) + suffix)
                paths.add(path)
            self._pages_with_path.update(paths)

    def is_in_frame(self, path: Path) -> bool:
        """Whether nearly all pages have the path."""
        return self._pages_with_path[path] >= _MIN_FRAME_SHARE * len(self.examples)

    def frame(self, targets: Iterable[Path]) -> Frame:
        """The shared ways to these paths, and some named landmarks beside them."""
        prefixes = {path[:depth] for path in targets for depth in range(1, len(path) + 1)}
        ways = set(filter(self.is_in_frame, prefixes))
        beside = [path for path in self._pages_with_path if path[:-1] in ways and path not in ways]
        # A step that is only a tag tells no layout from another.
        landmarks = [path for path in beside if not path[-1].isalnum() and self.is_in_frame(path)]
        landmarks.sort(key=lambda path: (-self._pages_with_path[path], -len(path), path))
        tree: dict[str, Any] = {}
        for path in sorted([*ways, *landmarks[:_MAX_LANDMARKS]]):
            branch = tree
            for step in path:
                branch = branch.setdefault(step, {})
        return tree

    def best_selector(self, wanted: Mapping[Example, list[Element]]) -> str | None:
        """The plainest selector that finds just these elements on the most pages, if those are nearly all."""
        samples = [elements[0] for elements in wanted.values() if elements][:_MAX_SELECTOR_EXAMPLES]
        best, best_pages = None, 0
        for selector in dict.fromkeys(selector for element in samples for selector in self.selectors(element)):
            pages = sum(self._finds_exactly(selector, example, elements) for example, elements in wanted.items())
            if pages > best_pages:
                best, best_pages = selector, pages
            if best_pages == len(wanted):
                break
        return best if best_pages >= _MIN_SELECTOR_SHARE * len(wanted) else None

    def selectors(self, element: Element) -> Iterator[str]:
        """Ways to find the element, the plainest first."""
        if element in self.names:
            chain = [each for each in [element, *element.ancestors] if isinstance(each, Element) and each in self.names]
            yield from selectors_for([NamedElement(each, self.names[each], self.path_of[each][-1]) for each in chain])

    def _finds_exactly(self, selector: str, example: Example, elements: list[Element]) -> bool:
        """Empty elements do not count."""
        return {element for element in example.root.select(selector) if element in self.path_of} == set(elements)


def _marks_of(example: Example) -> dict[Element, _Mark]:
    elements = example.page.graph.outline.elements
    depths, tag_paths = elements.depth.tolist(), elements.path.tolist()
    marks = {}
    for element in example.lines_of:
        number = elements.index[element]
        if 0 < depths[number] < _MAX_DEPTH:
            # The classes of `body` describe the article.
            marks[element] = (tag_paths[number], () if element.tag == "body" else names_of(element))
    return marks


def _names_and_suffix(mark: _Mark, pages_with_name: Counter[tuple[int, str]]) -> tuple[list[str], str]:
    """The mark's names that recur, and those of them that follow the tag in a path's step: an id, or two others."""
    tags, names = mark
    pages = {name: pages_with_name[tags, name] for name in names}
    recurring = sorted((name for name in names if pages[name] > 1), key=lambda name: -pages[name])
    usual = [name for name in recurring if pages[name] >= _MIN_FRAME_SHARE * pages[recurring[0]]]
    ids = [name for name in usual if name.startswith("#")]
    return recurring, "".join(ids or sorted(usual[:2]))

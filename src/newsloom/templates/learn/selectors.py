"""The CSS selectors by which an element can be found, given the names that may be used for it and its ancestors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turbohtml import Element

from newsloom.templates.learn.names import tag_of

# These bound the work, since each selector is tried on every example.
_MAX_NAMES_TRIED = 2
_MAX_OUTER_NAMES = 6
_MAX_ANCHORS = 3


class NamedElement(NamedTuple):
    element: Element
    names: Sequence[str]
    """Pieces of a selector, the best first."""
    step: str
    """The selector that stands for the element in a path."""


def selectors_for(chain: Sequence[NamedElement]) -> Iterator[str]:
    """`chain` runs from the element outwards. The plainest come first, and positions last: a new box shifts them."""
    element, names, _ = chain[0]
    own = [tag_of(element) + name for name in names]
    yield from own

    outer_names = [tag_of(outer.element) + name for outer in chain[1:] for name in outer.names[:_MAX_NAMES_TRIED]]
    for inner in own[:_MAX_NAMES_TRIED] or [tag_of(element)]:
        yield from (f"{outer} {inner}" for outer in outer_names[:_MAX_OUTER_NAMES])

    steps = [each.step for each in chain]
    anchored = [length for length, each in enumerate(chain, 1) if each.names or each.element.tag == "body"]
    for length in [*anchored[:_MAX_ANCHORS], len(chain)]:
        yield _child_selector(steps[:length])

    numbered = [f"{each.step}:nth-of-type({_position(each.element)})" for each in chain]
    for length in anchored[:_MAX_ANCHORS]:
        for index in range(length):
            yield _child_selector([*steps[:index], numbered[index], *steps[index + 1 : length]])
        yield _child_selector([*numbered[: length - 1], steps[length - 1]])


def _child_selector(steps_outwards: list[str]) -> str:
    return " > ".join(reversed(steps_outwards))


def _position(element: Element) -> int:
    return 1 + sum(isinstance(each, Element) and each.tag == element.tag for each in element.previous_siblings)

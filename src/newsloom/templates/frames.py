"""A layout's frame: the tree of tags that all its pages share, each written as a CSS selector of one step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from turbohtml import Element

from newsloom.errors import InputError

Frame: TypeAlias = Mapping[str, "Frame"]


def frame_selectors(frame: Frame, parent: str = "html") -> Iterator[str]:
    """Each tag below its own parent only, so that one renamed wrapper does not cost all that is inside it."""
    if not isinstance(frame, Mapping):
        raise InputError("'frame' must be objects within objects, keyed by selector")
    for step, children in frame.items():
        yield f"{parent} > {step}"
        yield from frame_selectors(children, step)


def frame_share(frame: Frame, root: Element) -> float:
    """How much of the frame the page has. An empty frame suits every page."""
    found = [root.select_one(selector) is not None for selector in frame_selectors(frame)]
    return sum(found) / len(found) if found else 1.0

"""A layout's frame: the tree of tags that all its pages share, each written as a CSS selector of one step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from turbohtml import Element

from newsloom.errors import InputError

Frame: TypeAlias = Mapping[str, "Frame"]

# Pages of one layout lack a box or two. A redesign takes most of the frame away.
_MAX_MISSING_SHARE = 0.3


def frame_selectors(frame: Frame, parent: str = "html") -> Iterator[str]:
    """Each tag below its own parent only, so that one renamed wrapper does not cost all that is inside it."""
    if not isinstance(frame, Mapping):
        raise InputError("'frame' must be objects within objects, keyed by selector")
    for step, children in frame.items():
        yield f"{parent} > {step}"
        yield from frame_selectors(children, step)


def frame_share(selectors: Sequence[str], root: Element) -> float:
    """How much of the frame the page has, or 0 if that is too little. An empty frame suits every page."""
    missing = 0
    for selector in selectors:
        if root.select_one(selector) is None:
            missing += 1
        if missing > _MAX_MISSING_SHARE * len(selectors):
            return 0
    return 1 - missing / max(len(selectors), 1)

"""What the line-role network reads. Each array has a row for each line that gets a role."""

from __future__ import annotations

from typing import NamedTuple

from newsloom.page import Page
from newsloom.page.arrays import Floats, Hashes, Ints, Mask


class Bags(NamedTuple):
    """A bag of hashed tokens for each line: line `i` has those from `offsets[i]` up to `offsets[i + 1]`."""

    tokens: Hashes
    weights: Floats
    offsets: Ints


class TextInputs(NamedTuple):
    """What a line's wording says by itself, wherever it stands."""

    numbers: Floats
    bags: Bags


class LineInputs(NamedTuple):
    text: TextInputs
    numbers: Floats
    """The line's markup, its place, and how it compares with the other lines."""
    markup: Bags
    neighbours: Ints
    """The line before, the line after, and the heading above."""
    groups: Ints
    """The heading, which gathers its lines; and the first line with the same style, parent and box."""


class Landmarks(NamedTuple):
    headline: int
    """The headline's line, or the first selected line where the page shows none."""
    container: int
    """The node whose own lines have the most selected words."""
    article_box: int
    """The smallest node that holds both of those."""


class Candidates(NamedTuple):
    """The lines that get a role, with what the first stage made of them."""

    page: Page
    lines: Ints
    nodes: Ints
    is_selected: Mask
    probabilities: Floats
    """The content network's, with a row for each head and a column for every node. All 0 if it has not run."""
    landmarks: Landmarks

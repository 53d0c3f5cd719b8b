"""Learns which parts within a layout's body are not the article's, and which are known to be."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
from turbohtml import Element

from newsloom.page.arrays import Floats, Mask
from newsloom.page.tags import TagRole
from newsloom.templates.learn.boilerplate import MIN_RECURRING_PAGES, BodyWeights, boilerplate_patterns
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.images import images_outside, images_to_leave_out
from newsloom.templates.learn.names import names_of, tag_of
from newsloom.templates.learn.paths import LayoutPaths
from newsloom.templates.matching import BOXES, atoms_in, lines_in, select_all
from newsloom.templates.schema import Layout

# These tags name a part by themselves.
_BOILERPLATE_TAGS = {"h1", "header", "footer", "aside", "nav", "form", "time", "address"}
# Shares of a part that the network took for body. Between them, it goes on judging the part page by page.
_MAX_UNWANTED_SHARE = 0.3
_MIN_KNOWN_SHARE = 0.6
# A box with this share of an article is the article's, whatever the network left out of it.
_MIN_MAIN_PART_SHARE = 0.4
# A part whose lines nearly always come straight after an image is a caption.
_MIN_CAPTION_SHARE = 0.9
# A shorter line is a label or a link.
_MIN_SENTENCE_WORDS = 8
# One page says nothing of a layout.
_MIN_PART_PAGES = 2

Boxes = dict[Example, list[Element]]


@dataclass
class _Part:
    """The elements of one name, over the pages that have it."""

    is_box: bool = False
    has_images: bool = False
    lines: dict[Example, Mask] = field(default_factory=dict)
    body_shares: list[float] = field(default_factory=list)
    """For each page, how much of the part the network took for body."""
    pages_with_prose: int = 0
    """The pages on which it has a sentence of the article, however much else it has."""
    phrases: Counter[str] = field(default_factory=Counter)
    """Its texts, where it is only a piece of one of the article's lines."""

    def add_page(self, example: Example, elements: list[Element], weights: Floats) -> None:
        graph = example.page.graph
        atoms = atoms_in(graph, elements)
        lines = _text_lines_in(example, atoms)
        self.lines[example] = lines
        self.is_box |= elements[0].matches(BOXES)
        self.has_images |= any(atoms[atom] for atom in example.draft.body.image_atoms)
        if (weights[lines & ~example.is_under_image] > _MIN_SENTENCE_WORDS).any():
            self.pages_with_prose += 1
        weight = weights[lines].sum()
        if weight > _MIN_MAIN_PART_SHARE * weights.sum():
            self.body_shares.append(1)
        elif lines.any():
            self.body_shares.append(weight / example.length[lines].sum())
        elif weights[graph.outline.atom_line[atoms]].any():
            self.body_shares.append(1)
            self.phrases["|".join(element.text for element in elements)] += 1

    def count_lines(self) -> int:
        return sum(int(lines.sum()) for lines in self.lines.values())

    def is_caption(self) -> bool:
        is_under_image = np.concatenate([example.is_under_image[lines] for example, lines in self.lines.items()])
        return len(is_under_image) >= MIN_RECURRING_PAGES and is_under_image.mean() >= _MIN_CAPTION_SHARE

    def is_unwanted(self, pages: int) -> bool:
        if len(self.body_shares) < _MIN_PART_PAGES:
            return False
        if self.phrases:
            # A phrase within a line goes only if it is always the same, and on most pages.
            return not self.has_images and len(self.phrases) == 1 and self.phrases.total() >= pages / 2
        prose_share = self.pages_with_prose / len(self.body_shares)
        return max(fmean(self.body_shares), prose_share) < _MAX_UNWANTED_SHARE or self.is_caption()

    def is_known(self, remaining: dict[Example, Mask], weights: BodyWeights) -> bool:
        """Whether what remains of it is the article's, so that the network need not judge it."""
        if not self.is_box:
            return False
        shares = []
        for example, lines in self.lines.items():
            rest = lines & remaining[example]
            if rest.any():
                shares.append(weights[example][rest].sum() / example.length[rest].sum())
        if len(shares) < _MIN_PART_PAGES:
            return False
        # A part that most pages have is not worth running the network for each time.
        is_usual = len(shares) > len(remaining) / 2
        min_share = _MAX_UNWANTED_SHARE if is_usual else _MIN_KNOWN_SHARE
        return max(fmean(shares), fmean(self.body_shares)) >= min_share


def with_parts(layout: Layout, paths: LayoutPaths, weights: BodyWeights) -> Layout:
    """The layout with what to leave out of its body, the images to add, and the boxes that are known."""
    boxes = {example: select_all(example.root, layout.body) for example in weights}
    remaining = {example: _text_lines_in(example, atoms_in(example.page.graph, boxes[example])) for example in boxes}
    parts = _named_parts(boxes, weights)
    left_out = _take_out_unwanted(parts, remaining)
    known = {name for name, part in parts.items() if part.is_known(remaining, weights)}
    known |= _boxes_beside_body(paths, boxes)
    # A caption's box is left out, and its image stays.
    captioned_images = [f"{layout.body[0]} {name} img" for name in left_out if parts[name].has_images]
    return replace(
        layout,
        leave_out=(*left_out, *images_to_leave_out(boxes, left_out)),
        leave_out_text=tuple(sorted({*boilerplate_patterns(remaining), *layout.leave_out_text})),
        pictures=(*captioned_images, *images_outside(paths, boxes)),
        known_parts=tuple(sorted(known.difference(left_out))),
    )


def _text_lines_in(example: Example, atoms: Mask) -> Mask:
    return lines_in(example.page.graph, atoms) & (example.length > 0)


def _named_parts(boxes: Boxes, weights: BodyWeights) -> dict[str, _Part]:
    parts: dict[str, _Part] = defaultdict(_Part)
    for example, body_boxes in boxes.items():
        by_name = defaultdict(list)
        for element in (element for box in body_boxes for element in box.select("*")):
            if element.tag in _BOILERPLATE_TAGS:
                by_name[element.tag].append(element)
            for name in names_of(element):
                by_name[tag_of(element) + name].append(element)
        # The network has seen little code, and code is never boilerplate.
        graph = example.page.graph
        with_code = np.maximum(weights[example], example.length * graph.has(TagRole.CODE)[graph.line_nodes])
        for name, elements in by_name.items():
            parts[name].add_page(example, elements, with_code)
    return parts


def _take_out_unwanted(parts: dict[str, _Part], remaining: dict[Example, Mask]) -> list[str]:
    """The names of the parts to leave out. Their lines are taken out of `remaining`."""
    unwanted = [name for name, part in parts.items() if part.is_unwanted(len(remaining))]
    # The largest first, but a caption before the box that it shares with its image.
    unwanted.sort(key=lambda name: (parts[name].has_images, -parts[name].count_lines()))
    left_out = []
    for name in unwanted:
        part = parts[name]
        if part.phrases or any((lines & remaining[example]).any() for example, lines in part.lines.items()):
            left_out.append(name)
            for example, lines in part.lines.items():
                remaining[example] &= ~lines
    return left_out


def _boxes_beside_body(paths: LayoutPaths, boxes: Boxes) -> set[str]:
    names = set()
    for body_boxes in filter(None, boxes.values()):
        for sibling in [*body_boxes[-1].previous_siblings, *body_boxes[-1].next_siblings]:
            if isinstance(sibling, Element) and paths.names.get(sibling) and sibling.matches(BOXES):
                names.add(tag_of(sibling) + paths.names[sibling][0])
    return names

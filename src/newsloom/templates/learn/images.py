"""Learns which images within a layout's body are not the article's, and which outside it are."""

from __future__ import annotations

import re
from collections import Counter

from turbohtml import Element

from newsloom.templates.learn.boilerplate import MIN_RECURRING_PAGES
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.names import names_of, tag_of
from newsloom.templates.learn.paths import LayoutPaths, Path
from newsloom.templates.matching import select_all

# A URL that can stand in a selector with no escaping.
_PLAIN_URL = re.compile(r"[\w:/.%?=&-]{1,200}")


def images_to_leave_out(boxes: dict[Example, list[Element]], left_out: list[str]) -> list[str]:
    """Selectors for recurring images, and kinds of image, that the network never took and that are still in."""
    pages: Counter[str] = Counter()
    taken: set[str] = set()
    for example, body_boxes in boxes.items():
        parts = [part for box in body_boxes for part in select_all(box, left_out)]
        gone = {*parts, *(image for part in parts for image in part.select("img"))}
        images = [image for box in body_boxes for image in box.select("img") if image not in gone]
        chosen = _chosen_images(example)
        pages.update({selector for image in images for selector in _selectors_of(image)})
        taken.update(selector for image in images if image in chosen for selector in _selectors_of(image))
    return [selector for selector in sorted(pages.keys() - taken) if pages[selector] >= MIN_RECURRING_PAGES]


def images_outside(paths: LayoutPaths, boxes: dict[Example, list[Element]]) -> list[str]:
    """Selectors for the places outside the body where the network takes an image, such as the lead image's."""
    by_path: dict[Path, dict[Example, list[Element]]] = {}
    for example, body_boxes in boxes.items():
        for image in _chosen_images(example):
            if image in paths.path_of and set(body_boxes).isdisjoint(image.ancestors):
                by_path.setdefault(paths.path_of[image], {}).setdefault(example, []).append(image)
    selectors = [
        paths.best_selector({example: images.get(example, []) for example in boxes})
        for images in by_path.values()
        if len(images) >= MIN_RECURRING_PAGES
    ]
    return [selector for selector in dict.fromkeys(selectors) if selector]


def _chosen_images(example: Example) -> list[Element]:
    outline = example.page.graph.outline
    return [outline.elements.objects[outline.atom_element[atom]] for atom in example.draft.body.image_atoms]


def _selectors_of(image: Element) -> list[str]:
    selectors = [tag_of(image) + name for name in names_of(image)]
    url = image.attr("src") or ""
    if _PLAIN_URL.fullmatch(url):
        selectors.append(f'img[src="{url}"]')
    return selectors

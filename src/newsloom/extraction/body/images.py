"""Chooses a story's pictures, and finds their captions."""

from __future__ import annotations

import re

import numpy as np

from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints
from newsloom.page.images import declared_size, image_urls
from newsloom.page.tags import TagRole
from newsloom.records import Picture
from newsloom.urls import resolve

MIN_AREA = 130 * 100
MIN_SIDE = 80
MAX_ASPECT = 5.0
"""A leaderboard banner is 8 times as wide as it is high; a panorama seldom more than 4."""

_KEEP, _KEEP_AMID = 0.45, 0.1
_CAPTION_WORDS = 120
_NO_CAPTION = (TagRole.CONTROL | TagRole.FACT).value
_TELLING_NAME = 15
"""A longer file name is taken to be one picture's, in whichever folder of sizes it lies."""
_DECORATION = re.compile(r"(?<![a-z])(?:logo|avatar|placeholder|spacer|blank|loading|default|favicon)", re.IGNORECASE)
_SIZE_SUFFIX = re.compile(r"[-_]\d+x\d+(?=\.)|[-_]scaled(?=\.)|@\dx|\.(?:jpe?g|png|webp|gif|avif)\b", re.IGNORECASE)


def has_article_size(width: int, height: int) -> bool:
    """Whether a picture may be a story's by its area and aspect ratio. A side of 0 is unknown."""
    if not (width and height):
        return not 0 < width + height < MIN_SIDE
    long, short = max(width, height), min(width, height)
    return width * height >= MIN_AREA and short >= MIN_SIDE and long <= MAX_ASPECT * short


def choose_images(page: Page, probabilities: Floats, body_lines: Ints) -> dict[int, Picture]:
    """The pictures by their atom. The first is marked as the lead."""
    graph, base = page.graph, page.source.base
    elements, pictures = graph.outline.elements, graph.pictures
    chosen: dict[int, Picture] = {}
    seen: set[str] = set()
    in_body = set(body_lines.tolist())
    # A picture that stands in the body's own container needs less of the network.
    is_container = np.zeros(len(graph), bool)
    is_container[graph.parent[graph.line_nodes[body_lines]]] = True
    nodes = graph.element_node[pictures]
    boxes = graph.line_nodes[graph.outline.atom_line[graph.start[nodes]]]
    while (is_bare := (page.features.length[graph.parent[boxes]] == 0) & (boxes > 0)).any():
        boxes = np.where(is_bare, graph.parent[boxes], boxes)
    amid = is_container[graph.parent[boxes]]
    for place in pictures[
        probabilities[nodes] >= np.where(amid & ~graph.has(TagRole.LINK)[nodes], _KEEP_AMID, _KEEP)
    ].tolist():
        element = elements.objects[place]
        addresses, (width, height) = image_urls(element), declared_size(element)
        if not addresses or not has_article_size(width, height):
            continue
        names = {_identity(addresses[0]), _identity(addresses[-1])}
        if seen.isdisjoint(names) and (url := _absolute(addresses[0], base)):
            seen |= names
            alt = " ".join((element.attr("alt") or "").split())
            caption = _caption(page, graph.element_node.item(place), in_body)
            chosen[elements.start.item(place)] = Picture(
                url, caption, alt or None, width or None, height or None, lead=not chosen
            )
    declared = page.source.metadata.picture
    if not chosen and declared and page.source.metadata.story and not _DECORATION.search(declared.rpartition("/")[2]):
        chosen[-1] = Picture(declared, lead=True)
    return chosen


def _absolute(address: str, base: str | None) -> str | None:
    """Where the page's address is unknown, a relative one is kept as it is written."""
    return resolve(address, base) or (address.strip() if base is None and ":" not in address else None)


def _identity(url: str) -> str:
    """The same for all sizes of a picture."""
    folder, _, name = url.partition("?")[0].rpartition("/")
    stem = _SIZE_SUFFIX.sub("", name)
    return url if stem == name else stem if len(stem) > _TELLING_NAME else f"{folder}/{stem}"


def _caption(page: Page, node: int, body_lines: set[int]) -> str | None:
    """The text that shares the picture's own box, and is not the story's."""
    graph, length, line = page.graph, page.features.length, page.graph.outline.atom_line
    box = node
    while box and not length.item(box):
        box = graph.parent.item(box)
    if length.item(box) > _CAPTION_WORDS:
        return None
    lines = range(line.item(graph.start.item(box)), line.item(graph.end.item(box) - 1) + 1)
    roles = {each: graph.roles.item(each) for each in graph.line_nodes[lines.start : lines.stop].tolist()}
    nodes = [each for each, role in roles.items() if role & TagRole.CAPTION.value]
    if not nodes and body_lines.isdisjoint(lines) and not any(role & TagRole.H1.value for role in roles.values()):
        nodes = [each for each, role in roles.items() if not role & _NO_CAPTION]
    return " ".join(dict.fromkeys(filter(None, map(graph.text, nodes)))) or None

"""Selects the body's lines and images by the network's output."""

from __future__ import annotations

import re

import numpy as np
from turbohtml import Element

from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.body.images import image_identity
from newsloom.extraction.selection import SelectedBody
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints
from newsloom.page.images import image_urls
from newsloom.page.tags import TagRole
from newsloom.records import Evidence, Supplier

_MIN_IMAGE_PROBABILITY = 0.45
# An unlinked image in the body's own container is seldom anything else, so it needs less from the network.
_MIN_INLINE_IMAGE_PROBABILITY = 0.1
# An image that leads to another page is most often a teaser's. Chosen on the train split.
_MIN_LINKED_IMAGE_PROBABILITY = 0.7
_ENLARGING_LINK = re.compile(r"^(?:#|javascript:|$)|\.(?:jpe?g|png|webp|gif|avif)", re.IGNORECASE)
_BOILERPLATE_CLASS = re.compile(r"author[-_]*(?:image|img|photo|picture)|avatar|signup", re.IGNORECASE)
# The image, a link or a wrapper, and their box. One that is further out may hold the article too.
_BOX_DEPTH = 3
_FIGURE_ROLES = (TagRole.FIGURE | TagRole.LINK | TagRole.ASIDE | TagRole.NAV | TagRole.FOOTER).value
# The box of all slides, which has several figures.
_GALLERY = (
    ":is([class*=gallery],[class*=carousel],[class*=slideshow],[class*=slider]):has(* + * figure,figure + figure)"
)
# Room for a heading and a row of buttons between a gallery and the text.
_GALLERY_REACH_LINES = 3


def select_body(page: Page, output: Reading) -> SelectedBody:
    """The body as the network and the cluster decoder see it."""
    decoded = decode_body(page, output.probabilities[Head.BODY])
    images = _select_images(page, output.probabilities[Head.PICTURE], decoded.lines)
    return SelectedBody(decoded.lines, images, Evidence(Supplier.NETWORK, decoded.confidence))


def _select_images(page: Page, probabilities: Floats, body_lines: Ints) -> tuple[int, ...]:
    graph = page.graph
    possible = probabilities[graph.element_node[graph.pictures]] >= np.float32(_MIN_INLINE_IMAGE_PROBABILITY)
    containers = set(graph.parent[graph.line_nodes[body_lines]].tolist())
    images = []
    for image in graph.pictures[possible].tolist():
        node = graph.element_node.item(image)
        is_likely = probabilities.item(node) >= _MIN_IMAGE_PROBABILITY or _is_inline(page, node, containers)
        is_own = is_likely and not _is_teaser(page, image, probabilities)
        if is_own or _is_declared(page, image):
            images.append(image)
    images += _further_figures(page, images, body_lines)
    return tuple(sorted(image for image in images if not _is_boilerplate(page, image)))


def _is_declared(page: Page, image: int) -> bool:
    """Whether the metadata names this image as the article's."""
    declared = page.source.metadata.picture
    if not declared or not page.source.metadata.story:
        return False
    return image_identity(declared) in map(image_identity, image_urls(page.graph.outline.elements.objects[image]))


def _is_boilerplate(page: Page, image: int) -> bool:
    """Whether the image or its box is marked up as a writer's portrait or a form's illustration."""
    element = page.graph.outline.elements.objects[image]
    for _ in range(_BOX_DEPTH):
        if _BOILERPLATE_CLASS.search(element.attr("class") or ""):
            return True
        if not isinstance(element.parent, Element):
            break
        element = element.parent
    return False


def _is_teaser(page: Page, image: int, probabilities: Floats) -> bool:
    """Whether the image leads to another page, and the network is not sure of it."""
    if probabilities.item(page.graph.element_node.item(image)) >= _MIN_LINKED_IMAGE_PROBABILITY:
        return False
    link = page.graph.outline.elements.objects[image].closest("a[href]")
    return link is not None and not _ENLARGING_LINK.search(link.attr("href") or "")


def _further_figures(page: Page, selected: list[int], body_lines: Ints) -> list[int]:
    """The unlinked figures that are marked up like a selected one, or are slides of a gallery that adjoins the body."""
    graph = page.graph
    nodes = graph.element_node[graph.pictures]
    is_figure = graph.roles[nodes] & _FIGURE_ROLES == TagRole.FIGURE.value
    figures = [image for image in graph.pictures[is_figure].tolist() if image not in selected]
    if not figures or not len(body_lines):
        return []
    peers = page.features.peers[graph.element_node]
    selected_peers = set(peers[selected].tolist())
    return [image for image in figures if peers[image] in selected_peers or _is_slide(page, image, body_lines)]


def _is_slide(page: Page, image: int, body_lines: Ints) -> bool:
    outline = page.graph.outline
    gallery = outline.elements.objects[image].closest(_GALLERY)
    if gallery is None or gallery not in outline.elements.index:
        return False
    number = outline.elements.index[gallery]
    first_line = outline.atom_line.item(outline.elements.start.item(number))
    last_line = outline.atom_line.item(outline.elements.end.item(number) - 1)
    return bool(
        first_line <= body_lines[-1] + _GALLERY_REACH_LINES and last_line >= body_lines[0] - _GALLERY_REACH_LINES
    )


def _is_inline(page: Page, image_node: int, containers: set[int]) -> bool:
    """Whether the image is no link, and the nearest box with any text around its line is a container of the body."""
    graph = page.graph
    if graph.roles.item(image_node) & TagRole.LINK.value:
        return False
    line = graph.outline.atom_line.item(graph.start.item(image_node))
    box = graph.parent.item(graph.line_nodes.item(line))
    while box and not page.features.length.item(box):
        box = graph.parent.item(box)
    return box in containers

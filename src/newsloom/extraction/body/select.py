"""Selects the body's lines and images by the network's output."""

from __future__ import annotations

import numpy as np

from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.selection import SelectedBody
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints
from newsloom.page.tags import TagRole
from newsloom.records import Evidence, Supplier

_MIN_IMAGE_PROBABILITY = 0.45
# An unlinked image in the body's own container is seldom anything else, so it needs less from the network.
_MIN_INLINE_IMAGE_PROBABILITY = 0.1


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
        if probabilities.item(node) >= _MIN_IMAGE_PROBABILITY or _is_inline(page, node, containers):
            images.append(image)
    return tuple(images)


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

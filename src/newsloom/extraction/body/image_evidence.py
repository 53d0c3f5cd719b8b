"""Lists the images that may be the article's, each with the evidence that their chooser weighs."""

from __future__ import annotations

import math
import re

from turbohtml import Element

from newsloom.extraction.body.images import image_identity
from newsloom.models.choosers import NamedNumbers
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.images import declared_size, image_url

# An image that is less likely than this is not looked at. Across sites that costs less than 0.001 of F1.
_MIN_PROBABILITY = 0.05
# Where the network is this sure, only the classes of the image's box are looked at, at no cost in F1.
_SURE_PROBABILITY = 0.97
_ENLARGING_LINK = re.compile(r"^(?:#|javascript:|$)|\.(?:jpe?g|png|webp|gif|avif)", re.IGNORECASE)
# The image, a link or a wrapper, and their box. One that is further out may hold the article too.
_BOX_DEPTH = 3
_BOILERPLATE_MARKUP = re.compile(r"author[-_]*(?:image|img|photo|pic)|avatar|signup")
_DECORATION_URL = re.compile(r"logo|avatar|placeholder|spacer|blank|loading|icon|banner|button|btn|qrcode|ewm|share")
_YEAR = re.compile(r"20[0-4]\d")


def image_options(page: Page, output: Reading, body_lines: Ints) -> dict[int, NamedNumbers]:
    """The evidence for each image that is worth a look, by the number of its element."""
    graph, outline = page.graph, page.graph.outline
    probabilities = output.probabilities[Head.PICTURE].take(graph.element_node.take(graph.pictures))
    is_offered = probabilities >= _MIN_PROBABILITY
    offered = dict(zip(graph.pictures[is_offered].tolist(), probabilities[is_offered].tolist(), strict=True))
    peers = {image: page.features.peers.item(graph.element_node.item(image)) for image in offered}
    best_of_peers = {peers[image]: offered[image] for image in sorted(offered, key=offered.__getitem__)}
    best = max(offered.values(), default=0)
    options: dict[int, NamedNumbers] = {}
    for image, probability in offered.items():
        element = outline.elements.objects[image]
        has_boilerplate_markup = bool(_BOILERPLATE_MARKUP.search(_classes_around(element)))
        if probability >= _SURE_PROBABILITY:
            options[image] = {"is_sure": 1.0, "has_boilerplate_markup": has_boilerplate_markup}
            continue
        options[image] = {
            "bias": 1.0,
            "log_odds": math.log(probability / (1 - probability)),
            "lead_of_best": best - probability,
            "lead_of_best_peer": best_of_peers[peers[image]] - probability,
            "has_boilerplate_markup": has_boilerplate_markup,
            **_file_features(element, page.source.metadata.picture),
            **_link_features(element),
            **_place_features(outline.atom_line.item(outline.elements.start.item(image)), body_lines),
        }
    return options


def _file_features(element: Element, declared_url: str | None) -> NamedNumbers:
    url = image_url(element)
    path = url.partition("?")[0].lower()
    width, height = declared_size(element)
    return {
        "is_declared": declared_url is not None and image_identity(url) == image_identity(declared_url),
        "has_decoration_url": bool(_DECORATION_URL.search(path)),
        "has_dated_url": bool(_YEAR.search(path)),
        "is_png": path.endswith(".png"),
        "is_gif_or_svg": path.endswith((".gif", ".svg")),
        "is_square": 0 < width == height,
        "log_alt_length": math.log1p(len(element.attr("alt") or "")),
    }


def _link_features(element: Element) -> NamedNumbers:
    link = element.closest("a[href]")
    is_enlarged = link is not None and bool(_ENLARGING_LINK.search(link.attr("href") or ""))
    return {
        "is_enlarged_by_link": is_enlarged,
        "leads_to_other_page": link is not None and not is_enlarged,
    }


def _classes_around(element: Element) -> str:
    classes = []
    for _ in range(_BOX_DEPTH):
        classes.append(element.attr("class") or "")
        if not isinstance(element.parent, Element):
            break
        element = element.parent
    return " ".join(classes).lower()


def _place_features(line: int, body_lines: Ints) -> NamedNumbers:
    if not len(body_lines):
        return {}
    return {
        "log_lines_before_body": math.log1p(max(body_lines.item(0) - line, 0)),
        "log_lines_after_body": math.log1p(max(line - body_lines.item(-1), 0)),
    }

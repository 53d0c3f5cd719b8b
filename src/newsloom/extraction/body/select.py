"""Selects the body's lines and images by the network's output."""

from __future__ import annotations

from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.body.image_evidence import image_options
from newsloom.extraction.selection import SelectedBody
from newsloom.models.choosers import Chooser, NamedNumbers, choosers
from newsloom.models.content import Head, Reading
from newsloom.page import Page
from newsloom.records import Evidence, Supplier

# Across sites, F1 is level from 0.45 to 0.55.
_MIN_IMAGE_PROBABILITY = 0.5


def select_body(page: Page, output: Reading) -> SelectedBody:
    """The lines as the network and the cluster decoder see them, and the images that their chooser takes."""
    decoded = decode_body(page, output.probabilities[Head.BODY])
    chooser = choosers()["images"]
    options = image_options(page, output, decoded.lines)
    images = tuple(image for image, features in options.items() if is_own_image(features, chooser))
    return SelectedBody(decoded.lines, images, Evidence(Supplier.NETWORK, decoded.confidence))


def is_own_image(features: NamedNumbers, chooser: Chooser) -> bool:
    """Whether an image with this evidence is the article's. Images do not compete with each other."""
    [probability] = chooser.probabilities([features])
    return probability >= _MIN_IMAGE_PROBABILITY

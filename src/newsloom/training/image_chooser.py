"""Fits the chooser that says which of a page's images are its article's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import METRICS, Tally
from newsloom.extraction.body.captions import Captions
from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.body.image_evidence import image_options
from newsloom.extraction.body.images import read_images
from newsloom.extraction.body.select import is_own_image
from newsloom.models.choosers import Chooser, NamedNumbers
from newsloom.models.content import Head, read_content
from newsloom.models.network import Weights
from newsloom.page import Page
from newsloom.training.choosers import fitted_weights

# With these weights the chooser would just repeat the network.
_PRIOR = {"log_odds": 1.0, "is_sure": 4.0}


@dataclass(frozen=True)
class ImageExample:
    """The images that one page offers, each with its URL and its evidence."""

    row: Row
    options: list[tuple[str, NamedNumbers]]

    def tally_of(self, urls: Sequence[str]) -> Tally:
        """How these images score against the label."""
        return METRICS["images"].compare(self.row.labels, {"images": urls})

    def tally_by(self, chooser: Chooser) -> Tally:
        """How the images that the chooser takes score against the label."""
        return self.tally_of([url for url, features in self.options if is_own_image(features, chooser)])


def image_example_of(row: Row, network: Weights) -> ImageExample:
    """The images of a row that has a label for them, less those that are dropped whatever the chooser says."""
    page = Page.parse(row.html(), row.url)
    output = read_content(network, page)
    lines = decode_body(page, output.probabilities[Head.BODY]).lines
    captions = Captions(page, lines, {})
    options = []
    for image, features in image_options(page, output, lines).items():
        atom = page.graph.outline.elements.start.item(image)
        picture = read_images(page, [image], captions).get(atom)
        if picture is not None:
            options.append((picture.url, features))
    return ImageExample(row, options)


def fit_images(examples: Sequence[ImageExample]) -> Chooser:
    """Logistic regression over single images. One that the label ignores has no weight."""
    images = [(features, example.tally_of([url])) for example in examples for url, features in example.options]
    options = [[features] for features, _ in images]
    are_right = [[tally.right > 0] for _, tally in images]
    weights = [float(tally.given) for _, tally in images]
    return Chooser(fitted_weights(options, are_right, weights, _PRIOR), confidence={})

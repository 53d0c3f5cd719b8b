"""Reads the selected lines and images into blocks, whether the network or a template chose them."""

from __future__ import annotations

from dataclasses import dataclass

from newsloom.extraction.body.blocks import compose_blocks
from newsloom.extraction.body.images import read_images
from newsloom.extraction.body.paywall import cut_at_paywall
from newsloom.extraction.selection import Selection
from newsloom.page.arrays import Ints
from newsloom.records import Block


@dataclass(frozen=True, slots=True)
class Body:
    """An article's content, with the places in the page that it came from."""

    blocks: tuple[Block, ...]
    paywalled: bool
    lines: Ints
    """The selected lines, less the headline and any offer to subscribe."""
    image_atoms: tuple[int, ...]
    """The atom of each image that the page shows and the blocks have."""
    summary: str | None = None
    """The standfirst, which is then not among the blocks."""
    other_blocks: tuple[Block, ...] = ()
    """The captions, promotions, biographies and the like that were told apart from the text, each with its role."""


def read_body(selection: Selection, language: str | None) -> Body:
    """The content of the selected body."""
    page, lines = selection.page, selection.body.lines
    title = selection.fields.get("title")
    if title is not None:
        lines = lines[page.graph.line_nodes[lines] != title.node]
    lines, paywalled = cut_at_paywall(page, lines, language)
    images = read_images(page, selection.body.images, lines)
    shown_atoms = tuple(atom for atom in images if atom >= 0)
    return Body(compose_blocks(page.graph, lines, images, page.source.base), paywalled, lines, shown_atoms)

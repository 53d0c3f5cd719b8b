"""Reads the selected lines and images into blocks, whether the network or a template chose them."""

from __future__ import annotations

from dataclasses import dataclass

from newsloom.extraction.body.blocks import compose_blocks
from newsloom.extraction.body.captions import Captions
from newsloom.extraction.body.images import read_images
from newsloom.extraction.body.paywall import cut_at_paywall
from newsloom.extraction.selection import Selection
from newsloom.page.arrays import Ints
from newsloom.page.hiding import is_hidden
from newsloom.records import Block, BlockKind, LineRole
from newsloom.text.invisible import without_invisible

# A dateline may come before the standfirst. One that is further into the text is a pull quote, or another article's.
_MAX_LINES_BEFORE_STANDFIRST = 1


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
    captions = Captions(page, lines, selection.body.other_lines)
    images = read_images(page, selection.body.images, captions)
    blocks = compose_blocks(page.graph, lines, images, page.source.base)
    shown_atoms = tuple(atom for atom in images if atom >= 0)
    summary, other_blocks = _read_other_lines(selection, captions.used_lines)
    return Body(blocks, paywalled, lines, shown_atoms, summary, other_blocks)


def _read_other_lines(selection: Selection, caption_lines: set[int]) -> tuple[str | None, tuple[Block, ...]]:
    """The standfirst, and a block for each other line that is neither the headline nor the caption of an image."""
    graph, body = selection.page.graph, selection.body
    title = selection.fields.get("title")
    standfirsts = []
    others = []
    for line, role in body.other_lines.items():
        node = graph.line_nodes.item(line)
        if line in caption_lines or (title is not None and node == title.node):
            continue
        text = without_invisible(graph.text(node))
        if role is not LineRole.CAPTION and any(map(is_hidden, graph.elements_of(node)[:1])):
            others.append((text, LineRole.HIDDEN))
        elif role is LineRole.STANDFIRST and body.lines.searchsorted(line) <= _MAX_LINES_BEFORE_STANDFIRST:
            standfirsts.append(text)
        else:
            others.append((text, role))
    blocks = tuple(Block(BlockKind.PARAGRAPH, text, role=role) for text, role in dict.fromkeys(others))
    return " ".join(dict.fromkeys(standfirsts)) or None, blocks

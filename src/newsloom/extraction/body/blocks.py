"""Arranges the body's lines and pictures as blocks, in the page's order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby

from turbohtml import Element

from newsloom.extraction.body.clusters import holds_data
from newsloom.page.arrays import Ints
from newsloom.page.graph import Graph
from newsloom.page.tags import TagRole
from newsloom.records import Block, BlockKind, Picture

_STRUCTURED = (TagRole.CODE | TagRole.CELL | TagRole.HEADING | TagRole.ITEM | TagRole.QUOTE).value
_CELL = TagRole.CELL.value
_STRUCTURES = "pre,td,th,h1,h2,h3,h4,h5,h6,li,blockquote"
_INVISIBLE = dict.fromkeys([0x200B, 0xFEFF, 0xAD])


def compose(graph: Graph, lines: Ints, pictures: Mapping[int, Picture]) -> tuple[Block, ...]:
    """`pictures` are keyed by their atom."""
    placed = [(atom, Block(BlockKind.PICTURE, picture=picture)) for atom, picture in pictures.items()]
    placed += [(atom, block) for atom, block in _text_blocks(graph, graph.line_nodes[lines]) if block.text]
    return tuple(block for _, block in sorted(placed, key=lambda pair: pair[0]))


def _text_blocks(graph: Graph, nodes: Ints) -> Iterator[tuple[int, Block]]:
    outline, elements = graph.outline, graph.outline.elements
    starts, roles = graph.start[nodes].tolist(), graph.roles[nodes].tolist()
    holders = [elements.objects[place] for place in outline.atom_element[starts].tolist()]
    texts = list(map(_visible, map(graph.text, nodes.tolist())))

    @cache
    def is_layout(element: Element) -> bool:
        """A cell, item or quote that holds most of the story is the page's layout, not the story's structure."""
        place, margin = elements.index[element], len(starts) // 5
        return bool(elements.start.item(place) <= starts[margin] and starts[-1 - margin] < elements.end.item(place))

    @cache
    def table_of(cell: Element | None) -> Element | None:
        table = cell.closest("table") if cell and not is_layout(cell) else None
        return table if table and is_data(table) else None

    def structure(line: int) -> Element | None:
        element = holders[line].closest(_STRUCTURES) if roles[line] & _STRUCTURED else None
        if element is None or element.tag == "pre":
            return element
        if roles[line] & _CELL and (table := table_of(element.closest("td,th"))):
            return table
        return None if element.tag[0] == "t" or (element.tag[0] != "h" and is_layout(element)) else element

    is_data = cache(holds_data)
    for element, run in groupby(range(len(starts)), structure):
        lines = list(run)
        start, text = starts[lines[0]], " ".join(texts[lines[0] : lines[-1] + 1])
        if element is None or element.tag == "blockquote":
            kind = BlockKind.QUOTE if element else BlockKind.PARAGRAPH
            yield from [(starts[line], Block(kind, texts[line])) for line in lines]
        elif element.tag == "pre":
            # Code within code would be given once more for each level.
            code = "\n".join(texts[lines[0] : lines[-1] + 1]) if element.find("pre") else element.to_text()
            yield start, Block(BlockKind.CODE, code.strip("\n").rstrip())
        elif element.tag == "table":
            yield start, _table([(holders[line].closest("td,th"), texts[line]) for line in lines])
        elif element.tag == "li":
            kind = BlockKind.NUMBERED if getattr(element.parent, "tag", "") == "ol" else BlockKind.BULLET
            yield start, Block(kind, text, _list_depth(element))
        else:
            yield start, Block(BlockKind.HEADING, text, max(2, int(element.tag[1])))


def _table(lines: list[tuple[Element | None, str]]) -> Block:
    """Empty cells have no line, and still take their place in the row."""
    texts = {cell: " ".join(text for _, text in held) for cell, held in groupby(lines, lambda line: line[0])}
    rows = dict.fromkeys(cell.parent for cell in texts if cell and cell.parent)
    cells = ([texts.get(cell, "") for cell in row.iter_elements(("td", "th"))] for row in rows)
    return Block(BlockKind.TABLE, "\n".join(map("\t".join, cells)))


def _list_depth(item: Element) -> int:
    depth = 1
    while isinstance(item.parent, Element) and (outer := item.parent.closest("li")):
        item, depth = outer, depth + 1
    return depth


def _visible(text: str) -> str:
    if text.isascii() or not ("\u200b" in text or "\ufeff" in text or "\xad" in text):
        return text
    return text.translate(_INVISIBLE).strip()

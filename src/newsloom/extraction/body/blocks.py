"""Arranges the body's lines and images as blocks, in the page's order."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby, repeat
from operator import itemgetter

from turbohtml import Element

from newsloom.extraction.body.inline import INLINE_ROLES, read_spans
from newsloom.extraction.body.tables import holds_data
from newsloom.page.arrays import Ints
from newsloom.page.graph import Graph
from newsloom.page.tags import TagRole
from newsloom.records import Block, BlockKind, Picture
from newsloom.records.blocks import Span
from newsloom.text.invisible import without_invisible

_STRUCTURE_ROLES = (TagRole.CODE | TagRole.CELL | TagRole.HEADING | TagRole.ITEM | TagRole.QUOTE).value
_CELL = TagRole.CELL.value
_STRUCTURE_TAGS = "pre,td,th,h1,h2,h3,h4,h5,h6,li,blockquote"
# The headline is the only heading of rank 1.
_MIN_HEADING_RANK = 2


def compose_blocks(
    graph: Graph, lines: Ints, images: Mapping[int, Picture], base: str | None = None
) -> tuple[Block, ...]:
    """The blocks of these lines and images. `images` are keyed by their atom, and links are resolved against `base`."""
    placed = [(atom, Block(BlockKind.PICTURE, picture=image)) for atom, image in images.items()]
    placed += _TextBlocks(graph, graph.line_nodes[lines], base).by_atom()
    placed.sort(key=itemgetter(0))
    return tuple([block for _, block in placed if block.text or block.picture])


class _TextBlocks:
    """Groups the body's lines by the list item, heading, quote, code block or table that they are in."""

    def __init__(self, graph: Graph, nodes: Ints, base: str | None) -> None:
        self._base = base
        self._graph = graph
        self._outline = graph.outline
        starts = graph.start.take(nodes)
        self._atoms: list[int] = starts.tolist()
        ends: list[int] = graph.end.take(nodes).tolist()
        self._bounds = list(zip(self._atoms, ends, strict=True))
        self._has_markup = list(map(graph.texts.has_any, self._atoms, ends, repeat(INLINE_ROLES)))
        self._roles: list[int] = graph.roles.take(nodes).tolist()
        self._texts = list(map(without_invisible, map(graph.texts.text, self._atoms, ends)))
        self._elements: list[int] = graph.outline.atom_element.take(starts).tolist()
        self._holds_data: dict[Element, bool] = {}

    def by_atom(self) -> list[tuple[int, Block]]:
        """Each block with its first atom."""
        placed = []
        for structure, run in groupby(range(len(self._atoms)), self._structure_of):
            if structure is None or structure.tag == "blockquote":
                kind = BlockKind.PARAGRAPH if structure is None else BlockKind.QUOTE
                placed += [(self._atoms[line], self._line_block(kind, line)) for line in run]
            else:
                lines = list(run)
                placed.append((self._atoms[lines[0]], self._joined_block(structure, lines)))
        return placed

    def _line_block(self, kind: BlockKind, line: int) -> Block:
        text = self._texts[line]
        if not self._has_markup[line]:
            return Block(kind, text)
        return Block(kind, text, spans=read_spans(self._graph, [self._bounds[line]], text, self._base))

    def _spans(self, lines: list[int], text: str) -> tuple[Span, ...]:
        if not any(map(self._has_markup.__getitem__, lines)):
            return ()
        return read_spans(self._graph, [self._bounds[line] for line in lines], text, self._base)

    def _element_of(self, line: int) -> Element:
        return self._outline.elements.objects[self._elements[line]]

    def _structure_of(self, line: int) -> Element | None:
        """The element that makes the line something other than a paragraph."""
        if not self._roles[line] & _STRUCTURE_ROLES:
            return None
        element = self._element_of(line).closest(_STRUCTURE_TAGS)
        if element is None:
            return None
        tag = element.tag
        if tag == "pre":
            return element
        if self._roles[line] & _CELL:
            table = self._data_table_around(element)
            if table is not None:
                return table
        if tag in {"td", "th"}:
            return None
        if tag in {"li", "blockquote"} and self._is_page_layout(element):
            return None
        return element

    def _data_table_around(self, element: Element) -> Element | None:
        cell = element.closest("td,th")
        if cell is None or self._is_page_layout(cell):
            return None
        table = cell.closest("table")
        if table is None:
            return None
        if table not in self._holds_data:
            self._holds_data[table] = holds_data(table)
        return table if self._holds_data[table] else None

    def _is_page_layout(self, element: Element) -> bool:
        """A cell, item or quote that holds all but a fifth at each end of the body is no structure within it."""
        elements = self._outline.elements
        number = elements.index[element]
        margin = len(self._atoms) // 5
        starts_early = elements.start.item(number) <= self._atoms[margin]
        return bool(starts_early and self._atoms[-1 - margin] < elements.end.item(number))

    def _joined_block(self, structure: Element, lines: list[int]) -> Block:
        texts = [self._texts[line] for line in lines]
        tag = structure.tag
        if tag == "pre":
            # The element's own text keeps the indents, but would give code within code once for each level.
            code = "\n".join(texts) if structure.find("pre") else structure.to_text()
            return Block(BlockKind.CODE, code.strip("\n").rstrip())
        if tag == "table":
            return self._table_block(lines)
        text = " ".join(texts)
        spans = self._spans(lines, text)
        if tag == "li":
            is_numbered = isinstance(structure.parent, Element) and structure.parent.tag == "ol"
            kind = BlockKind.NUMBERED if is_numbered else BlockKind.BULLET
            return Block(kind, text, _list_depth(structure), spans=spans)
        return Block(BlockKind.HEADING, text, max(_MIN_HEADING_RANK, int(tag[1])), spans=spans)

    def _table_block(self, lines: list[int]) -> Block:
        cell_texts = {}
        for cell, cell_lines in groupby(lines, lambda line: self._element_of(line).closest("td,th")):
            cell_texts[cell] = " ".join(self._texts[line] for line in cell_lines)
        rows = dict.fromkeys(cell.parent for cell in cell_texts if cell and cell.parent)
        # An empty cell has no line, and still takes its place in the row.
        row_texts = ["\t".join(cell_texts.get(cell, "") for cell in row.iter_elements(("td", "th"))) for row in rows]
        text = "\n".join(row_texts)
        return Block(BlockKind.TABLE, text, spans=self._spans(lines, text))


def _list_depth(item: Element) -> int:
    depth = 0
    around: Element | None = item
    while around is not None:
        depth += 1
        parent = around.parent
        around = parent.closest("li") if isinstance(parent, Element) else None
    return depth

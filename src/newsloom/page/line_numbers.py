"""Drops the line numbers of code blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from turbohtml import Element, Node

from newsloom.page.siblings import node_after, node_before

_NUMBERING = (
    "[class*=line-n],[class*=lineno],[class*=linenum],[class*=lineNum],[class*=gutter],[class*=ln-num],.ln,.lnt,"
    "[class*=numbering],[class*=select-none],[style*=user-select]"
)
_NUMBERS_ONLY = re.compile(r"[\s.:|]*\d[\d\s.:|]*")
# A column of numbers stands beside the code block, or beside the cell or box that holds it.
_MAX_WRAPPERS = 2


def drop_line_numbers(code_blocks: Sequence[Element]) -> None:
    """Drops the numbers within these `<pre>` elements, and the column of them that may stand beside one."""
    boxes: list[Node] = []
    for code in code_blocks:
        if _NUMBERS_ONLY.fullmatch(code.text):
            continue
        for number in code.select(_NUMBERING):
            if number.tag != "code" and _NUMBERS_ONLY.fullmatch(number.text):
                number.extract()
        boxes += [code, *islice(code.ancestors, _MAX_WRAPPERS)]
    for box in dict.fromkeys(boxes):
        for neighbour in (node_before(box), node_after(box)):
            if isinstance(neighbour, Element) and _is_column_of_numbers(neighbour):
                neighbour.extract()


def _is_column_of_numbers(element: Element) -> bool:
    """Numbers alone are not enough: they may be what the code prints."""
    if not _NUMBERS_ONLY.fullmatch(element.text):
        return False
    is_code_cell = element.tag == "td" and element.find("pre") is not None
    return is_code_cell or element.matches(_NUMBERING) or element.select_one(_NUMBERING) is not None

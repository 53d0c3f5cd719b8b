"""Leaves one copy of each formula. A page has up to three: one drawn, one for screen readers, and the TeX source."""

from __future__ import annotations

from collections.abc import Sequence

from turbohtml import Element, Text

from newsloom.page.siblings import node_after, node_before
from newsloom.page.tags import BLOCK_TAGS

# Without these signs, two to the power of three would read as 23.
_SIGNS = {"msup": "^", "msub": "_", "mfrac": "/", "msubsup": "_^"}
# This bounds the work on one formula. Real markup stays well within it.
_MAX_WRAPPERS = 4


def keep_one_copy(formulas: Sequence[Element], scripts: Sequence[Element]) -> None:
    """`formulas` are the page's `<math>` elements. MathJax 2 keeps a formula's source in a script."""
    for script in scripts:
        if (script.attr("type") or "").startswith("math/tex") and script.parent is not None:
            _drop_mathjax_copies(script)
            script.replace_with(Text(script.text.strip()))
    for formula in formulas:
        text = _text_of(formula)
        wrapper = _without_drawn_copy(formula)
        if wrapper.parent is not None:
            wrapper.replace_with(Text(text))


def _drop_mathjax_copies(script: Element) -> None:
    copy = node_before(script)
    while isinstance(copy, Element) and "MathJax" in (copy.attr("class") or ""):
        copy.extract()
        copy = node_before(script)


def _text_of(formula: Element) -> str:
    """The TeX source, or else the MathML written on one line."""
    source = formula.select_one("annotation[encoding*=tex i]")
    tex = source.text if source else formula.attr("alttext")
    if tex:
        return tex.strip()
    formula.remove("annotation,annotation-xml")
    for element in reversed(list(formula.iter_elements((*_SIGNS, "msqrt")))):
        element.replace_with(Element("mrow", None, [Text(_on_one_line(element))]))
    return formula.text.strip()


def _on_one_line(element: Element) -> str:
    if element.tag == "msqrt":
        return f"√{_bracketed(element)}"
    operands = [_bracketed(child) for child in element.children if isinstance(child, Element)]
    signs = ["", *_SIGNS[element.tag]]
    return "".join(sign + operand for sign, operand in zip(signs, operands, strict=False))


def _bracketed(operand: Element) -> str:
    text = "".join(operand.text.split())
    return text if text.isalpha() or text.isdigit() else f"({text})"


def _without_drawn_copy(formula: Element) -> Element:
    """Drops the drawn copy, which is hidden from screen readers. Gives the outermost wrapper of the formula alone."""
    for _ in range(_MAX_WRAPPERS):
        neighbours = [each for each in (node_before(formula), node_after(formula)) if each is not None]
        drawn = [each for each in neighbours if isinstance(each, Element) and each.attr("aria-hidden") == "true"]
        for each in drawn:
            each.extract()
        parent = formula.parent
        if len(drawn) < len(neighbours) or not isinstance(parent, Element) or parent.tag in BLOCK_TAGS:
            break
        formula = parent
    return formula

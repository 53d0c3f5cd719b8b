"""Makes a page's sentences read as a reader sees them.

Hidden text that is a line of its own stays: it may be a byline or a folded part, and the network weighs it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from turbohtml import Element, Text

from newsloom.page.siblings import node_after, node_before
from newsloom.page.tags import IS_BLOCK, NAMES

_BLOCK_TAGS = frozenset(name for name, is_block in zip(NAMES, IS_BLOCK, strict=True) if is_block)
# This finds the suspects in one pass. The patterns below decide.
_SUSPECTS = (
    ":is(span,a,small,sup,font,i,em,b,cite):is([hidden],[role=tooltip],[style*=none i],[style*=hidden i],"
    "[style*='size:0'],[style*='size: 0'],[class*=only i],[class*=hid i],[class*=reader i],[class*=visib i],"
    "[class*=screen i],[class*=assistive i],[class*=over i],[class*=tip i],[class*=popup i],[class*=note i])"
)
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden|font-size:\s*0(?![.\d])", re.IGNORECASE)
_HIDDEN_CLASS = re.compile(
    r"(?<![a-z])sr[-_]?only|screen[-_]?reader|visually[-_]?hidden|hidden[-_]?visually|off-?screen|assistive"
    r"|element-invisible|(?<!\S)(?:hidden|hide|invisible)$",
    re.IGNORECASE,
)
_CARD_WORDS = r"(?:tool-?tip|hover[-_]?(?:card|box)|popover|popup|rollover)"
_CARD = re.compile(_CARD_WORDS, re.IGNORECASE)
_CARD_CONTENT = re.compile(_CARD_WORDS + r"[\w-]*?(?:text|content|body|inner|block|bubble)\b", re.IGNORECASE)
_SIDENOTE = re.compile(r"(?:side|margin)[-_]?note(?:[-_]+(?:content|text|body))?(?!\S)", re.IGNORECASE)
_CONTINUATION = re.compile(r"more|expand|collaps|(?<![a-z])(?:rest|full)", re.IGNORECASE)
_SEPARATORS = frozenset(["", *":：.,|-–—"])
# With less text around it, a hidden word is the label of a byline or a date, which helps to find those.
_MIN_SENTENCE_BYTES = 40
# Longer hidden text is no hint, but the rest of a paragraph that a click shows.
_MAX_HINT_CHARS = 200
# These bound the work on one element. Real markup stays well within them.
_MAX_WRAPPERS = 4
_MAX_NEIGHBOURS = 4

_LINE_NUMBERS = (
    "[class*=line-num],[class*=lineno],[class*=linenum],[class*=lineNum],[class*=gutter],[class*=ln-num],.ln,.lnt"
)
_NUMBERS_ONLY = re.compile(r"[\d\s.:|]+")


def clear_sentences(root: Element) -> None:
    """Takes hidden words, screen-reader hints and hover cards out of sentences. A sidenote follows its paragraph."""
    # Backwards, so that a card goes before its wrapper is judged, and a paragraph's notes keep their order.
    for element in reversed(root.select(_SUSPECTS)):
        classes = element.attr("class") or ""
        if _SIDENOTE.search(classes):
            _move_after_paragraph(element)
        elif (_is_hidden(element, classes) or _is_card(element, classes)) and _is_in_sentence(element):
            element.extract()


def _is_hidden(element: Element, classes: str) -> bool:
    is_hidden = (
        _HIDDEN_CLASS.search(classes) or _HIDDEN_STYLE.search(element.attr("style") or "") or "hidden" in element.attrs
    )
    if not is_hidden or _CONTINUATION.search(f"{classes} {element.attr('id')}"):
        return False
    return 0 < len(element.text) <= _MAX_HINT_CHARS and not _is_separator(element)


def _is_separator(element: Element) -> bool:
    """A hidden colon or dash stands where the style sheet breaks the line, as between a kicker and its headline."""
    is_between = node_before(element) is not None and node_after(element) is not None
    return is_between and element.text.strip() in _SEPARATORS


def _is_card(element: Element, classes: str) -> bool:
    """Sites give the same names to a card and to the word that opens it. The card closes a wrapper of the two."""
    if element.attr("role") == "tooltip":
        return True
    if not _CARD.search(classes) or element.tag == "a":
        return False
    wrapper = element.parent
    if not isinstance(wrapper, Element) or wrapper.tag in _BLOCK_TAGS:
        return False
    before = node_before(element)
    if before is None or node_after(element) is not None:
        return False
    return bool(
        isinstance(before, Element) or _CARD_CONTENT.search(classes) or _CARD.search(wrapper.attr("class") or "")
    )


def _is_in_sentence(element: Element) -> bool:
    """Text is measured in bytes, since a Chinese character says about as much as three letters."""
    size = 0
    for _ in range(_MAX_WRAPPERS):
        for siblings in (element.previous_siblings, element.next_siblings):
            for _, sibling in zip(range(_MAX_NEIGHBOURS), siblings, strict=False):
                if isinstance(sibling, Element) and sibling.tag in _BLOCK_TAGS:
                    break
                if isinstance(sibling, Element | Text):
                    size += len(" ".join(sibling.text.split()).encode())
                if size >= _MIN_SENTENCE_BYTES:
                    return True
        parent = element.parent
        if not isinstance(parent, Element) or parent.tag in _BLOCK_TAGS:
            break
        element = parent
    return False


def _move_after_paragraph(note: Element) -> None:
    paragraph = note.closest("p,li,div")
    if paragraph is None or paragraph.parent is None or not _is_in_sentence(note):
        return
    holder = Element("p")
    if paragraph.tag == "p":
        paragraph.insert_after(holder)
    else:
        paragraph.append(holder)
    holder.append(note)


def keep_one_copy(formula: Element) -> None:
    """Leaves a `<math>` element's TeX source, or else its text, in place of all the copies of the formula."""
    source = formula.select_one("annotation[encoding*=tex i]")
    text = source.text if source else formula.attr("alttext")
    formula.remove("annotation,annotation-xml")
    copy = formula
    # The drawn copy is hidden from screen readers, and stands beside the wrappers of the one that they read.
    for _ in range(_MAX_WRAPPERS):
        neighbours = [each for each in (node_before(copy), node_after(copy)) if each is not None]
        drawn = [each for each in neighbours if isinstance(each, Element) and each.attr("aria-hidden") == "true"]
        for each in drawn:
            each.extract()
        parent = copy.parent
        if len(drawn) < len(neighbours) or not isinstance(parent, Element) or parent.tag in _BLOCK_TAGS:
            break
        copy = parent
    if copy.parent is not None:
        copy.replace_with(Text((text or formula.text).strip()))


def drop_line_numbers(code_blocks: Sequence[Element]) -> None:
    """Drops the numbers within these `<pre>` elements, and the cell of them that may stand beside one."""
    for code in code_blocks:
        for number in code.select(_LINE_NUMBERS):
            if number.tag != "code" and _NUMBERS_ONLY.fullmatch(number.text):
                number.extract()
        cell = code.closest("td")
        gutter = node_before(cell) if cell else None
        if isinstance(gutter, Element) and _NUMBERS_ONLY.fullmatch(gutter.text):
            is_named = gutter.matches(_LINE_NUMBERS) or gutter.select_one(f"pre,{_LINE_NUMBERS}")
            if is_named:
                gutter.extract()

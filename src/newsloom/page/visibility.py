"""Makes a page's sentences read as a reader sees them.

Hidden text that is a line of its own stays: it may be a byline or a folded part, and the network weighs it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node, Text

from newsloom.page.hiding import are_hiding, is_hidden, is_named_as_folded
from newsloom.page.siblings import node_after, node_before
from newsloom.page.tags import BLOCK_TAGS

_TELLING_ATTRIBUTES = "[style],[hidden],[role],[popover]"
_SUSPECTS = f":is(span,small,sup,font,i,em,b,cite):is([class],{_TELLING_ATTRIBUTES}):not(:empty),a[style*=none]"
# These patterns are matched in lower case.
_CARD_WORDS = r"tool-?tip|hover[-_]?(?:card|box)|popover|popup|rollover|preview"
_CARD = re.compile(_CARD_WORDS)
_CARD_CONTENT = re.compile(rf"(?:{_CARD_WORDS})[\w-]{{0,30}}?(?:text|content|body|inner|block|bubble)\b")
_NOTE = re.compile(r"(?:(?:side|margin)[-_]?note|(?:side|margin|foot)[-_]?note[-_]{1,2}(?:content|text|body))(?!\S)")
_NOTE_ROLES = ("note", "doc-footnote")
_SEPARATORS = frozenset(["", *":：.,|-–—"])
# With less text around it, a hidden word is the label of a byline or a date, which helps to find those.
_MIN_SENTENCE_BYTES = 40
# Longer hidden text at a paragraph's end is no hint, but the rest of the paragraph, which a click shows.
_MAX_HINT_CHARS = 200
# These bound the work on one element. Real markup stays well within them.
_MAX_WRAPPERS = 4
_MAX_NEIGHBOURS = 4


class _Name(Enum):
    """What a class attribute calls its element."""

    NOTE = auto()
    CARD = auto()


def clear_sentences(root: Element, hidden_classes: set[str]) -> None:
    """Takes hidden words, screen-reader hints and hover cards out of sentences. A sidenote follows its paragraph."""
    sentences = _Sentences()
    # Backwards, so that a card goes before its wrapper is judged, and a paragraph's notes keep their order.
    for element in reversed(root.select(_SUSPECTS)):
        classes = element.attr("class") or ""
        # Most have nothing but a harmless class.
        if _is_harmless(classes) and classes not in hidden_classes and not element.matches(_TELLING_ATTRIBUTES):
            continue
        name = _name_in(classes)
        role = element.attr("role")
        if name is _Name.NOTE or role in _NOTE_ROLES:
            if sentences.surround(element):
                _move_after_paragraph(element)
        elif role == "tooltip" or element.attr("popover") is not None or (name is _Name.CARD and _is_card(element)):
            if sentences.surround(element):
                element.extract()
        elif (classes in hidden_classes or is_hidden(element)) and sentences.surround(element) and _is_hint(element):
            element.extract()


def join_buttons(buttons: Sequence[Element]) -> None:
    """A button is a line of its own, unless it is a word in a sentence, as a term that opens its definition is."""
    sentences = _Sentences()
    for button in buttons:
        is_after_words = isinstance(node_before(button), Text)
        if is_after_words and _is_followed_by_words(button) and sentences.surround(button):
            button.unwrap()


@lru_cache(maxsize=4096)
def _is_harmless(classes: str) -> bool:
    return _name_in(classes) is None and not are_hiding(classes)


def _name_in(classes: str) -> _Name | None:
    classes = classes.lower()
    if "note" in classes and _NOTE.search(classes):
        return _Name.NOTE
    if _CARD.search(classes):
        return _Name.CARD
    return None


def _is_hint(hidden: Element) -> bool:
    """Whether no click shows this hidden text as a part of its paragraph."""
    if is_named_as_folded(hidden) or _is_separator(hidden):
        return False
    return len(hidden.text) <= _MAX_HINT_CHARS or _is_followed_by_words(hidden)


def _is_separator(element: Element) -> bool:
    """A hidden colon or dash stands where the style sheet breaks the line, as between a kicker and its headline."""
    is_between = node_before(element) is not None and node_after(element) is not None
    return is_between and element.text.strip() in _SEPARATORS


def _is_card(element: Element) -> bool:
    """Sites give the same names to a card and to the word that opens it. The card comes straight after that word."""
    if is_hidden(element):
        return True
    wrapper = element.parent
    before = node_before(element)
    if not isinstance(wrapper, Element) or before is None:
        return False
    closes_wrapper = wrapper.tag not in BLOCK_TAGS and node_after(element) is None
    if isinstance(before, Element):
        is_attached = before == element.previous_sibling and 0 < len(before.text) < len(element.text)
        return closes_wrapper or is_attached
    is_named_as_content = _CARD_CONTENT.search((element.attr("class") or "").lower())
    is_in_named_wrapper = _name_in(wrapper.attr("class") or "") is _Name.CARD
    return closes_wrapper and bool(is_named_as_content or is_in_named_wrapper)


def _with_wrappers(element: Element) -> Iterator[Element]:
    """The element, and the inline elements around it."""
    yield element
    for wrapper in islice(element.ancestors, _MAX_WRAPPERS):
        if not isinstance(wrapper, Element) or wrapper.tag in BLOCK_TAGS:
            return
        yield wrapper


def _is_followed_by_words(element: Element) -> bool:
    for each in _with_wrappers(element):
        for sibling in islice(each.next_siblings, _MAX_NEIGHBOURS):
            if isinstance(sibling, Element) and sibling.tag in BLOCK_TAGS:
                return False
            if isinstance(sibling, Text) and sibling.data.strip():
                return True
    return False


class _Sentences:
    """Measures the text around elements, each node only once: a long one may stand beside thousands of them."""

    def __init__(self) -> None:
        self._sizes: dict[Node, int] = {}

    def surround(self, element: Element) -> bool:
        """Whether the element's line has a sentence's worth of other text."""
        size = 0
        for each in _with_wrappers(element):
            for siblings in (each.previous_siblings, each.next_siblings):
                for sibling in islice(siblings, _MAX_NEIGHBOURS):
                    if isinstance(sibling, Element) and sibling.tag in BLOCK_TAGS:
                        break
                    if isinstance(sibling, Element | Text):
                        size += self._size_of(sibling)
                    if size >= _MIN_SENTENCE_BYTES:
                        return True
        return False

    def _size_of(self, node: Node) -> int:
        """In bytes, since a Chinese character says about as much as three letters."""
        if node not in self._sizes:
            self._sizes[node] = len(" ".join(node.text.split()).encode())
        return self._sizes[node]


def _move_after_paragraph(note: Element) -> None:
    paragraph = note.closest("p,li,div")
    if paragraph is None or paragraph.parent is None:
        return
    holder = Element("p")
    if paragraph.tag == "p":
        paragraph.insert_after(holder)
    else:
        paragraph.append(holder)
    holder.append(note)

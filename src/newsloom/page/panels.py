"""Opens the folded panels of prose that a reader would open."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from newsloom.page.hiding import is_hidden
from newsloom.page.siblings import node_after, node_before
from newsloom.page.tags import BLOCK_TAGS

_MARKED_TOGGLES = "[aria-expanded],[data-toggle=collapse]"
_PANELS_UNDER_HEADINGS = "div:is([hidden],[style*=none]):is(h2+*,h3+*,h4+*)"
_TOGGLE_WORDS = re.compile(r"accordion|collaps|toggle|faq|expand|more")
_LINK_AWAY = "a[href]:not([href*='#'],[href^=javascript])"
_BOX_WORDS = re.compile(r"accordion|collaps|toggle|faq|expand|panel", re.IGNORECASE)
_PANEL_TAGS = frozenset(["div", "p", "section", "dd"])
_HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "।")
# A panel with one of these, or with more links than prose has, is a menu or a dialog.
_CONTROL_TAGS = ("input", "button", "nav", "form", "script")
_MAX_LINK_SHARE = 0.3
# A toggle may be a link in a heading in a header.
_MAX_WRAPPERS = 2


class _Fold(NamedTuple):
    toggle: Element
    header: Element
    """The toggle, or the outermost element that holds nothing else."""
    panel: Element


def unfold_panels(root: Element, controls: Sequence[Element]) -> None:
    """Leaves the prose of each folded panel in the text around it, under its toggle's words as a subheading.

    `controls` are the page's buttons and `<summary>` elements.
    """
    found = map(_fold_of, _toggles(root, controls))
    folds = {fold.panel: fold for fold in found if fold}.values()
    labels = defaultdict(set)
    for fold in folds:
        labels[fold.toggle.tag].add(fold.toggle.text)
    for fold in folds:
        # One fold's panel may be another's header, and so be gone by now.
        if fold.header.parent is None or fold.panel.parent is None:
            continue
        # The toggles of an accordion name their panels. A lone one says what it does, such as "Story continues".
        if fold.toggle.tag == "summary" or len(labels[fold.toggle.tag]) > 1:
            _open_under_subheading(fold)
        elif _continues_text(fold):
            fold.header.extract()
            _open(fold.panel)


def _toggles(root: Element, controls: Sequence[Element]) -> Iterator[Element]:
    for control in controls:
        if control.tag == "summary" or _TOGGLE_WORDS.search((control.attr("class") or "").lower()):
            yield control
    yield from root.select(_MARKED_TOGGLES)
    for panel in root.select(_PANELS_UNDER_HEADINGS):
        heading = node_before(panel)
        if isinstance(heading, Element):
            yield heading


def _fold_of(toggle: Element) -> _Fold | None:
    header = toggle
    for _ in range(_MAX_WRAPPERS):
        parent = header.parent
        if not isinstance(parent, Element) or node_after(header) is not None or node_before(header) is not None:
            break
        header = parent
    panel = node_after(header)
    if toggle.tag == "summary" and isinstance(panel, Text):
        panel = _paragraph_from(panel)
    # "Read more" may also stand under the text that it shows.
    before = node_before(header)
    if toggle.tag == "button" and isinstance(before, Element) and is_hidden(before) and not _is_hidden_box(panel):
        panel = before
    if not isinstance(panel, Element) or panel.tag not in _PANEL_TAGS or not _is_prose(panel):
        return None
    # A link to another page is a teaser's headline or a menu's entry.
    if not toggle.text.strip() or header.matches(_LINK_AWAY) or header.select_one(_LINK_AWAY):
        return None
    return _Fold(toggle, header, panel)


def _paragraph_from(text: Text) -> Element:
    """Wraps this loose text, with all that follows it on its line."""
    nodes = [text, *takewhile(_is_inline, text.next_siblings)]
    paragraph = Element("p")
    text.insert_before(paragraph)
    paragraph.extend(nodes)
    return paragraph


def _is_inline(node: Node) -> bool:
    return not isinstance(node, Element) or node.tag not in BLOCK_TAGS


def _is_hidden_box(node: Node | None) -> bool:
    return isinstance(node, Element) and is_hidden(node)


def _is_prose(panel: Element) -> bool:
    if next(panel.iter_elements(_CONTROL_TAGS), None):
        return False
    text = panel.text.strip()
    if not (panel.tag == "p" or text.endswith(_SENTENCE_ENDS) or panel.find("p")):
        return False
    linked_chars = sum(len(link.text) for link in panel.iter_elements("a"))
    return linked_chars < _MAX_LINK_SHARE * len(text)


def _continues_text(fold: _Fold) -> bool:
    """Whether a button with its hidden panel follows a paragraph."""
    first = fold.panel if node_before(fold.header) == fold.panel else fold.header
    before = node_before(first)
    follows_paragraph = isinstance(before, Element) and before.tag == "p"
    return fold.toggle.tag == "button" and follows_paragraph and is_hidden(fold.panel)


def _open_under_subheading(fold: _Fold) -> None:
    box = fold.header.parent
    rank = fold.header.tag if fold.header.tag in _HEADING_TAGS else "h3"
    fold.header.replace_with(Element(rank, None, [Text(fold.toggle.text)]))
    _open(fold.panel)
    # Without a box of its own, each panel is read together with the others and with the text around them.
    if isinstance(box, Element) and box.parent is not None:
        is_own_box = box.tag == "details" or (box.tag == "div" and _BOX_WORDS.search(box.attr("class") or ""))
        if is_own_box:
            box.unwrap()


def _open(panel: Element) -> None:
    """Leaves the panel's paragraphs in its place."""
    if panel.find("p"):
        panel.unwrap()
    else:
        panel.replace_with(Element("p", None, panel.children))

"""Opens the folded panels of prose that a reader would open."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from turbohtml import Element, Text

from newsloom.page.siblings import node_after, node_before

_TOGGLE_WORDS = re.compile(r"accordion|collaps|toggle|faq|expand", re.IGNORECASE)
_PANEL_TAGS = frozenset(["div", "p", "section", "dd"])
# A panel with one of these, or with more links than prose has, is a menu or a dialog.
_CONTROL_TAGS = ("input", "button", "nav", "form")
_MAX_LINK_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class _Fold:
    toggle: Element
    header: Element
    """The toggle, or the element that holds nothing else."""
    panel: Element


def unfold_panels(toggles: Sequence[Element]) -> None:
    """Where these buttons and `<summary>` elements open panels of prose, leaves subheadings and the prose."""
    folds = [fold for fold in map(_fold_of, toggles) if fold]
    labels = defaultdict(set)
    for fold in folds:
        labels[fold.toggle.tag].add(fold.toggle.text)
    for fold in folds:
        # A lone button says what it does, such as "Story continues". Those of an accordion name their panels.
        if fold.toggle.tag == "summary" or len(labels[fold.toggle.tag]) > 1:
            _unfold(fold)


def _fold_of(toggle: Element) -> _Fold | None:
    is_toggle = (
        toggle.tag == "summary"
        or toggle.attr("aria-expanded") is not None
        or _TOGGLE_WORDS.search(toggle.attr("class") or "")
    )
    if not is_toggle:
        return None
    header = toggle
    panel = node_after(toggle)
    if panel is None and isinstance(toggle.parent, Element) and node_before(toggle) is None:
        header = toggle.parent
        panel = node_after(header)
    if isinstance(panel, Element) and panel.tag in _PANEL_TAGS and toggle.text.strip() and _is_prose(panel):
        return _Fold(toggle, header, panel)
    return None


def _is_prose(panel: Element) -> bool:
    if next(panel.iter_elements(_CONTROL_TAGS), None) or not (panel.tag == "p" or panel.find("p")):
        return False
    linked_chars = sum(len(link.text) for link in panel.iter_elements("a"))
    return linked_chars < _MAX_LINK_SHARE * len(panel.text.strip())


def _unfold(fold: _Fold) -> None:
    box = fold.header.parent
    # One fold's panel may be the next one's header, and so be gone by now.
    if not isinstance(box, Element) or fold.panel.parent is None:
        return
    fold.header.replace_with(Element("h3", None, [Text(fold.toggle.text)]))
    if fold.panel.tag != "p":
        fold.panel.unwrap()
    elif "hidden" in fold.panel.attrs:
        del fold.panel.attrs["hidden"]
    # Without a box of its own, each panel is read together with the others and with the text around them.
    is_own_box = box.tag == "details" or (box.tag == "div" and _TOGGLE_WORDS.search(box.attr("class") or ""))
    if is_own_box and box.parent is not None:
        box.unwrap()

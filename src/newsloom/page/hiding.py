"""Tells from an element's attributes whether it is shown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from turbohtml import Element

# These patterns are matched in lower case, which is several times quicker than ignoring case.
_HIDING_STYLE = re.compile(
    r"display:\s*none|visibility:\s*hidden|font-size:\s*0(?![.\d])|left:\s*-\d{4}|indent:\s*-\d{4}|clip:\s*rect\(\s*[01]"
)
# Words for screen readers, and the name of an icon, which its font draws as a picture.
_HIDING_WORDS = re.compile(
    r"sr[-_]?only|screen[-_]?reader|visually[-_]?hidden|hidden[-_]?visually|off-?screen|assistive"
    r"|element-invisible|for-sr|a11y[-_]?(?:text|hidden|only|label)|material-(?:icons|symbols)"
)
# A jammer is the noise that forums add against copying.
_HIDING_CLASSES = frozenset(["hidden", "is-hidden", "hide", "invisible", "d-none", "vh", "u-vh", "a11y", "jammer"])
# What is hidden only on a narrow screen is shown again by a second class.
_SHOWING_CLASS = re.compile(r"(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:inline|block|flex|grid|not-sr)")
_FOLDED_NAME = re.compile(r"more|expand|collaps|accordion|faq|answer|(?<![a-z])(?:rest|full)", re.IGNORECASE)
_HIDING_RULE = re.compile(r"(?:^|[}\n])\s*(?:span)?\.([\w-]+)\s*\{([^{}]*)(?=\})")
# A larger style sheet is a theme's, in which later rules and media queries undo earlier ones.
_MAX_SHEET_CHARS = 2000


def is_hidden(element: Element) -> bool:
    """Whether the element's own attributes hide it. Those of its ancestors are not looked at."""
    classes = element.attr("class")
    if classes and are_hiding(classes):
        return True
    style = element.attr("style")
    if style and _HIDING_STYLE.search(style.lower()):
        return True
    return element.attr("hidden") is not None


def is_named_as_folded(element: Element) -> bool:
    """Whether its class or id says that a click will show it."""
    return bool(_FOLDED_NAME.search(f"{element.attr('class')} {element.attr('id')}"))


@lru_cache(maxsize=4096)
def are_hiding(classes: str) -> bool:
    """Whether this `class` attribute hides its element."""
    classes = classes.lower()
    hides = _HIDING_WORDS.search(classes) or not _HIDING_CLASSES.isdisjoint(classes.split())
    return bool(hides) and not _SHOWING_CLASS.search(classes)


def hidden_classes(root: Element, sheets: Sequence[Element]) -> set[str]:
    """The classes that these `<style>` elements plainly hide, such as the random ones that guard against copying."""
    found: set[str] = set()
    # Style sheets are long, so they are read only where a paragraph has something that they could hide.
    if not sheets or root.select_one("p > span[class]") is None:
        return found
    for sheet in sheets:
        css = sheet.text
        if len(css) > _MAX_SHEET_CHARS or "@media" in css or sheet.attr("media") == "print":
            continue
        for name, declarations in _HIDING_RULE.findall(css):
            if _HIDING_STYLE.search(declarations.lower()):
                found.add(name)
    return found

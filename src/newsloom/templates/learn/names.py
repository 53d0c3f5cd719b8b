"""The names by which a selector can find an element, less those that will not last."""

from __future__ import annotations

import re
from functools import lru_cache

from turbohtml import Element
from turbohtml.query import escape_identifier

# Ids of articles, and the hashes that build tools make and remake, as in css-1x9f3k, sc-bdVaJa or _3xKq9.
_GENERATED = re.compile(
    r"\d{3}|^(?:css|sc|jsx|svelte|astro|emotion|ng|_ngcontent)-|^_+[a-zA-Z\d]{4,8}$|^\d"
    r"|(?:^|[-_])(?=[a-zA-Z\d]{5})(?:[a-zA-Z]*\d+[a-zA-Z]+\d|[a-z]*\d[a-z]*[A-Z]|[a-z]+(?:[A-Z]+[a-z]?){2}[a-zA-Z]?$)"
)
# Classes that describe this article or this moment, and not the layout.
_TRANSIENT = re.compile(
    r"(?:category|tag|format|status|has|is|no|js)-|(?:active|current|selected|first|last|odd|even)$"
)
# CSS modules add a hash to a name that stays, as in Story_body__3xKq9.
_MODULE = re.compile(r"([A-Za-z][A-Za-z-]+(?:_{1,2}[A-Za-z][A-Za-z-]+)?_{2,3})(?=.*[\dA-Z])[\w-]{5,8}", re.ASCII)
# Utility frameworks give an element dozens of classes, and each name is a selector to try.
_MAX_NAMES = 6
# A longer name is made from a headline or a URL.
_MAX_NAME_CHARS = 50


def names_of(element: Element) -> tuple[str, ...]:
    """The element's id, classes and item property, each as a piece of a selector."""
    return _names(element.attr("id"), element.attr("class"), element.attr("itemprop"))


def tag_of(element: Element) -> str:
    """The element's tag as a selector."""
    return _escaped(element.tag)


@lru_cache(maxsize=1024)
def _names(element_id: str | None, classes: str | None, item_property: str | None) -> tuple[str, ...]:
    names = []
    if element_id and _is_lasting(element_id):
        names.append(f"#{_escaped(element_id)}")
    for name in (classes or "").split():
        module = _MODULE.fullmatch(name)
        if module:
            names.append(f'[class*="{module[1]}"]')
        elif _is_lasting(name):
            names.append(f".{_escaped(name)}")
    if item_property and item_property.isalpha():
        names.append(f'[itemprop="{item_property}"]')
    return tuple(dict.fromkeys(names))[:_MAX_NAMES]


def _is_lasting(name: str) -> bool:
    return len(name) < _MAX_NAME_CHARS and not _GENERATED.search(name) and not _TRANSIENT.match(name)


@lru_cache(maxsize=1024)
def _escaped(name: str) -> str:
    return escape_identifier(name)

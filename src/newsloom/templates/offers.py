"""Offers selectors for an element that a user points at, ranked by how they do on the site's other articles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from turbohtml import Element

from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS
from newsloom.page import Page
from newsloom.page.arrays import ints
from newsloom.templates.learn.names import names_of, tag_of
from newsloom.templates.learn.selectors import NamedElement, selectors_for
from newsloom.templates.matching import field_nodes

MAX_OFFERS = 5
_MAX_SHOWN_CHARS = 200
# The words of a slug. Shorter ones, such as "news" and "post", name parts of a layout too.
_SLUG = re.compile(r"[a-z]+(?:[-_][a-z]+){2,}|[a-z]*\d[a-z\d]*")


@dataclass(frozen=True, slots=True)
class Offer:
    selector: str
    value: str
    """What it gives in the user's page."""
    found_on: int
    """The number of other articles in which it gives something."""
    tried_on: int


class _Reader:
    """Reads what selectors give in one page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._values = ValueReader.for_body(page, ints([]), None)

    def value(self, part: str, selector: str) -> str:
        source = self.page.source
        if part not in FIELDS:
            boxes = source.root.select(selector)
            words = [word for box in boxes for word in box.text.split()]
            if not words:
                return " ".join(map(tag_of, boxes))
            return " ".join(words)[:_MAX_SHOWN_CHARS]
        nodes = field_nodes(self._values, part, [selector])
        return ", ".join(_shown(self._values.value(part, node)) for node in nodes)[:_MAX_SHOWN_CHARS]


def offer_selectors(part: str, element: Element, page: Page, others: Sequence[Page]) -> list[Offer]:
    """Selectors that give the element as a field, "body" or "leave_out"; the best first. None holds an article's id."""
    own = _Reader(page)
    readers = list(map(_Reader, others))
    chain = _chain(element, page, others)
    ranked = []
    for selector in dict.fromkeys(selectors_for(chain) if chain else ()):
        matches = page.source.root.select(selector)
        value = own.value(part, selector)
        if not value or not _stands_for(element, matches, part):
            continue
        found_on = sum(bool(reader.value(part, selector)) for reader in readers)
        # One that finds more than the element may take the wrong one in another page.
        is_loose = len(matches) > 1 and not element.matches(":is([class],[id])")
        # Any page has a second paragraph, so a position says little of a box to leave out.
        is_by_position = part == "leave_out" and ":nth-" in selector
        ranked.append(((is_loose, is_by_position, -found_on), Offer(selector, value, found_on, len(others))))
    ranked.sort(key=lambda pair: pair[0])
    return [offer for _, offer in ranked[:MAX_OFFERS]]


def _stands_for(element: Element, matches: list[Element], part: str) -> bool:
    """Whether all else that a selector matches is of the element's kind, as a co-author or a second advert is."""
    if part in ("title", "published", "source"):
        return matches[:1] == [element]
    if len(matches) > 1 and not names_of(element):
        return False
    return element in matches and (part == "leave_out" or all(each.parent == element.parent for each in matches))


def _chain(element: Element, page: Page, others: Sequence[Page]) -> list[NamedElement]:
    chain = []
    for each in [element, *element.ancestors]:
        if not isinstance(each, Element) or each == page.source.root:
            break
        # The classes of `body` describe the article.
        names = [] if each.tag == "body" else _shared_names(each, page, others)
        chain.append(NamedElement(each, names, tag_of(each) + "".join(names[:1])))
    return chain


def _shared_names(element: Element, page: Page, others: Sequence[Page]) -> list[str]:
    """The commonest first. A name that few other articles have stays only if it cannot be this one's id or slug."""
    pages = {
        name: sum(other.source.root.select_one(tag_of(element) + name) is not None for other in others)
        for name in names_of(element)
    }
    slugs = _SLUG.findall((page.source.url or "").lower())
    names = []
    for name, count in pages.items():
        may_be_own = any(map(str.isdigit, name)) or any(slug in name.lower() for slug in slugs)
        if not may_be_own or count > len(others) / 2:
            names.append(name)
    return sorted(names, key=lambda name: -pages[name])


def _shown(value: object) -> str:
    if isinstance(value, Stamp):
        return value.isoformat()
    return ", ".join(value) if isinstance(value, list) else str(value)

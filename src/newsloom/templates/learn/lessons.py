"""A page as a lesson: what the network made of it, and the names by which a selector could find its elements."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np
from turbohtml import Element
from turbohtml.query import escape_identifier

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.clusters import may_be_body
from newsloom.extraction.by_network import draft_by_network
from newsloom.extraction.fields.values import ValueReader
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import Floats, Mask, where

_GENERATED = re.compile(
    r"\d{3}|^(?:css|sc|jsx|svelte|astro|emotion|ng|_ngcontent)-|^_+[a-zA-Z\d]{4,8}$|^\d"
    r"|(?:^|[-_])(?=[a-zA-Z\d]{5})(?:[a-zA-Z]*\d+[a-zA-Z]+\d|[a-z]*\d[a-z]*[A-Z]|[a-z]+(?:[A-Z]+[a-z]?){2}[a-zA-Z]?$)"
)
"""Ids of stories, and the hashes that build tools make and remake, as in css-1x9f3k, sc-bdVaJa or _3xKq9."""
_PASSING = re.compile(r"(?:category|tag|format|status|has|is|no|js)-|(?:active|current|selected|first|last|odd|even)$")
"""Classes that describe this story or this moment, and not the layout."""
_MODULE = re.compile(r"([A-Za-z][A-Za-z-]+(?:_{1,2}[A-Za-z][A-Za-z-]+)?_{2,3})(?=.*[\dA-Z])[\w-]{5,8}", re.ASCII)
"""CSS modules add a hash to a name that stays, as in Story_body__3xKq9."""
_MAX_NAMES = 6
_ARTICLE = 0.15
"""Low, since the pages that the network is unsure of are those that need a template most."""


@dataclass(frozen=True, eq=False)
class Lesson:
    draft: Draft
    is_article: bool

    @classmethod
    def taught(cls, page: Page, models: Models, fetched_at: datetime | None) -> Lesson:
        reading = draft_by_network(page, models, fetched_at)
        return cls(reading.draft, reading.article_probability >= _ARTICLE)

    @property
    def page(self) -> Page:
        return self.draft.page

    @property
    def values(self) -> ValueReader:
        return self.draft.values

    @property
    def root(self) -> Element:
        return self.page.source.root

    @cached_property
    def kept(self) -> Mask:
        """The lines that the network took for the body."""
        return np.isin(np.arange(len(self.length)), self.draft.body.lines)

    @cached_property
    def length(self) -> Floats:
        """Each line's, or 0 if it cannot be body."""
        return (self.page.features.length[self.page.graph.line_nodes] + 1) * may_be_body(self.page)

    @cached_property
    def texts(self) -> dict[int, str]:
        graph = self.page.graph
        return {line: graph.text(graph.line_nodes.item(line)) for line in where(self.length > 0).tolist()}

    @cached_property
    def under_image(self) -> Mask:
        """The lines whose first words come straight after a picture."""
        outline = self.page.graph.outline
        texts = where(outline.has_text)
        lines, first = np.unique(outline.atom_line[texts], return_index=True)
        under = np.zeros(len(self.length), bool)
        under[lines] = np.isin(texts[first] - 1, outline.elements.start[self.page.graph.pictures])
        return under

    @cached_property
    def with_text(self) -> list[Element]:
        """The elements that give the page its structure, in document order."""
        elements = self.page.graph.outline.elements
        places = where(elements.end > elements.start)
        return [elements.objects[place] for place in places[places < elements.index[self.page.source.facts]].tolist()]

    def lines_of(self, element: Element) -> slice:
        """The lines that begin in the element."""
        outline = self.page.graph.outline
        place, starts = outline.elements.index[element], outline.line_bounds
        return slice(*starts.searchsorted([outline.elements.start[place], outline.elements.end[place]]).tolist())


def names_of(element: Element) -> list[str]:
    """The element's id, item property and classes as pieces of selectors, less those that will not last."""
    return list(_names(*(element.attr(name) or "" for name in ("id", "class", "itemprop"))))


@lru_cache(maxsize=1024)
def _names(id_: str, classes: str, prop: str) -> tuple[str, ...]:
    named = [("#", id_), *((".", name) for name in classes.split())]
    names = []
    for mark, name in named:
        if mark == "." and (module := _MODULE.fullmatch(name)):
            names.append(f'[class*="{module[1]}"]')
        elif name and len(name) < 50 and not _GENERATED.search(name) and not _PASSING.match(name):
            names.append(mark + escape_identifier(name))
    if prop.isalpha():
        names.append(f'[itemprop="{prop}"]')
    return tuple(dict.fromkeys(names))[:_MAX_NAMES]


def tag_of(element: Element) -> str:
    return escape_identifier(element.tag)

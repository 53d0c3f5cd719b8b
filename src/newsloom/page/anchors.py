"""A page's links."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from newsloom.page.arrays import Ints, Mask, ints, where
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.tags import NUMBER
from newsloom.urls import resolve, site_of


@dataclass(frozen=True)
class Anchors:
    urls: list[str]
    """The distinct URLs that the page links to."""
    on_site: Mask
    nodes: Ints
    """The node of each link."""
    targets: Ints
    """Each link's place in `urls`."""


def read_anchors(graph: Graph, source: Source) -> Anchors:
    """The links that lead to a web page, in document order."""
    elements = graph.outline.elements
    resolved: dict[str, str | None] = {}
    places: dict[str, int] = {}
    links = []
    targets = []
    for link in where(elements.tag == NUMBER["a"]).tolist():
        href = elements.objects[link].attr("href")
        if href is None:
            continue
        if href not in resolved:
            resolved[href] = resolve(href, source.base)
        if url := resolved[href]:
            links.append(link)
            targets.append(places.setdefault(url, len(places)))
    urls = list(places)
    return Anchors(urls, _on_site(urls, source.url), graph.element_node[ints(links)], ints(targets))


def _on_site(urls: list[str], page_url: str | None) -> Mask:
    if page_url is None:
        return np.zeros(len(urls), bool)
    site = site_of(page_url)
    return np.array([site in url and site_of(url) == site for url in urls], bool)

"""A page's links."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from newsloom.page.arrays import Ints, Mask, ints, where
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.tags import NUMBER
from newsloom.urls import host_of, resolve, site_of


class Anchors(NamedTuple):
    urls: list[str]
    """The distinct URLs that the page links to."""
    hosts: list[str]
    """The host of each of `urls`."""
    on_site: Mask
    nodes: Ints
    """The node of each link."""
    targets: Ints
    """Each link's place in `urls`."""


def read_anchors(graph: Graph, source: Source) -> Anchors:
    """The links that lead to a web page, in document order."""
    elements = graph.outline.elements
    places: dict[str, int] = {}
    place_of_href: dict[str, int | None] = {}
    links = []
    targets = []
    for link in where(elements.tag == NUMBER["a"]).tolist():
        href = elements.objects[link].attr("href")
        if href is None:
            continue
        if href not in place_of_href:
            url = resolve(href, source.base)
            place_of_href[href] = places.setdefault(url, len(places)) if url else None
        place = place_of_href[href]
        if place is not None:
            links.append(link)
            targets.append(place)
    urls = list(places)
    hosts = list(map(host_of, urls))
    return Anchors(urls, hosts, _on_site(hosts, source.url), graph.element_node[ints(links)], ints(targets))


def _on_site(hosts: list[str], page_url: str | None) -> Mask:
    if page_url is None:
        return np.zeros(len(hosts), bool)
    site = site_of(page_url)
    own_hosts = {host for host in set(hosts) if site in host and site_of(f"//{host}") == site}
    return np.fromiter(map(own_hosts.__contains__, hosts), bool)

"""A page's links, and the features of their addresses that the links network reads."""

from __future__ import annotations

import re
from dataclasses import dataclass
from posixpath import commonpath

import numpy as np

from newsloom.addresses import host_of, page_step, resolve, shape_of, site_of
from newsloom.page.arrays import Floats, Ints, Mask, distinct, ints
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.tags import NUMBER
from newsloom.page.tokens import bucket
from newsloom.page.words import Char, split_words

ADDRESS_SLOTS = 10
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d[-/_]?[01]\d([-/_]?[0-3]\d)?")
_NUMBER = re.compile(r"\d+")
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$")


@dataclass(frozen=True)
class Anchors:
    urls: list[str]
    """The distinct addresses that the page links to."""
    on_site: Mask
    nodes: Ints
    """The node of each link."""
    targets: Ints
    """Each link's place in `urls`."""


@dataclass(frozen=True)
class AddressFeatures:
    """A row for each node; the rows of nodes that are no link are zero."""

    numbers: Floats
    tokens: Ints
    same_target: Ints
    same_shape: Ints


def read_anchors(graph: Graph, source: Source) -> Anchors:
    elements = graph.outline.elements
    links = np.flatnonzero(elements.tag == NUMBER["a"])
    hrefs, href_of = distinct([elements.objects[link].attr("href") for link in links.tolist()])
    resolved = [None if href is None else resolve(href, source.base) for href in hrefs]
    urls, url_of = distinct([None, *resolved])
    targets = url_of[1:][href_of] - 1
    site = site_of(source.url) if source.url else None
    found = [url for url in urls if url]
    on_site = np.array([site is not None and site in url and site_of(url) == site for url in found], bool)
    return Anchors(found, on_site, graph.element_node[links[targets >= 0]], targets[targets >= 0])


def describe_addresses(anchors: Anchors, graph: Graph, url: str) -> AddressFeatures:
    urls, host = anchors.urls, host_of(url)
    own_path = "/" + url.split("/", 3)[-1]
    top = own_path.strip("/").partition("/")[0]
    paths = ["/" + each.split("/", 3)[3] for each in urls]
    folders = [_INDEX_FILE.sub("", path.partition("?")[0]).rstrip("/") for path in paths]
    hosts = list(map(host_of, urls))
    shapes, shape_of_url = distinct([shape_of(url), *map(shape_of, urls)])
    shape = shape_of_url[1:]
    whole, names = split_words(paths), split_words([folder.rpartition("/")[2] for folder in folders])
    parents = {
        f"{on}{folder[: cut.start()]}"
        for on, folder in zip(hosts, folders, strict=False)
        for cut in re.finditer("/", folder)
    }
    rows = [
        (
            on == host,
            on.removeprefix("www.") == site_of(each),
            each == url,
            not folder,
            "?" in path,
            path.endswith("/"),
            f"{on}{folder}" in parents,
            bool(dated := _DATED.search(path)),
            bool(dated and dated[1]),
            (step := page_step(url, each)) == 1,
            step is not None and step > 1,
            step is not None and step < 0,
            (len(commonpath([path, own_path])) if top and top in path else 1) / len(own_path) * (on == host),
            min(folder.count("/"), 6) / 3,
            min(path.count("="), 4) / 2,
            min(max(map(len, _NUMBER.findall(path)), default=0), 12) / 6,
        )
        for each, on, path, folder in zip(urls, hosts, paths, folders, strict=True)
    ]
    counts = np.vstack(
        [
            whole.lengths,
            whole.counts,
            whole.count_chars()[[Char.DIGIT, Char.DASH, Char.STOP, Char.UPPER]],
            names.lengths,
            names.counts,
            names.count_chars()[[Char.DIGIT, Char.DASH, Char.STOP, Char.LOWER]],
            np.bincount(shape, minlength=len(shapes))[shape],
            np.bincount(anchors.targets, minlength=len(urls)),
            np.full(len(urls), own_path.count("/") + len(own_path) // 10),
        ]
    )
    numbers = np.column_stack(
        [np.reshape(rows, (len(urls), 16)), np.log1p(counts.T) * 0.4, anchors.on_site, shape == 0, np.ones(len(urls))]
    )
    first, filled = whole.first(5)
    ends = whole.offsets[1:, None] - ints([3, 2, 1])
    subdomain, named = split_words(hosts).first(1)
    outline = split_words([each.partition("/")[2].replace("/", "s").replace("*", "x") for each in shapes]).first(1)[0]
    tokens = np.hstack(
        [
            bucket(first + 11) * filled,
            bucket(whole.at(ends) + 12) * (ends >= whole.offsets[:-1, None]),
            bucket(subdomain + 13) * named,
            bucket(outline[shape] + 14),
        ]
    )
    target = np.zeros(len(graph), np.intp)
    target[anchors.nodes] = anchors.targets + 1
    return AddressFeatures(
        np.pad(numbers.astype(np.float32), ((1, 0), (0, 0)))[target],
        np.pad(tokens, ((1, 0), (0, 0)))[target],
        target,
        np.pad(shape + 1, (1, 0))[target],
    )

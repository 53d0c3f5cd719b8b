"""A page's links, and the features of their addresses that the links network reads."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import repeat
from operator import add, contains, not_
from posixpath import commonpath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.page.arrays import Floats, Ints, Mask, distinct, ints, prefix_sums
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.tags import NUMBER
from newsloom.page.tokens import bucket
from newsloom.page.words import Char, Words, split_words
from newsloom.urls import host_of, page_step, resolve, site_of, url_pattern

_DATED = re.compile(r"(?:19|20)(?<!\d\d\d)\d\d[-/_]?[01]\d([-/_]?[0-3]\d)?")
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
class UrlFeatures:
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


def describe_urls(anchors: Anchors, graph: Graph, url: str) -> UrlFeatures:
    urls, hosts = anchors.urls, list(map(host_of, anchors.urls))
    own_path, paths = "/" + url.split("/", 3)[-1], ["/" + each.split("/", 3)[3] for each in urls]
    folders = [_INDEX_FILE.sub("", path.partition("?")[0]).rstrip("/") for path in paths]
    shapes, pattern_of_url = distinct([url_pattern(url), *map(url_pattern, urls)])
    shape = pattern_of_url[1:]
    whole, names = split_words(paths), split_words([folder.rpartition("/")[2] for folder in folders])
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
    numbers = np.vstack(
        [
            _relations(url, own_path, urls, hosts, paths, folders),
            np.minimum(_longest_numbers(whole), 12) / 6,
            np.log1p(counts) * 0.4,
            anchors.on_site,
            shape == 0,
            np.ones(len(urls)),
        ],
        dtype=np.float32,
    ).T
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
    return UrlFeatures(
        _after_zeros(numbers)[target],
        _after_zeros(tokens)[target],
        target,
        _after_zeros(shape + 1)[target],
    )


def _relations(
    url: str, own_path: str, urls: list[str], hosts: list[str], paths: list[str], folders: list[str]
) -> Floats:
    """How each address stands to the page's own and to the others. A column for each."""
    host, top = host_of(url), own_path.strip("/").partition("/")[0]
    bare = {on: on.removeprefix("www.") == site_of(f"//{on}") for on in set(hosts)}
    places = list(map(add, hosts, folders))
    above, parents = set(places), set[str]()
    while above := {place.rpartition("/")[0] for place in above if "/" in place} - parents:
        parents |= above
    dated, steps = list(map(_DATED.search, paths)), ints(page_step(url, each) or 0 for each in urls)
    on_host = ints(map(host.__eq__, hosts))
    shared = ints(len(commonpath([path, own_path])) if top and top in path else 1 for path in paths)
    return np.array(
        [
            on_host,
            ints(map(bare.get, hosts)),
            ints(map(url.__eq__, urls)),
            ints(map(not_, folders)),
            ints(map(contains, paths, repeat("?"))),
            ints(map(str.endswith, paths, repeat("/"))),
            ints(map(parents.__contains__, places)),
            ints(map(bool, dated)),
            ints(bool(found and found[1]) for found in dated),
            steps == 1,
            steps > 1,
            steps < 0,
            shared / len(own_path) * on_host,
            np.minimum(ints(map(str.count, folders, repeat("/"))), 6) / 3,
            np.minimum(ints(map(str.count, paths, repeat("="))), 4) / 2,
        ]
    )


def _longest_numbers(words: Words) -> Ints:
    """The most digits that stand together in each string."""
    digits = prefix_sums(words.kinds == Char.DIGIT.value)[np.append(words.starts, len(words.kinds))]
    longest = np.zeros(len(words.lengths), np.intp)
    np.maximum.at(longest, words.owners, digits[1:] - digits[:-1])
    return longest


def _after_zeros(rows: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([np.zeros((1, *rows.shape[1:]), rows.dtype), rows])

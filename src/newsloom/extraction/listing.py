"""Recognises a page that lists several articles with their texts or teasers, as a blog's front page does.

The content network takes such a page for an article, since each entry is built like one.
"""

from __future__ import annotations

from collections import Counter

import numpy as np

from newsloom.page import Page
from newsloom.page.arrays import Ints, prefix_sums, where
from newsloom.page.tags import TagRole
from newsloom.urls import resolve, site_of, url_key

# An article may well have two linked headings of one kind, such as "previous" and "next".
_MIN_ENTRIES = 3
# An article with teasers set into its text is still read with a higher confidence than this.
_MAX_TEASER_LIST_CONFIDENCE = 0.65
# A date, a byline and some tags may stand between an entry's headline and its text.
_TEASER_HEADLINE_REACH_LINES = 3
_HEADING_REACH_LINES = 8
# A shorter link is the name of a section or a tag.
_MIN_HEADLINE_WORDS = 4
_MAX_SECTION_NAME_WORDS = 3
# A headline may have an unlinked number or mark beside it.
_MIN_LINKED_SHARE = 0.9
# About one sentence. Headlines with less between them are a box of related links.
_MIN_ENTRY_WORDS = 12


def lists_articles(page: Page, body_lines: Ints, body_confidence: float) -> bool:
    """Whether the lines that were taken for the body belong to a list of articles."""
    if not len(body_lines):
        return False
    if body_confidence < _MAX_TEASER_LIST_CONFIDENCE and _has_linked_headlines(page, body_lines):
        return True
    heading = _heading_above(page, int(body_lines[0]))
    return heading is not None and _links_to_another_page(page, heading) and _has_peers_with_text(page, heading)


def _has_linked_headlines(page: Page, body_lines: Ints) -> bool:
    """Whether headlines that are links, all marked up alike, stand among the text."""
    features = page.features
    first_line = max(0, body_lines[0] - _TEASER_HEADLINE_REACH_LINES)
    nodes = page.graph.line_nodes[first_line : body_lines[-1] + 1]
    words = features.length[nodes]
    headlines = nodes[(features.linked[nodes] >= _MIN_LINKED_SHARE * words) & (words >= _MIN_HEADLINE_WORDS)]
    if len(headlines) < _MIN_ENTRIES:
        return False
    return max(Counter(features.peers[headlines].tolist()).values()) >= _MIN_ENTRIES


def _heading_above(page: Page, line: int) -> int | None:
    graph = page.graph
    nodes: list[int] = graph.line_nodes[max(0, line - _HEADING_REACH_LINES) : line + 1].tolist()
    for node in reversed(nodes):
        if graph.roles.item(node) & TagRole.HEADING.value:
            return node
    return None


def _links_to_another_page(page: Page, heading: int) -> bool:
    """Whether the heading is a link within the site. An article's own headline links to itself, if at all."""
    graph, source = page.graph, page.source
    if source.url is None or not graph.roles.item(heading) & TagRole.LINK.value:
        return False
    last_atom = graph.end[heading] - 1
    link = graph.outline.elements.objects[graph.outline.atom_element[last_atom]].closest("a")
    if link is None:
        return False
    target = resolve(link.attr("href") or "", source.base)
    if target is None or site_of(target) != site_of(source.url):
        return False
    own_keys = {url_key(url) for url in (source.url, source.metadata.canonical_url) if url}
    return url_key(target) not in own_keys


def _has_peers_with_text(page: Page, heading: int) -> bool:
    """Whether several headings are marked up like this one, each with prose of its own below it."""
    features, line_nodes = page.features, page.graph.line_nodes
    peer_lines = where(features.peers[line_nodes] == features.peers[heading])
    if len(peer_lines) < _MIN_ENTRIES:
        return False
    if features.length[line_nodes[peer_lines]].mean() <= _MAX_SECTION_NAME_WORDS:
        return False
    prose_before = prefix_sums((features.length - features.linked)[line_nodes])
    return bool(np.median(np.diff(prose_before[peer_lines])) >= _MIN_ENTRY_WORDS)

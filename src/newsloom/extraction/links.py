"""Sorts a page's links with the links network."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from newsloom.models import Models
from newsloom.models.links import Target, read_links
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, prefix_sums, where
from newsloom.page.document import Source
from newsloom.page.tags import TagRole
from newsloom.records import Links
from newsloom.text.languages import any_of, every_language
from newsloom.urls import has_page_number, is_later_page, origin_of, page_step, resolve, url_key

# Chosen by cross-validation over sites.
ARTICLE, SECTION, NEXT_PAGE = 0.5, 0.3, 0.3
MIN_ARTICLE_PROBABILITY = ARTICLE
_PAGER, _SURE = 0.005, 0.7
"""A link to the page's own address with the next number needs little from the network, and its rivals need much."""
_COMMENT_WORDS = 15
_PAGER_CHARS = 25
_NAME = re.compile(r"[A-Za-z0-9]+")


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    story: float
    section: float
    next_page: float


def score_links(page: Page, url: str, models: Models) -> list[Link]:
    """The page's links within its site, less itself and its home page, in order, with the network's chances."""
    anchors = page.anchors
    if not anchors.urls:
        return []
    reading = read_links(models.links_for(page), page, url)
    probabilities = np.column_stack([reading.targets[:, [Target.ARTICLE, Target.SECTION]], reading.next_page]).tolist()
    own = {each.partition("://")[2].rstrip("/") for each in (url, origin_of(url))}
    return [
        Link(target, *each)
        for target, on_site, each in zip(anchors.urls, anchors.on_site.tolist(), probabilities, strict=True)
        if on_site and target.partition("://")[2].rstrip("/") not in own
    ]


def next_page_of(url: str, links: list[Link]) -> str | None:
    """A list's next page. Blogs call the way back "next" and the way on "previous", so page numbers have a say."""
    paging = [(link, page_step(url, link.url)) for link in links if link.next_page >= _PAGER]
    onward = [link for link, step in paging if step == 1]
    others = [link for link, step in paging if (step or 0) >= 0 and link.next_page >= (_SURE if onward else NEXT_PAGE)]
    best = max(others or onward, key=lambda link: link.next_page, default=None)
    return best.url if best else None


def group_links(url: str, links: list[Link]) -> Links:
    next_page = next_page_of(url, links)
    return Links(
        tuple(link.url for link in links if link.story >= ARTICLE and link.url != next_page),
        tuple(link.url for link in links if link.section >= SECTION and link.story < ARTICLE and link.url != next_page),
        next_page,
    )


def may_have_pages(source: Source) -> bool:
    """A quick look, without the graph: whether a short link leads to the page's address with another number."""
    if (url := source.url) is None:
        return False
    name = _NAME.search(url.partition("?")[0].rstrip("/").rpartition("/")[2])
    links = source.root.select(f'a[href*="{name[0] if name else "?"}"],a[href^="?"],a[href^="2"],a[rel="next"]')
    targets = {resolve(link.attr("href") or "", source.base) for link in links if len(link.text.strip()) < _PAGER_CHARS}
    return has_page_number(url) or any(page_step(url, each) for each in {*targets, source.metadata.next_page} if each)


def find_next_page(page: Page, models: Models, *, body_lines: Ints | None) -> str | None:
    """`body_lines` is None for a page that is no story. The network runs only where something looks like a pager."""
    url = page.source.url
    pager = _pager(page) if url else {}
    if url is None or not pager:
        return None
    if body_lines is None or not len(body_lines):
        return next_page_of(url, score_links(page, url, models))
    # A story goes on at its own address with a page number, and its pager comes before any comments.
    prose = prefix_sums((page.features.length - page.features.linked)[page.graph.line_nodes])
    steps = {target: page_step(url, target) for target in pager}
    has_earlier = any(step is not None and step < 0 for step in steps.values())
    ahead = {
        url_key(target)
        for target, line in pager.items()
        if steps[target] == 1
        and (has_earlier or is_later_page(target, url))
        and (line is None or not _has_comments_between(page, int(body_lines[-1]), line, prose))
    }
    if not ahead:
        return None
    likely = (link for link in score_links(page, url, models) if link.next_page >= _PAGER)
    return next((link.url for link in likely if url_key(link.url) in ahead), None)


def _has_comments_between(page: Page, last_body_line: int, pager_line: int, prose: Floats) -> bool:
    if prose[pager_line] - prose[last_body_line + 1] < _COMMENT_WORDS:
        return False
    between = page.graph.line_nodes[last_body_line + 1 : pager_line + 1]
    short = between[page.features.length[between] < 10].tolist()
    return any(re.search(any_of(every_language().comments), page.graph.text(node), re.IGNORECASE) for node in short)


def find_first_page(page: Page) -> str | None:
    """Where the page is a later one of a story: the address of the first, if its pager links there."""
    url = page.source.url
    if url is None or not has_page_number(url):
        return None
    return next((target for target in _pager(page) if is_later_page(url, target)), None)


def _pager(page: Page) -> dict[str, int | None]:
    """The links that read as a number, an arrow or "next", each with its first line; and the head's next page."""
    graph, features, outline = page.graph, page.features, page.graph.outline
    short = (features.length <= 1) & ((features.digits > 0) | (features.boilerplate > 0))
    nodes = where(graph.has(TagRole.LINK) & (short | (features.cues["next_page"] > 0)) & (features.length < 6))
    lines: dict[str | None, int] = {}
    for atom in graph.start[nodes].tolist():
        if link := outline.elements.objects[outline.atom_element.item(atom)].closest("a"):
            lines.setdefault(link.attr("href"), outline.atom_line.item(atom))
    found: dict[str, int | None] = dict.fromkeys(filter(None, [page.source.metadata.next_page]))
    return found | {url: line for href, line in lines.items() if href and (url := resolve(href, page.source.base))}

"""Sorts a page's links into articles, sections and the next page, with the links network."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import where
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.records import Links
from newsloom.urls import has_page_number, is_later_page, origin_of, page_step, resolve, site_of
from newsloom.urls.files import is_file_url
from newsloom.urls.lists import PageUrls

# Chosen by cross-validation over sites.
MIN_ARTICLE_PROBABILITY = 0.5
MIN_SECTION_PROBABILITY = 0.3
MIN_NEXT_PAGE_PROBABILITY = 0.3
# A link to the page's own URL with the next number needs little from the network, and its rivals need much.
MIN_NUMBERED_PAGE_PROBABILITY = 0.005
_MIN_RIVAL_PAGE_PROBABILITY = 0.7
# A list that declares its next page in its head is seldom wrong. The network can still be surer of another link.
_DECLARED_PAGE_PROBABILITY = 0.8
# A pager says "Go to the next page" at most.
_MAX_PAGER_WORDS = 6


@dataclass(frozen=True, slots=True)
class Link:
    """A URL with the probabilities that it leads to an article, to a section and to the next page."""

    url: str
    article: float
    section: float
    next_page: float


def score_links(page: Page, url: str, models: Models) -> list[Link]:
    """The page's links within its site, in order, less those to itself, to its home page and to files."""
    from newsloom.models.links import Target, read_links  # most articles need no links, and start sooner without

    anchors = page.anchors
    if not anchors.urls:
        return []
    output = read_links(models.links_for(page), page, url)
    rows = np.column_stack([output.targets[:, [Target.ARTICLE, Target.SECTION]], output.next_page]).tolist()
    own_urls = {_without_scheme(url), _without_scheme(origin_of(url))}
    links = [
        Link(target, *probabilities)
        for target, is_on_site, probabilities in zip(anchors.urls, anchors.on_site.tolist(), rows, strict=True)
        if is_on_site and _without_scheme(target) not in own_urls and not is_file_url(target)
    ]
    return _with_declared_next_page(page, url, links)


def _with_declared_next_page(page: Page, url: str, links: list[Link]) -> list[Link]:
    """Counts the head's `rel="next"`, which is all that a list with endless scroll has of a pager.

    On an article it may name the next article, and on a blog the newer entries.
    """
    metadata = page.source.metadata
    target = metadata.next_page
    if target is None or site_of(target) != site_of(url) or metadata.values(Topic.PUBLISHED):
        return links
    if page_step(url, target) != 1 and not is_one_number_on(url, target):
        return links
    shown = next((link for link in links if link.url == target), None)
    if shown is None:
        return [*links, Link(target, 0.0, 0.0, _DECLARED_PAGE_PROBABILITY)]
    if shown.article >= MIN_ARTICLE_PROBABILITY:
        return links
    declared = replace(shown, next_page=max(shown.next_page, _DECLARED_PAGE_PROBABILITY))
    return [declared if link is shown else link for link in links]


def is_one_number_on(url: str, other: str) -> bool:
    """Whether the URLs differ only in one number, which is higher by one in `other`."""
    urls = PageUrls.following(url.rstrip("/"), other.rstrip("/"))
    return urls is not None and urls.step == 1


def group_links(url: str, links: list[Link]) -> Links:
    """Decides what each scored link of the page at `url` is."""
    next_page = next_page_of_list(url, links)
    articles = []
    sections = []
    for link in links:
        if link.url == next_page:
            continue
        if link.article >= MIN_ARTICLE_PROBABILITY:
            articles.append(link.url)
        elif link.section >= MIN_SECTION_PROBABILITY:
            sections.append(link.url)
    return Links(tuple(articles), tuple(sections), next_page)


def next_page_of_list(url: str, links: list[Link]) -> str | None:
    """A list's next page. Blogs call the way back "next" and the way on "previous", so page numbers have a say."""
    steps = {link: page_step(url, link.url) or 0 for link in links if link.next_page >= MIN_NUMBERED_PAGE_PROBABILITY}
    numbered = [link for link, step in steps.items() if step == 1]
    if numbered and not has_page_number(url):
        # Where pages count from 0, index_1.html is the second, and index_2.html would skip it.
        for link in steps:
            is_before_numbered = any(is_one_number_on(link.url, other.url) for other in numbered)
            if is_before_numbered and link.next_page >= MIN_NEXT_PAGE_PROBABILITY:
                return link.url
    min_probability = _MIN_RIVAL_PAGE_PROBABILITY if numbered else MIN_NEXT_PAGE_PROBABILITY
    likely = [link for link, step in steps.items() if step >= 0 and link.next_page >= min_probability]
    best = max(likely or numbered, key=lambda link: link.next_page, default=None)
    return best.url if best else None


def find_first_page(page: Page) -> str | None:
    """Where the page is a later one of an article: the URL of the first, if its pager links there."""
    url = page.source.url
    if url is None or not has_page_number(url):
        return None
    return next((target for target in pager_links(page) if is_later_page(url, target)), None)


def pager_links(page: Page) -> dict[str, int | None]:
    """The URLs of links that read as a number, an arrow or "next", each with its line; and the head's next page."""
    graph, features, outline = page.graph, page.features, page.graph.outline
    short_links = where(graph.has(TagRole.LINK) & (features.length < _MAX_PAGER_WORDS))
    is_number_or_arrow = (features.length <= 1) & (features.digits + features.boilerplate > 0)
    nodes = {*short_links[is_number_or_arrow[short_links]].tolist(), *features.with_cue("next_page", short_links)}
    line_by_href: dict[str, int] = {}
    for atom in map(graph.start.item, sorted(nodes)):
        link = outline.elements.objects[outline.atom_element.item(atom)].closest("a")
        href = link.attr("href") if link else None
        if href:
            line_by_href.setdefault(href, outline.atom_line.item(atom))

    pager: dict[str, int | None] = {}
    if page.source.metadata.next_page:
        pager[page.source.metadata.next_page] = None
    for href, line in line_by_href.items():
        target = resolve(href, page.source.base)
        if target:
            pager[target] = line
    return pager


def _without_scheme(url: str) -> str:
    return url.partition("://")[2].rstrip("/")

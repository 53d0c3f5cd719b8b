"""Finds the next page of an article that is spread over several."""

from __future__ import annotations

import re

from newsloom.extraction.links import (
    MIN_NUMBERED_PAGE_PROBABILITY,
    is_one_number_on,
    next_page_of_list,
    pager_links,
    score_links,
)
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.page.document import Source
from newsloom.text.languages import any_of, every_language
from newsloom.urls import has_page_number, is_later_page, page_step, resolve, url_key

# A pager's link is a number, an arrow or a few words such as "Go to the next page".
_MAX_PAGER_CHARS = 25
# Less prose than a sentence between an article and its pager is no comment.
_MIN_COMMENT_WORDS = 15
# Only a heading or a label announces comments. A longer line may merely mention them.
_MAX_COMMENTS_HEADING_WORDS = 10
_NAME = re.compile(r"[A-Za-z0-9]+")
# The number that ends a path or a query, with what joins it to the rest, as in _1.htm, p1.html or ?page=1.
_CLOSING_NUMBER = re.compile(r"(?:[-_/]|[-_/]?p|[?&]p(?:age)?=)(\d{1,2})(?=(?:\.[a-z]{2,5})?$)")


def may_have_pages(source: Source) -> bool:
    """A quick look, without the graph: whether a short link leads to the page's URL with another number."""
    url = source.url
    if url is None:
        return False
    if has_page_number(url):
        return True
    name = _NAME.search(url.partition("?")[0].rstrip("/").rpartition("/")[2])
    stem = name[0] if name else "?"
    links = source.root.select(f'a[href*="{stem}"],a[href^="?"],a[href^="2"],a[rel="next"]')
    hrefs = {link.attr("href") or "" for link in links if len(link.text.strip()) < _MAX_PAGER_CHARS}
    targets = {source.metadata.next_page, *(resolve(href, source.base) for href in hrefs)}
    others = [target for target in targets if target and target != url]
    return any(page_step(url, other) or _label_counted_from_zero(url, other) for other in others)


def find_next_page(page: Page, models: Models, *, body_lines: Ints | None) -> str | None:
    """The next page; `body_lines` is None for a list. The network runs only where something looks like a pager."""
    url = page.source.url
    if url is None:
        return None
    pager = pager_links(page)
    if not pager:
        return None
    if body_lines is None or not len(body_lines):
        return next_page_of_list(url, score_links(page, url, models))
    keys = _keys_of_next_page(page, url, pager, int(body_lines[-1]))
    if not keys:
        return None
    for link in score_links(page, url, models):
        if link.next_page >= MIN_NUMBERED_PAGE_PROBABILITY and url_key(link.url) in keys:
            return link.url
    return None


def _keys_of_next_page(page: Page, url: str, pager: dict[str, int | None], last_body_line: int) -> set[str]:
    """An article goes on at its own URL with a page number, and its pager comes before any comments."""
    steps = {target: page_step(url, target) or 0 for target in pager}
    has_earlier_page = any(step < 0 for step in steps.values())
    from_zero = [target for target in pager if _is_next_counted_from_zero(page, url, target)]
    keys = set()
    for target, line in pager.items():
        if from_zero:
            is_next = target in from_zero
        else:
            # Without an earlier page, /news/13 after /news/12 is the next article.
            is_next = steps[target] == 1 and (has_earlier_page or is_later_page(target, url))
        if is_next and (line is None or not _has_comments_between(page, last_body_line, line)):
            keys.add(url_key(target))
    return keys


def _is_next_counted_from_zero(page: Page, url: str, target: str) -> bool:
    """Many sites call the second page _1.htm. Only the number that the link shows tells this from a first page."""
    label = _label_counted_from_zero(url, target)
    if label is None:
        return False
    anchors = page.anchors
    if target not in anchors.urls:
        return False
    nodes = anchors.nodes[anchors.targets == anchors.urls.index(target)].tolist()
    return any(page.graph.text(node).strip("[] ") == label for node in nodes)


def _label_counted_from_zero(url: str, target: str) -> str | None:
    """What a pager would show for `target`, if that can be the next page where pages count from 0."""
    found = _CLOSING_NUMBER.search(target)
    if found is None:
        return None
    number = int(found[1])
    follows_first_page = number == 1 and _CLOSING_NUMBER.sub("", target) == url
    follows_numbered_page = is_one_number_on(url, target) and url.startswith(target[: found.start()])
    return str(number + 1) if follows_first_page or follows_numbered_page else None


def _has_comments_between(page: Page, last_body_line: int, pager_line: int) -> bool:
    features, line_nodes = page.features, page.graph.line_nodes
    between = line_nodes[last_body_line + 1 : pager_line]
    if (features.length[between] - features.linked[between]).sum() < _MIN_COMMENT_WORDS:
        return False
    with_pager = line_nodes[last_body_line + 1 : pager_line + 1]
    headings = with_pager[features.length[with_pager] < _MAX_COMMENTS_HEADING_WORDS].tolist()
    comments = re.compile(any_of(every_language().comments), re.IGNORECASE)
    return any(comments.search(page.graph.text(node)) for node in headings)

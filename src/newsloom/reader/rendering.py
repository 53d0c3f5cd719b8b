"""Decides when a page is worth a browser, which takes a hundred times as long as reading it."""

from __future__ import annotations

import re
from collections import Counter
from enum import Enum, auto

from newsloom.extraction.classify import is_likely_article, links_to_articles
from newsloom.extraction.links import group_links
from newsloom.messages import Message
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reader.shells import has_empty_box, has_empty_mount, has_scripts, is_shell, offers_more
from newsloom.records import Kind
from newsloom.urls import is_home, site_of, url_pattern

# A shell's request to enable JavaScript is shorter than this.
_MIN_BODY_CHARS = 300
# A clock or a counter that a script fills in adds less.
_MIN_GAINED_CHARS = 100
# One page may be empty by chance.
_MAX_VAIN_FOR_PATTERN = 2
_MAX_VAIN_FOR_SITE = 5
_SAMPLE_ONE_IN = 25
# A bare number, as in /channel/12, may just as well name a section.
_LATER_PAGE = re.compile(r"[/?&]paged?[/=](?:[2-9]|\d\d)")

_Group = tuple[str, bool]
"""A URL pattern or a site, and whether its lists are meant or its articles."""


class Need(Enum):
    CONTENT = auto()
    """The page seems to be of no use without a browser."""
    MORE = auto()
    """It is a list already, and a browser may find more entries."""


def need_of(fetched: FetchedPage, *, as_list: bool, is_rendered_site: bool) -> Need | None:
    page = fetched.page
    # The server sends the same page for every route.
    if "#" in fetched.url and has_scripts(page):
        return Need.CONTENT
    if as_list and links_to_articles(fetched.links):
        # The links may be those of a sidebar, beside the empty box of the list itself.
        may_have_more = offers_more(page) or (is_rendered_site and has_empty_mount(page))
        return Need.MORE if may_have_more and not has_next_page(fetched) else None
    if is_likely_article(fetched.article) or not has_scripts(page):
        return None
    # Had a list needed a browser, its first page would have shown that. This one lies beyond its end.
    if as_list and _LATER_PAGE.search(fetched.url) and not is_rendered_site:
        return None
    if as_list and not article_urls(fetched):
        # A large menu and footer may pass for a body.
        if is_home(fetched.url) and has_empty_box(page):
            return Need.CONTENT
        if has_empty_mount(page) and (is_rendered_site or fetched.article.kind is not Kind.NEWS):
            return Need.CONTENT
    if len(fetched.article.body) >= _MIN_BODY_CHARS:
        return None
    return Need.CONTENT if is_rendered_site or is_shell(page) else None


def has_paid(plain: FetchedPage, rendered: FetchedPage) -> bool:
    before, after = plain.article, rendered.article
    if after.kind is Kind.NEWS and (before.kind is not Kind.NEWS or before.title != after.title):
        return True
    if len(after.body) >= len(before.body) + _MIN_GAINED_CHARS:
        return True
    return bool(_followed_urls(rendered) - {link.url for link in plain.links})


def article_urls(fetched: FetchedPage) -> tuple[str, ...]:
    return group_links(fetched.url, fetched.links).articles


def has_next_page(fetched: FetchedPage) -> bool:
    return group_links(fetched.url, fetched.links).next_page is not None


def _followed_urls(fetched: FetchedPage) -> set[str]:
    links = group_links(fetched.url, fetched.links)
    return {*links.articles, *links.sections}


class RenderStats:
    """Where rendering has only ever been in vain, for a URL pattern or a whole site, just a sample is rendered."""

    def __init__(self) -> None:
        self.last_failure: Message | None = None
        """Why the browser last failed on a list. Lists that are passed over after that may well have more entries."""
        self._paid: set[_Group] = set()
        self._vain: Counter[_Group] = Counter()
        self._passed_over: Counter[_Group] = Counter()

    def is_worth_trying(self, url: str, *, as_list: bool) -> bool:
        pattern, site = _groups_of(url, as_list)
        if not (self._is_vain(pattern, _MAX_VAIN_FOR_PATTERN) or self._is_vain(site, _MAX_VAIN_FOR_SITE)):
            return True
        self._passed_over[site] += 1
        return self._passed_over[site] % _SAMPLE_ONE_IN == 0

    def learn(self, url: str, *, as_list: bool, has_paid: bool) -> None:
        if has_paid:
            self._paid.update(_groups_of(url, as_list))
        else:
            self._vain.update(_groups_of(url, as_list))

    def _is_vain(self, group: _Group, max_vain: int) -> bool:
        return group not in self._paid and self._vain[group] >= max_vain


def _groups_of(url: str, as_list: bool) -> tuple[_Group, _Group]:
    return (url_pattern(url), as_list), (site_of(url), as_list)

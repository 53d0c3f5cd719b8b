"""What the spelling of a list's URL says: that it is a list, of which family, and where its other pages are."""

from __future__ import annotations

import re
from dataclasses import dataclass

from newsloom.urls.patterns import url_pattern

_END = r"(?:/index\.s?html?|\.s?html?|/)?$"
# A number is the id of an article on some sites, and a long slug is its headline.
_NAME = r"(?!\d{5,})[^/?]+"
_SHORT_NAME = r"(?!\d{4,})[^/?-]+(?:-[^/?-]+){0,2}"
_YEAR = r"/(?:199\d|20[0-3]\d)"
_MONTH = r"/(?:0?[1-9]|1[0-2])"
_TAG_OR_AUTHOR = re.compile(rf"/(?:tags?|authors?)/{_NAME}{_END}|[?&](?:tag|author)=[^&]+$")
_CATEGORY = re.compile(rf"/categor(?:y|ies)/{_SHORT_NAME}{_END}")
_YEAR_OR_MONTH = re.compile(rf"^(?:/archives?|/date)?{_YEAR}(?:{_MONTH})?(?:/index\.html|/)?$")
_DAY = re.compile(rf"^(?:/archives?|/date)?{_YEAR}{_MONTH}/[0-3]?\d(?:/index\.html|/)?$")
_PAGER = re.compile(rf"/page/\d{{1,5}}{_END}")
_NUMBER = re.compile(r"(\d{1,9})")
# Ten pages of twenty entries, where the number is an offset.
_MAX_PAGER_REACH = 200


def is_list_url(url: str) -> bool:
    """Whether the URL is spelled like that of a tag, an author, a category, a month or a list's later page."""
    path = _path_and_query(url)
    if _YEAR_OR_MONTH.match(path):
        return True
    # The test is far quicker than the patterns, and sitemaps hold URLs by the hundred thousand.
    if "tag" in path or "author" in path or "/categor" in path or "/page/" in path:
        return any(pattern.search(path) for pattern in (_TAG_OR_AUTHOR, _CATEGORY, _PAGER))
    return False


def is_secondary_list_url(url: str) -> bool:
    """Whether the list is of a kind that mostly repeats a site's sections: a tag, an author or a date."""
    path = _path_and_query(url)
    return any(pattern.search(path) for pattern in (_TAG_OR_AUTHOR, _YEAR_OR_MONTH, _DAY, _PAGER))


def is_day_url(url: str) -> bool:
    """Whether the path is only a day. That is a list on a blog, and an article in a daily column."""
    return bool(_DAY.search(_path_and_query(url)))


def list_family(url: str) -> str:
    """What lists of one kind share. It is coarser than a URL pattern, since tags are spelled in every way."""
    location, _, query_names = url_pattern(url).partition("?")
    host, _, path = location.partition("/")
    folder, _, rest = path.partition("/")
    if folder.isalpha() and rest:
        return f"{host}/{folder}/?{query_names}"
    return f"{host}/{path}?{query_names}"


@dataclass(frozen=True)
class PageUrls:
    """The URLs of a list's further pages, which differ in one number: a page number or an offset."""

    before: str
    number: int
    step: int
    after: str

    @classmethod
    def following(cls, url: str, next_url: str) -> PageUrls | None:
        """From two pages in a row. None unless they differ in just one number."""
        parts = _NUMBER.split(url)
        next_parts = _NUMBER.split(next_url)
        if len(parts) != len(next_parts):
            return None
        differing = [place for place, part in enumerate(parts) if part != next_parts[place]]
        if len(differing) != 1 or not (parts[differing[0]] + next_parts[differing[0]]).isdecimal():
            return None
        [place] = differing
        number = int(parts[place])
        return cls("".join(parts[:place]), number, int(next_parts[place]) - number, "".join(parts[place + 1 :]))

    def at(self, pages_ahead: int) -> str | None:
        """None past the end of a list whose numbers count down."""
        number = self.number + pages_ahead * self.step
        return f"{self.before}{number}{self.after}" if number >= 0 else None


def is_near_page(url: str, page_url: str) -> bool:
    """Whether the URL differs from that of a list's page only in one number, and by no more than a pager shows."""
    urls = PageUrls.following(page_url, url)
    return urls is not None and abs(urls.step) <= _MAX_PAGER_REACH


def _path_and_query(url: str) -> str:
    return "/" + url.partition("://")[2].partition("/")[2]

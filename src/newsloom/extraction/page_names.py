"""Reads what a page is called in its title, its URL and its own menus: an imprint or a live blog, say."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from newsloom.page.document import Source
from newsloom.records import Kind
from newsloom.text.languages import every_language
from newsloom.urls import resolve, url_key

# A page's name stands before the site's, as in "Imprint | The Courier". A colon would begin a headline's main part.
_TITLE_SEPARATOR = re.compile(r"\s[-–—»·]\s|[|_｜]")
_PATH = re.compile(r"[^/]*//[^/?#]*([^?#]*)")
_FILE_ENDING = re.compile(r"(/(index|default))?\.\w{2,5}$")
_NOT_LETTERS = re.compile(r"[\W_]+")
_DATE_FOLDER = re.compile(r"/(?:19|20)\d\d[-/]")
_LIVE_FOLDER = re.compile(r"/(live|live-news|direct|directo)/[^/]")
_ATTACHMENT = re.compile(r"/attachment/[^/?]|[?&]attachment_id=\d")
_MENU_LINKS = "footer a, nav a, [class*=foot] a, [id*=foot] a, [class*=menu] a, [class*=nav] a"
# No name is near this length, so the rest of a longer title or path need not be read.
_MAX_CHARS = 300
# One witness may be a headline: a column on data protection can be called "Privacy".
_MIN_WITNESSES = 2


class PageName(NamedTuple):
    kind: Kind | None
    """The kind of service page that the title, the URL or a menu names, if any does."""
    is_unmistakable: bool
    """Whether two of them do, and the path has no date. A film review may be called "Contact" in all three."""


def read_page_name(title: str | None, source: Source, *, reads_like_news: bool) -> PageName:
    """The menus take time to read, so that is done only if the title, the URL or the text raises a doubt."""
    path = _path_of(source.url)
    title_name = _TITLE_SEPARATOR.split((title or "")[:_MAX_CHARS])[0]
    kinds = [kind for name in (title_name, path.rpartition("/")[2]) if (kind := _kind_named(name))]
    if kinds or not reads_like_news:
        kinds += _kinds_in_menus(source)[:1]
    is_unmistakable = len(kinds) >= _MIN_WITNESSES and not _DATE_FOLDER.search(path)
    return PageName(next(iter(kinds), None), is_unmistakable)


def is_named_live_blog(title: str | None, url: str | None) -> bool:
    """Whether the title or the URL says that the page is a live blog."""
    path = _path_of(url)
    words = f" {_words((title or '')[:_MAX_CHARS])} {_words(path)} "
    return bool(_LIVE_FOLDER.search(path)) or any(name in words for name in _live_blog_names())


def is_in_other_folder(url: str | None) -> bool:
    """Whether the URL lies in a folder such as /docs/ or /forum/."""
    return not _other_folders().isdisjoint(_path_of(url).lower().split("/")[:-1])


def has_date_folder(url: str | None) -> bool:
    """Whether the path has a year, as a blog's or a newspaper's does."""
    return bool(_DATE_FOLDER.search(_path_of(url)))


def is_named_forum_thread(source: Source) -> bool:
    """Whether the page's JSON-LD says so."""
    return "DiscussionForumPosting" in str(source.metadata.story.get("@type"))


def is_named_attachment(source: Source) -> bool:
    """Whether the URL or the body's class says that the page only shows a file of an article, as in WordPress."""
    return bool(_ATTACHMENT.search(source.url or "")) or bool(source.root.select("body.attachment"))


def _kinds_in_menus(source: Source) -> list[Kind]:
    """What the page's own footer or menu calls it, where that links to the page itself."""
    if source.url is None:
        return []
    kinds = []
    for link in source.root.select(_MENU_LINKS):
        kind = _kind_named(link.text[:_MAX_CHARS])
        href = link.attr("href") or "#"
        # A link to a part of this page, such as a contact box, does not name the page.
        if kind is None or "#" in href:
            continue
        target = resolve(href, source.base)
        if target and url_key(target) == url_key(source.url):
            kinds.append(kind)
    return kinds


def _kind_named(name: str) -> Kind | None:
    return _service_kinds().get(_letters(name))


def _path_of(url: str | None) -> str:
    match = _PATH.match(url or "")
    if match is None:
        return ""
    return _FILE_ENDING.sub("", unquote(match[1])[-_MAX_CHARS:]).rstrip("/")


def _words(text: str) -> str:
    return _NOT_LETTERS.sub(" ", text.casefold())


def _letters(text: str) -> str:
    """Decomposing a letter splits off its accent, which is then dropped with the punctuation."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text.casefold()))


@cache
def _service_kinds() -> dict[str, Kind]:
    about = dict.fromkeys(map(_letters, every_language().about_pages), Kind.ABOUT)
    return about | dict.fromkeys(map(_letters, every_language().legal_pages), Kind.OTHER)


@cache
def _other_folders() -> frozenset[str]:
    return frozenset(every_language().other_folders)


@cache
def _live_blog_names() -> tuple[str, ...]:
    """Spaces keep "en direct" from being found in "open directory". Chinese has none."""
    return tuple(f" {name} " if name.isascii() else _words(name) for name in every_language().live_blogs)

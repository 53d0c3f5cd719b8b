"""The tags under which a site files an article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from turbohtml import Element, unescape

from newsloom.page.json_ld import Json, strings_in

_SEPARATOR = re.compile(r"[,;|，、；،]")
# A longer text is a headline or a sentence, and more tags are a whole site's.
_MAX_TAG_CHARS = 60
_MAX_TAGS = 30
_MAX_TAG_LINKS = 200
_ELSEWHERE = "aside,nav,[class*=tagcloud],[class*=tag-cloud],[class*=tag_cloud],[id=sidebar],[class~=sidebar]"


def read_tags(root: Element, meta_tags: Sequence[tuple[str, str]], article: Json) -> tuple[str, ...]:
    """The tags of the most trusted place that has any. `keywords` is last, since it is often the same on every page."""

    def contents(name: str) -> list[str]:
        return [content for each, content in meta_tags if each == name]

    return (
        _tags_in(contents("article:tag"))
        or _tags_in(contents("news_keywords"))
        or _tags_in(strings_in(article.get("keywords")))
        or _tags_in(_tag_links(root))
        or _tags_in(contents("keywords"))
    )


def _tags_in(texts: Iterable[str]) -> tuple[str, ...]:
    tags: dict[str, str] = {}
    for text in texts:
        for piece in _pieces(unescape(text)):
            tag = " ".join(piece.replace("\0", "").split()).lstrip("#")
            if len(tag) <= _MAX_TAG_CHARS and any(map(str.isalnum, tag)):
                tags.setdefault(tag.casefold(), tag)
    return tuple(islice(tags.values(), _MAX_TAGS))


def _pieces(text: str) -> list[str]:
    pieces = _SEPARATOR.split(text)
    # Chinese sites also part their keywords with spaces.
    if len(pieces) == 1 and all("\u3400" <= word < "\ua000" for word in text.split()):
        return text.split()
    return pieces


def _tag_links(root: Element) -> list[str]:
    """The text of this article's `rel=tag` links. Teasers and tag clouds have such links too."""
    links = root.select("a[rel~=tag]:not([rel~=category])")[:_MAX_TAG_LINKS]
    links = [link for link in links if link.closest(_ELSEWHERE) is None]
    if not links:
        return []
    headline = root.select_one("article h1")
    own = headline.closest("article") if headline else root.select_one("article")
    return [link.text for link in links if link.closest("article") in (own, None)]

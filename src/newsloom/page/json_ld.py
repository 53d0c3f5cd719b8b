"""The JSON-LD objects that a page's scripts hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import orjson
from turbohtml import Element, unescape

Json = dict[str, Any]

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report")
# These have a date and an author of their own, which are not the page's.
_PART_TYPE = re.compile(r"Comment|Answer|ImageObject")
# Patterns for broken JSON, which few pages have. They are compiled at their first use.
_CDATA_MARKS = r"<!\[CDATA\[|\]\]>"
_TRAILING_COMMA = r",(?= *[\]}])"
_BAD_ESCAPE = r'(\\["\\/bfnrtu])|\\'
_MAX_NAMES = 8
"""Each name may be looked up among all the objects, so a long list would take quadratic time."""
_MAX_DEPTH = 3
"""Room for a `@graph` with a page whose `mainEntity` is the article."""


def read_objects(scripts: Sequence[Element]) -> list[Json]:
    """Each top-level object, followed by those of its `@graph` and its `mainEntity`. Broken JSON is left out."""
    objects: list[Json] = []
    for script in scripts:
        media_type = script.attr("type")
        if media_type and "ld+json" in media_type.lower():
            objects += _objects_in(_parsed(script.text), _MAX_DEPTH)
    return objects


def article_among(objects: Sequence[Json], urls: Collection[str] = (), page_title: str = "") -> Json:
    """The object that describes this page's article, or an empty one. `urls` are the page's own."""
    articles = [item for item in objects if _ARTICLE_TYPE.search(str(item.get("@type")))]
    if not articles:
        dated = (item for item in objects if "datePublished" in item)
        articles = [item for item in dated if not _PART_TYPE.search(str(item.get("@type")))]
    if len(articles) <= 1:
        return articles[0] if articles else {}
    # Teasers are marked up as articles too, and may come first.
    addresses = set(map(_address, urls))
    title = _letters(page_title)
    return max(articles, key=lambda item: (_has_address(item, addresses), _has_headline(item, title)))


def as_list(value: object) -> list[Any]:
    """Any property may hold one value or a list of them."""
    return value if isinstance(value, list) else [value]


def strings_in(value: object) -> list[str]:
    """A property's strings, each of which may be wrapped in an object as its `@value`."""
    items = (item.get("@value") if isinstance(item, dict) else item for item in as_list(value))
    return [item for item in items if isinstance(item, str)]


def names_in(value: object, objects: Sequence[Json] = ()) -> list[str]:
    """A property's strings, and the names of its objects. An object may refer to one of `objects` by its `@id`."""
    names = []
    for item in as_list(value)[:_MAX_NAMES]:
        if isinstance(item, dict):
            names += _names_of(item) or _names_of(_referred(item, objects))
        else:
            names += strings_in(item)
    return names


def type_of(value: object) -> str:
    """The `@type` of a property's first object, or "" if it has none."""
    items = as_list(value)
    if items and isinstance(items[0], dict):
        return str(items[0].get("@type", ""))
    return ""


def _parsed(text: str) -> object:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return orjson.loads(_repaired(text))
    except orjson.JSONDecodeError:
        return None


def _repaired(text: str) -> str:
    """Mends what templates break: raw line breaks, a comment or CDATA around it, a closing `;`, stray commas."""
    text = re.sub(_CDATA_MARKS, "", " ".join(text.split()))
    if '"' not in text:
        text = unescape(text)
    starts = [place for place in (text.find("{"), text.find("[")) if place >= 0]
    end = max(text.rfind("}"), text.rfind("]"))
    text = text[min(starts, default=0) : end + 1]
    return re.sub(_BAD_ESCAPE, r"\1", re.sub(_TRAILING_COMMA, "", text))


def _objects_in(value: object, depth: int) -> Iterator[Json]:
    for item in as_list(value):
        if not isinstance(item, dict):
            continue
        yield item
        for key in ("@graph", "mainEntity"):
            if depth > 1 and key in item:
                yield from _objects_in(item[key], depth - 1)


def _has_address(article: Json, addresses: Collection[str]) -> bool:
    places = [article.get("url"), article.get("@id"), article.get("mainEntityOfPage")]
    urls = [place.get("@id") or place.get("url") if isinstance(place, dict) else place for place in places]
    return any(_address(url) in addresses for url in urls if isinstance(url, str))


def _has_headline(article: Json, page_title: str) -> bool:
    headlines = map(_letters, strings_in(article.get("headline") or article.get("name")))
    return any(headline and headline in page_title for headline in headlines)


def _address(url: str) -> str:
    """The URL's path and query. Scheme and host differ between a site's editions, and a URL may be relative."""
    url = url.partition("#")[0]
    if "//" in url:
        url = url.partition("//")[2].partition("/")[2]
    return url.strip("/")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unescape(text))).casefold()


def _names_of(item: Json) -> list[str]:
    names = strings_in(item.get("name") or item.get("@value"))
    if names:
        return names
    parts = [*strings_in(item.get("givenName")), *strings_in(item.get("familyName"))]
    # A Chinese or Korean name has the family's first, and no space.
    if parts and "\u3400" <= parts[-1] < "\ud7a4":
        return ["".join(reversed(parts))]
    return [" ".join(parts)] if parts else []


def _referred(reference: Json, objects: Sequence[Json]) -> Json:
    if "@id" in reference:
        for item in objects:
            if item.get("@id") == reference["@id"] and _names_of(item):
                return item
    return {}

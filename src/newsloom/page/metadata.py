"""What a page declares about itself in `<title>`, meta tags, JSON-LD, scripts and its URL."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element, unescape

from newsloom.page import json_ld
from newsloom.page.json_ld import Json as Json
from newsloom.page.keywords import read_tags
from newsloom.page.script_times import time_in_scripts
from newsloom.urls import day_in, host_of, resolve

SCRIPT = "script"
"""The name of a fact that was found in a script's variable."""
ADDRESS = "address"
"""The name of a fact that was found in the page's URL."""


class Topic(Enum):
    TITLE = "title"
    SITE = "site"
    AUTHOR = "author"
    SOURCE = "source"
    MODIFIED = "modified"
    PUBLISHED = "published"
    SUMMARY = "summary"
    TYPE = "type"

    # Enum hashes a member's name in Python, which shows in the time to read a page.
    __hash__ = object.__hash__


class Fact(NamedTuple):
    topic: Topic
    name: str
    """The places that give it. The content network reads these words, so they cannot change without training."""
    value: str


@dataclass(frozen=True)
class Metadata:
    facts: tuple[Fact, ...]
    canonical_url: str | None
    language: str | None
    """As declared, such as `en-GB`. Themes often leave their default here."""
    section: str | None
    picture: str | None
    paywalled: bool
    story: Json
    """The JSON-LD object that describes the article, or an empty one."""
    next_page: str | None
    feeds: tuple[str, ...]
    description: str | None
    tags: tuple[str, ...]
    site_name: str | None
    """Only as declared, and never guessed from the title or the host."""

    def values(self, topic: Topic) -> list[str]:
        """The topic's values, in the order in which they were found."""
        return [fact.value for fact in self.facts if fact.topic is topic]


_META_NAMES = re.compile(
    r"(?P<title>(?:og:|twitter:|dc\.|article)?title$|headline$)"
    r"|(?P<site>og:site_name$|application-name$|sitename$)"
    r"|(?P<author>(?!twitter|smartbanner).*(?:author|authors|byline|byl|creator|author.?name)$)"
    r"|(?P<source>(?:content)?source$|mediaid$)"
    r"|(?P<modified>.*(?:modif|updated|lastmod|revised))"
    r"|(?P<published>(?!.*(?:expir|valid|read|zone|timeout|cache))"
    r".*(?:(?<!up)date|time$|published|created|create_at|issued|timestamp))"
    r"|(?P<summary>(?:og:)?description$)"
    r"|(?P<type>og:type$)"
)
_TITLE_SEPARATOR = re.compile(
    r"\s+[-–—·•»«/:]+\s+|\s*[|｜_]+\s*|(?<=[\u3400-\u9fff])\s*[-–—]+\s*|-+(?=[\u3400-\u9fff])"
)
_JSON_LD_TOPICS = {
    "headline": Topic.TITLE,
    "publisher": Topic.SITE,
    "author": Topic.AUTHOR,
    "creator": Topic.AUTHOR,
    "datePublished": Topic.PUBLISHED,
    "dateCreated": Topic.PUBLISHED,
    "dateModified": Topic.MODIFIED,
    "@type": Topic.TYPE,
}
_MICRODATA = (
    "[itemprop~=datePublished][content]:not(meta),[itemprop~=dateModified][content]:not(meta),"
    "[itemprop~=author][content]:not(meta),[itemprop~=author] [itemprop~=name][content]"
)
_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json", re.IGNORECASE)
_TOPICS = tuple(Topic)

# Each fact becomes a node of the graph. These limits keep a page's metadata from outweighing what it shows.
_MAX_FACTS_PER_TOPIC = 8
_MAX_FACT_CHARS = 300
_MAX_OTHER_TYPES = 4
_MAX_DESCRIPTION_CHARS = 2000
_MAX_META_NAME_CHARS = 60
"""No real name is this long, and the pattern for names takes quadratic time."""

_Claim = tuple[Topic, str, str]
"""A topic, the name of a place in the page, and the raw value that it gives."""


def read_metadata(
    root: Element, by_tag: Mapping[str, Sequence[Element]], url: str | None, base: str | None
) -> Metadata:
    """Where a name is repeated, its first value counts.

    `by_tag` has the `meta`, `link`, `title` and `script` elements. `base` is what relative URLs are resolved against.
    """
    scripts = by_tag["script"]
    tags = _meta_tags(by_tag["meta"])
    named = dict(reversed(tags))
    related, feeds = _links(by_tag["link"], base)
    canonical = _url_of(related.get("canonical") or named.get("og:url"), base)
    objects = json_ld.read_objects(scripts)
    title_element = next(iter(by_tag["title"]), None)
    titles = {"head": _clean(title_element.text) if title_element else "", "og": _clean(named.get("og:title", ""))}
    own_urls = [each for each in (url, canonical) if each]
    article = json_ld.article_among(objects, own_urls, " ".join(titles.values()))
    claims = [
        *_title_claims(titles),
        *_meta_claims(tags),
        *_json_ld_claims(article, objects),
        *_microdata_claims(root),
        *_url_claims(url or canonical),
    ]
    # Searching the scripts takes time, and a page that declares a time needs no other.
    is_dated = any(topic is Topic.PUBLISHED and any(map(str.isdecimal, value)) for topic, _, value in claims)
    if not is_dated:
        claims.append((Topic.PUBLISHED, SCRIPT, time_in_scripts(scripts) or ""))
    return Metadata(
        facts=_facts(claims),
        canonical_url=canonical,
        language=root.attr("lang") or root.attr("xml:lang") or named.get("og:locale"),
        section=_section(named, article),
        picture=_url_of(named.get("og:image") or named.get("twitter:image"), base or canonical),
        paywalled=_is_paywalled(named, article),
        story=article,
        next_page=_url_of(related.get("next"), base),
        feeds=tuple(feeds),
        description=_description(named, article),
        tags=read_tags(root, tags, article),
        site_name=_site_name(named, article, objects),
    )


def _meta_tags(metas: Sequence[Element]) -> list[tuple[str, str]]:
    """The name, in lower case, and the content of each meta tag that has content."""
    tags = []
    for meta in metas:
        if content := meta.attr("content"):
            name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
            tags.append((name.lower(), content))
    return tags


def _links(links: Sequence[Element], base: str | None) -> tuple[dict[str, str | None], list[str]]:
    """The `href` of the canonical and the next link, by their `rel`; and the URLs of the feeds."""
    related: dict[str, str | None] = {}
    feeds = []
    for link in links:
        rel = (link.attr("rel") or "").lower()
        if rel in {"canonical", "next"}:
            related.setdefault(rel, link.attr("href"))
        elif "alternate" in rel and _FEED_TYPE.search(link.attr("type") or ""):
            feed = _url_of(link.attr("href"), base)
            if feed:
                feeds.append(feed)
    return related, feeds


def _section(named: dict[str, str], article: Json) -> str | None:
    section = named.get("article:section")
    if not section:
        section = next(iter(json_ld.names_in(article.get("articleSection"))), "")
    return _clean(section) or None


def _description(named: dict[str, str], article: Json) -> str | None:
    """A plain `description` comes late, since many sites give every page the same one."""
    texts = [
        named.get("og:description"),
        *json_ld.strings_in(article.get("description")),
        named.get("description"),
        named.get("twitter:description"),
    ]
    return _first_clean(texts, _MAX_DESCRIPTION_CHARS)


def _site_name(named: dict[str, str], article: Json, objects: Sequence[Json]) -> str | None:
    websites = [item for item in objects if item.get("@type") == "WebSite"]
    names = [
        named.get("og:site_name"),
        *json_ld.names_in(websites),
        *json_ld.names_in(article.get("publisher"), objects),
        named.get("application-name"),
        named.get("sitename"),
    ]
    return _first_clean(names, _MAX_FACT_CHARS)


def _first_clean(texts: Sequence[str | None], max_chars: int) -> str | None:
    for text in filter(None, texts):
        value = _clean(text, max_chars)
        if value and not value.startswith(("http:", "https:")):
            return value
    return None


def _is_paywalled(named: dict[str, str], article: Json) -> bool:
    # The value may be a boolean, a string, or the URL https://schema.org/False.
    is_not_free = str(article.get("isAccessibleForFree")).lower().endswith("false")
    return is_not_free or named.get("article:content_tier") == "locked"


def _url_of(href: str | None, base: str | None) -> str | None:
    return resolve(href, base) if href else None


def _clean(value: str, max_chars: int = _MAX_FACT_CHARS) -> str:
    """Publishers escape JSON-LD as if it were HTML, and meta tags twice."""
    unescaped = unescape(value[: 2 * max_chars].replace("\0", ""))
    return " ".join(unescaped.split())[:max_chars]


def _facts(claims: list[_Claim]) -> tuple[Fact, ...]:
    """One fact for each value of a topic, named after all the places that give it."""
    names_by_topic: defaultdict[Topic, dict[str, str]] = defaultdict(dict)
    for topic, name, raw in claims:
        names = names_by_topic[topic]
        if len(names) >= _MAX_FACTS_PER_TOPIC:
            continue
        value = _clean(raw)
        if not value or value.startswith("http"):
            continue
        if value in names:
            name = f"{names[value]} {name}"[:_MAX_FACT_CHARS]
        names[value] = name
    return tuple(Fact(topic, name, value) for topic in _TOPICS for value, name in names_by_topic[topic].items())


def _title_claims(titles: dict[str, str]) -> Iterator[_Claim]:
    """Each title as it is, and without the section and site names that usually come with it."""
    for name, title in titles.items():
        yield Topic.TITLE, name, title
        pieces = _TITLE_SEPARATOR.split(title)
        if len(pieces) > 1:
            yield Topic.TITLE, f"{name} longest", max(pieces, key=len)
            yield Topic.SITE, f"{name} shortest", min(pieces[0], pieces[-1], key=len)
        if len(pieces) > 2:
            *_, last_separator = _TITLE_SEPARATOR.finditer(title)
            yield Topic.TITLE, f"{name} trimmed", title[: last_separator.start()]


def _meta_claims(tags: list[tuple[str, str]]) -> Iterator[_Claim]:
    for name, content in tags:
        if len(name) >= _MAX_META_NAME_CHARS:
            continue
        if topic := _topic_of(name):
            yield topic, f"meta {name}", content


@lru_cache(maxsize=4096)
def _topic_of(meta_name: str) -> Topic | None:
    match = _META_NAMES.match(meta_name)
    return Topic(match.lastgroup) if match else None


def _json_ld_claims(article: Json, objects: Sequence[Json]) -> Iterator[_Claim]:
    if not article:
        for item in objects[:_MAX_OTHER_TYPES]:
            for type_name in json_ld.names_in(item.get("@type")):
                yield Topic.TYPE, "ld other", type_name
    for key, topic in _JSON_LD_TOPICS.items():
        # Beside an author, the creator is the same person or the publisher.
        if key in article and not (key == "creator" and article.get("author")):
            place = f"ld {key} {json_ld.type_of(article[key])}"
            for value in json_ld.names_in(article[key], objects):
                yield topic, place, value


def _microdata_claims(root: Element) -> Iterator[_Claim]:
    """In microdata any element may have a `content`, and an author's name is a property within the author's."""
    found: dict[Topic, _Claim] = {}
    for element in root.select("[itemprop]"):
        if element.attr("content") is None or not element.matches(_MICRODATA):
            continue
        name = (element.attr("itemprop") or "").lower()
        if name == "name":
            name = "author"
        topic = _topic_of(name[:_MAX_META_NAME_CHARS])
        # Only the first is taken, since comments and teasers follow with their own.
        if topic and topic not in found and not element.closest("aside,[itemprop~=comment],[itemtype$=Comment]"):
            found[topic] = (topic, f"meta {name}", element.attr("content") or "")
    return iter(found.values())


def _url_claims(url: str | None) -> Iterator[_Claim]:
    if not url:
        return
    yield Topic.SITE, "host", host_of(url).removeprefix("www.").rpartition(".")[0]
    if day := day_in(url):
        yield Topic.PUBLISHED, ADDRESS, day.isoformat()

"""What a page declares about itself in `<title>`, meta tags, JSON-LD and its address."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

import orjson
from turbohtml import Element, unescape

from newsloom.urls import day_in, host_of, resolve

Json = dict[str, Any]


class Topic(Enum):
    TITLE = "title"
    SITE = "site"
    AUTHOR = "author"
    SOURCE = "source"
    MODIFIED = "modified"
    PUBLISHED = "published"
    SUMMARY = "summary"
    TYPE = "type"


@dataclass(frozen=True)
class Fact:
    topic: Topic
    name: str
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
    """The JSON-LD object that describes the story, or an empty one."""
    next_page: str | None
    feeds: tuple[str, ...]

    def values(self, topic: Topic) -> list[str]:
        return [fact.value for fact in self.facts if fact.topic is topic]


_META_NAMES = re.compile(
    r"(?P<title>(?:og:|twitter:|dc\.|article)?title$|headline$)"
    r"|(?P<site>og:site_name$|application-name$|sitename$)"
    r"|(?P<author>(?!twitter).*(?:author|authors|byline|byl|creator|author.?name)$)"
    r"|(?P<source>(?:content)?source$|mediaid$)"
    r"|(?P<modified>.*(?:modif|updated|lastmod|revised))"
    r"|(?P<published>(?!.*(?:expir|valid|read|zone|timeout|cache))"
    r".*(?:(?<!up)date|time$|published|created|create_at|issued|timestamp))"
    r"|(?P<summary>(?:og:)?description$)"
    r"|(?P<type>og:type$)"
)
_ARTICLE_TYPE = re.compile(r"Article|Posting|Report")
_TITLE_SEPARATOR = re.compile(
    r"\s+[-–—·•»«/:]+\s+|\s*[|｜_]+\s*|(?<=[\u3400-\u9fff])\s*[-–—]+\s*|-+(?=[\u3400-\u9fff])"
)
_FACTS_A_TOPIC = 8
_FACT_CHARS = 300


def read_metadata(root: Element, scripts: Sequence[Element], url: str | None, base: str | None) -> Metadata:
    tags = [
        ((meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or "").lower(), content)
        for meta in root.iter_elements("meta")
        if (content := meta.attr("content"))
    ]
    named = dict(reversed(tags))
    links = [((link.attr("rel") or "").lower(), link) for link in root.iter_elements("link")]
    related = {rel: link.attr("href") for rel, link in reversed(links)}
    canonical = _url_of(related.get("canonical") or named.get("og:url"), base)
    objects = list(_json_ld(scripts))
    story = next((item for item in objects if _ARTICLE_TYPE.search(str(item.get("@type")))), None) or next(
        (item for item in objects if "datePublished" in item), {}
    )
    found = [
        *_titles(root, named),
        *((topic, f"meta {name}", value) for name, value in tags if (topic := _topic_of(name))),
        *_article_facts(story, objects),
        *_url_facts(url or canonical),
    ]
    section = named.get("article:section") or next(_names(story.get("articleSection"), []), "")
    return Metadata(
        facts=_facts(found),
        canonical_url=canonical,
        language=root.attr("lang") or root.attr("xml:lang") or named.get("og:locale"),
        section=_clean(section) or None,
        picture=_url_of(named.get("og:image") or named.get("twitter:image"), base or canonical),
        paywalled=str(story.get("isAccessibleForFree")).lower().endswith("false")
        or named.get("article:content_tier") == "locked",
        story=story,
        next_page=_url_of(related.get("next"), base),
        feeds=tuple(
            feed
            for rel, link in links
            if rel == "alternate"
            and (link.attr("type") or "").endswith(("rss+xml", "atom+xml"))
            and (feed := _url_of(link.attr("href"), base))
        ),
    )


def _url_of(href: str | None, base: str | None) -> str | None:
    return resolve(href, base) if href else None


def _clean(value: str) -> str:
    """Publishers escape JSON-LD as if it were HTML, and meta tags twice."""
    return " ".join(unescape(value[: 2 * _FACT_CHARS].replace("\0", "")).split())[:_FACT_CHARS]


@lru_cache(maxsize=4096)
def _topic_of(name: str) -> Topic | None:
    match = _META_NAMES.match(name) if len(name) < 60 else None
    return Topic(match.lastgroup) if match else None


def _facts(found: list[tuple[Topic, str, str]]) -> tuple[Fact, ...]:
    """One fact for each value of a topic, named after all the places that give it."""
    names: dict[Topic, dict[str, str]] = {topic: {} for topic in Topic}
    for topic, name, raw in found:
        values = names[topic]
        if len(values) < _FACTS_A_TOPIC and (value := _clean(raw)) and not value.startswith("http"):
            values[value] = f"{values[value]} {name}"[:_FACT_CHARS] if value in values else name
    return tuple(Fact(topic, name, value) for topic in Topic for value, name in names[topic].items())


def _titles(root: Element, named: dict[str, str]) -> Iterator[tuple[Topic, str, str]]:
    """Each title as it is, and without the section and site names that usually come with it."""
    element = next(root.iter_elements("title"), None)
    for name, title in (("head", element.text if element else ""), ("og", named.get("og:title", ""))):
        title = _clean(title)
        yield Topic.TITLE, name, title
        pieces = _TITLE_SEPARATOR.split(title)
        if len(pieces) > 1:
            yield Topic.TITLE, f"{name} longest", max(pieces, key=len)
            yield Topic.SITE, f"{name} shortest", min(pieces[0], pieces[-1], key=len)
        if len(pieces) > 2:
            yield Topic.TITLE, f"{name} trimmed", title[: list(_TITLE_SEPARATOR.finditer(title))[-1].start()]


def _json_ld(scripts: Sequence[Element]) -> Iterator[Json]:
    for script in scripts:
        if script.attr("type") != "application/ld+json":
            continue
        try:
            # Raw line breaks inside strings are the commonest way in which JSON-LD is broken.
            data = orjson.loads(script.text.replace("\n", " ").replace("\r", " ").replace("\t", " "))
        except orjson.JSONDecodeError:
            continue
        for item in _listed(data):
            if isinstance(item, dict):
                inner = [*_listed(item.get("@graph")), item.get("mainEntity")]
                yield from (each for each in [item, *inner] if isinstance(each, dict))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _names(value: object, objects: Sequence[Json]) -> Iterator[str]:
    for item in _listed(value)[:_FACTS_A_TOPIC]:
        if isinstance(item, dict):
            referred = (other for other in objects if "@id" in item and other.get("@id") == item["@id"])
            item = item.get("name") or next(referred, {}).get("name")
        yield from (name for name in _listed(item) if isinstance(name, str))


def _article_facts(story: Json, objects: Sequence[Json]) -> Iterator[tuple[Topic, str, str]]:
    for topic, key in (
        (Topic.TITLE, "headline"),
        (Topic.SITE, "publisher"),
        (Topic.AUTHOR, "author"),
        (Topic.PUBLISHED, "datePublished"),
        (Topic.PUBLISHED, "dateCreated"),
        (Topic.MODIFIED, "dateModified"),
        (Topic.TYPE, "@type"),
    ):
        first = _listed(story.get(key))[0:1]
        kind = first[0].get("@type", "") if first and isinstance(first[0], dict) else ""
        yield from ((topic, f"ld {key} {kind}", name) for name in _names(story.get(key), objects))
    if not story:
        yield from ((Topic.TYPE, "ld other", kind) for item in objects[:4] for kind in _names(item.get("@type"), []))


def _url_facts(url: str | None) -> Iterator[tuple[Topic, str, str]]:
    if url:
        yield Topic.SITE, "host", host_of(url).removeprefix("www.").rpartition(".")[0]
        if day := day_in(url):
            yield Topic.PUBLISHED, "address", day.isoformat()

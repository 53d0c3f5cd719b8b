"""Finds the story of a page that leaves the showing to scripts, in its JSON-LD or its scripts' state."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from typing import Any

import numpy as np

from newsloom.extraction.body.blocks import compose_blocks
from newsloom.extraction.body.images import read_images
from newsloom.extraction.fields.bylines import plain, read_names, read_source
from newsloom.extraction.fields.language import language_of
from newsloom.extraction.fields.values import ValueReader
from newsloom.page import Page
from newsloom.page.document import Source
from newsloom.page.metadata import Json, Topic
from newsloom.page.tags import TagRole
from newsloom.records import Article, Evidence, Supplier
from newsloom.records.blocks import as_text

_KEYS = {
    "title": re.compile(r"(?:article|news|doc)?(?:title|headline)"),
    "content": re.compile(r"(?:article|news|main|html|rich|origin|full)?(?:content|body|text|html)(?:html|text)?"),
    "published": re.compile(
        r"(?:date)?(?:pub|publish|published|release|create|created|post)(?:time|date|at)|datepublished"
    ),
    "author": re.compile(r"(?:author|byline|writer|reporter)(?:s|name)?"),
    "source": re.compile(r"(?:source|media)(?:name)?"),
}
_STATE = re.compile(r"(?:^|=)\s*(?=\{\s*\")|JSON\.parse\(\s*(?=\")")
_STATES_A_SCRIPT = 8
_MIN_CHARS = 40


@dataclass(frozen=True)
class EmbeddedArticle:
    title: str
    html: str
    published: str
    author: str
    source: str


def find_embedded_article(source: Source) -> EmbeddedArticle | None:
    """The longest story whose title is the page's. State also holds the teasers of other stories."""
    titles = [plain(title) for title in source.metadata.values(Topic.TITLE)]
    stories = [story for state in _states(source) for item in _objects(state) if (story := _article_in(item))]
    own = [story for story in stories if any(plain(story.title) in title for title in titles)]
    # A shell often has only the site's name for a title.
    lone = stories if len({story.title for story in stories}) == 1 and "</p>" in stories[0].html else []
    return max(own or lone, key=lambda story: len(story.html), default=None)


def with_embedded(article: Article, story: EmbeddedArticle, page: Page) -> Article:
    """The embedded text is the story and nothing else, so all of it is taken."""
    inner = Page.parse(f"<body>{story.html}", page.source.base)
    graph = inner.graph
    lines = np.flatnonzero(
        ~graph.has(TagRole.FACT | TagRole.CAPTION)[graph.line_nodes] & (inner.features.length[graph.line_nodes] > 0)
    )
    blocks = compose_blocks(graph, lines, read_images(inner, graph.pictures.tolist(), lines))
    language = language_of(as_text(blocks), page.source.metadata.language)
    stamps = ValueReader(page, language).times_in(story.published[:100])
    declared = {
        "title": None if plain(story.title) == plain(article.title or "") else " ".join(story.title.split()),
        "published": stamps[0].isoformat() if stamps else None,
        "authors": tuple(read_names(story.author, language, cued=True)),
        "source": read_source(story.source, language, cued=True),
    }
    told = dict.fromkeys(
        ["body", *(name for name, value in declared.items() if value)], Evidence(Supplier.METADATA, 0.9)
    )
    return replace(
        article,
        **{name: value for name, value in declared.items() if value},  # type: ignore[arg-type]
        blocks=blocks,
        language=language,
        evidence={**article.evidence, **told},
    )


def _states(source: Source) -> Iterator[Any]:
    yield source.metadata.story
    decoder = json.JSONDecoder(strict=False)
    for script in source.scripts:
        text, read_to = script.text, 0
        if script.attr("type") == "application/ld+json":
            continue
        for start in islice(_STATE.finditer(text), _STATES_A_SCRIPT):
            if start.end() >= read_to:
                try:
                    state, read_to = decoder.raw_decode(text, start.end())
                    yield decoder.decode(state) if isinstance(state, str) else state
                except (ValueError, RecursionError):
                    continue


def _objects(state: Any) -> Iterator[Json]:
    pending = [state]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
        if isinstance(item, dict | list):
            pending += [
                each for each in (item.values() if isinstance(item, dict) else item) if type(each) in (dict, list)
            ]


def _article_in(item: Json) -> EmbeddedArticle | None:
    if not any("itle" in key or "eadline" in key for key in item):
        return None
    found = dict.fromkeys(_KEYS, "")
    for key, value in item.items():
        name = key.replace("_", "").lower()
        for field, pattern in _KEYS.items():
            if pattern.fullmatch(name) and len(text := _text_of(value)) > len(found[field]):
                found[field] = text
    content = found.pop("content")
    if not plain(found["title"]) or len(content) < _MIN_CHARS:
        return None
    if not re.search(r"<(?:p|br|div)\b", content):
        content = "".join(f"<p>{escape(line, quote=False).replace('&amp;', '&')}</p>" for line in content.splitlines())
    return EmbeddedArticle(html=content, **found)


def _text_of(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_text_of(each) for each in value[:8] if not isinstance(each, list))
    if isinstance(value, dict):
        value = value.get("name") or value.get("rendered") or value.get("html") or value.get("text")
    # A JSON escape can spell a NUL or half of a surrogate pair, which a database cannot store.
    return str(value).replace("\0", "").encode(errors="ignore").decode() if type(value) in (str, int) else ""

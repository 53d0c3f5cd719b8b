"""Finds the article of a page that leaves the showing to scripts, in its JSON-LD or its scripts' state."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from typing import Any

import turbohtml
from turbohtml import Element

from newsloom.extraction.body.blocks import compose_blocks
from newsloom.extraction.body.captions import Captions
from newsloom.extraction.body.embeds import embeds_of
from newsloom.extraction.body.images import read_images
from newsloom.extraction.fields.bylines import plain, read_names, read_source
from newsloom.extraction.fields.language import language_of
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.frameworks import flight_html, flight_rows, flight_text, nuxt_objects, script_objects
from newsloom.page import Page
from newsloom.page.arrays import where
from newsloom.page.document import Source
from newsloom.page.metadata import Json, Topic
from newsloom.page.tags import TagRole
from newsloom.records import Article, Block, Evidence, Supplier
from newsloom.records.blocks import as_text

# The JSON keys that may hold each field, in lower case and without underscores.
_FIELD_KEYS = re.compile(
    r"(?P<title>(?:article|news|doc)?(?:title|headline))"
    r"|(?P<html>(?:article|news|main|html|rich|origin|full)?(?:content|body|text|html)(?:html|text)?)"
    r"|(?P<published>(?:date)?(?:pub|publish|published|release|create|created|post)(?:time|date|at)|datepublished)"
    r"|(?P<author>(?:author|byline|writer|reporter)(?:s|name)?)"
    r"|(?P<source>(?:source|media)(?:name)?)"
)
# Where JSON may begin: at the start of a script, after an assignment, or as the string given to JSON.parse.
_STATE_START = re.compile(r"(?:^|=)\s*(?=\{\s*\")|JSON\.parse\(\s*(?=\")")
# These three bound the work on bundles of code and on hostile pages.
_MAX_STATES_PER_SCRIPT = 8
_MAX_LIST_ITEMS = 8
_MAX_TIME_CHARS = 100
# A shorter text is a label, such as a button's.
_MIN_BODY_CHARS = 40
# With no title to vouch for it, markup must hold more than a notice or a teaser does.
_MIN_UNTITLED_CHARS = 200
# The values are the site's own, but the keys are only guessed from their names.
_EVIDENCE = Evidence(Supplier.METADATA, 0.9)


@dataclass(frozen=True)
class EmbeddedArticle:
    """An article's fields as a script holds them; empty where it has none."""

    title: str = ""
    html: str = ""
    published: str = ""
    author: str = ""
    source: str = ""


def find_embedded_article(source: Source) -> EmbeddedArticle | None:
    """The longest article whose title is the page's. State also holds the teasers of other articles."""
    rows = flight_rows(source.scripts)
    found = [_article_in(item, rows) for state in (*_states(source), rows) for item in _objects(state)]
    articles = [article for article in found if article is not None]
    page_titles = [plain(title) for title in source.metadata.values(Topic.TITLE)]
    candidates = [article for article in articles if any(plain(article.title) in title for title in page_titles)]
    # A shell often has only the site's name for a title. Then the state must hold one article, with paragraphs.
    is_only_article = len({article.title for article in articles}) == 1
    if not candidates and is_only_article and "</p>" in articles[0].html:
        candidates = articles
    return max(candidates, key=lambda article: len(article.html), default=None)


def find_untitled_article(source: Source) -> EmbeddedArticle | None:
    """The element with the most text in its own paragraphs, among those that a Next.js page would render."""
    rows = flight_rows(source.scripts)
    if not rows:
        return None
    document = turbohtml.parse(flight_html(rows), positions=False)
    document.remove("nav,aside,footer,form,dialog,h1")
    chars: Counter[Element] = Counter()
    for paragraph in document.select("p:not(a p)"):
        if isinstance(paragraph.parent, Element):
            chars[paragraph.parent] += len(paragraph.text)
    box = max(chars, key=chars.__getitem__, default=None)
    if box is None or chars[box] < _MIN_UNTITLED_CHARS:
        return None
    return EmbeddedArticle(html=box.inner_html)


def with_embedded(article: Article, embedded: EmbeddedArticle, page: Page) -> Article:
    """The article with the embedded body, and with each field that the embedded article has."""
    inner = Page.parse(f"<body>{embedded.html}", page.source.base)
    blocks = _blocks_of(inner)
    embeds = embeds_of(inner.source.embeddings, inner.source.base) or article.embeds
    language = language_of(as_text(blocks), page.source.metadata.language)
    fields: dict[str, Any] = {}
    if embedded.title and plain(embedded.title) != plain(article.title or ""):
        fields["title"] = " ".join(embedded.title.split())
    if stamps := ValueReader(page, language).times_in(embedded.published[:_MAX_TIME_CHARS]):
        fields["published"] = stamps[0].isoformat()
    if authors := read_names(embedded.author, language, cued=True):
        fields["authors"] = tuple(authors)
    if source := read_source(embedded.source, language, cued=True):
        fields["source"] = source
    evidence = {**article.evidence, **dict.fromkeys(["body", *fields], _EVIDENCE)}
    return replace(article, **fields, blocks=blocks, embeds=embeds, language=language, evidence=evidence)


def _blocks_of(page: Page) -> tuple[Block, ...]:
    """The embedded text is the article and nothing else, so all of it is taken."""
    graph = page.graph
    is_text = ~graph.has(TagRole.FACT | TagRole.CAPTION) & (page.features.length > 0)
    lines = where(is_text[graph.line_nodes])
    images = read_images(page, graph.pictures.tolist(), Captions(page, lines, {}))
    return compose_blocks(graph, lines, images, page.source.base)


def _states(source: Source) -> Iterator[Any]:
    yield source.metadata.story
    for script in source.scripts:
        if script.attr("type") == "application/ld+json":
            continue
        text = script.text
        if script.attr("id") == "__NUXT_DATA__" or script.attr("data-nuxt-data") is not None:
            yield from nuxt_objects(text)
        elif "__NUXT__=(function" in text:
            yield from script_objects(text)
        else:
            yield from _json_values_in(text)


def _json_values_in(script: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(strict=False)
    read_to = 0
    for start in islice(_STATE_START.finditer(script), _MAX_STATES_PER_SCRIPT):
        if start.end() < read_to:
            continue
        try:
            state, read_to = decoder.raw_decode(script, start.end())
            if isinstance(state, str):
                state = decoder.decode(state)
        except (ValueError, RecursionError):
            continue
        yield state


def _objects(state: Any) -> Iterator[Json]:
    """Every object in the state, at any depth."""
    pending = [state]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            item = list(item.values())
        if isinstance(item, list):
            pending += [child for child in item if isinstance(child, dict | list)]


def _article_in(item: Json, rows: dict[str, Any]) -> EmbeddedArticle | None:
    # Few objects have a title, in either case, and this look is quicker than the pattern.
    if not any("itle" in key or "eadline" in key for key in item):
        return None
    fields: dict[str, str] = {}
    for key, value in item.items():
        match = _FIELD_KEYS.fullmatch(key.replace("_", "").lower())
        if match and match.lastgroup:
            text = _text_of(flight_text(value, rows))
            fields[match.lastgroup] = max(fields.get(match.lastgroup, ""), text, key=len)
    article = EmbeddedArticle(**fields)
    if not plain(article.title) or len(article.html) < _MIN_BODY_CHARS:
        return None
    if re.search(r"<(?:p|br|div)\b", article.html):
        return article
    # Plain text has a paragraph to a line, and may still use character references.
    lines = (escape(line, quote=False).replace("&amp;", "&") for line in article.html.splitlines())
    return replace(article, html="".join(f"<p>{line}</p>" for line in lines))


def _text_of(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_text_of(item) for item in value[:_MAX_LIST_ITEMS] if not isinstance(item, list))
    if isinstance(value, dict):
        value = value.get("name") or value.get("rendered") or value.get("html") or value.get("text")
    if type(value) not in (str, int):
        return ""
    # A JSON escape can spell a NUL or half of a surrogate pair, which a database cannot store.
    return str(value).replace("\0", "").encode(errors="ignore").decode()

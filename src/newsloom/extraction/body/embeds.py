"""Finds the videos, recordings and quoted posts within an article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from turbohtml import Element

from newsloom.extraction.selection import Selection
from newsloom.page.arrays import Ints
from newsloom.page.document import Embedding
from newsloom.page.outline import Elements
from newsloom.page.tags import TagRole
from newsloom.records import Embed, EmbedKind
from newsloom.urls import resolve

_BESIDE_THE_ARTICLE = (TagRole.NAV | TagRole.ASIDE | TagRole.FOOTER).value
# Pages that load a player late, or only after consent, keep its URL in a data attribute.
_URL_ATTRIBUTES = ("data-src", "data-lazy-src", "src", "data")
_PERMALINK_ATTRIBUTES = ("cite", "data-instgrm-permalink", "data-href")
_POST_CLASS = re.compile(r"tweet|embed|-media\b|-post\b|toot", re.IGNORECASE)
_POST_URL = re.compile(r"/status(?:es)?/\d|/posts?/\w|/(?:p|reel|comments)/[\w-]|/@[^/]+/(?:video/)?\d")
_PLAYER_PERMISSIONS = re.compile(r"picture-in-picture|encrypted-media")
# A frame is known by the words of its URL, or by asking for what only a player needs.
# Any other is an advert, a form, a chart or a map.
_FRAME_KINDS = {
    EmbedKind.POST: re.compile(r"/status/\d|tweet|/post\.php|/(?:p|reel)/[\w-]+/embed", re.IGNORECASE),
    EmbedKind.AUDIO: re.compile(r"audio|podcast|sound|music|/(?:episode|track|album|show)s?\b", re.IGNORECASE),
    EmbedKind.VIDEO: re.compile(r"video|player|tube\b|/embed/(?:[\w-]{11}$|v_)", re.IGNORECASE),
}


def read_embeds(selection: Selection, lines: Ints) -> tuple[Embed, ...]:
    """The embeds between the headline and the end of the body's container, in the page's order."""
    source, graph = selection.page.source, selection.page.graph
    if not source.embeddings:
        return ()
    nodes: list[int] = graph.line_nodes[lines].tolist()
    if "title" in selection.fields and not graph.has(TagRole.FACT)[selection.fields["title"].node]:
        nodes.append(selection.fields["title"].node)
    if not nodes:
        return ()
    last_node = max(nodes)
    start = graph.start.item(min(nodes))
    container = graph.holder_of(graph.parent.item(last_node))
    # A video with one line of text, or none, stands beside that line's box as often as in it.
    if len(lines) <= 1:
        container = container.closest("article,main") or container

    within = []
    for embedding in source.embeddings:
        atom = _atom_at(embedding, graph.outline.elements)
        if atom is None or atom < start:
            continue
        is_before_end = atom < graph.end.item(last_node)
        if is_before_end or embedding.parent == container or container in embedding.parent.ancestors:
            within.append(embedding)
    return embeds_of(within, source.base)


def embeds_of(embeddings: Iterable[Embedding], base: str | None) -> tuple[Embed, ...]:
    """Those of these that are videos, recordings or posts, each once."""
    embeds = (_embed_of(embedding.element, base) for embedding in embeddings)
    return tuple(dict.fromkeys(embed for embed in embeds if embed))


def _atom_at(embedding: Embedding, elements: Elements) -> int | None:
    """Where it stands among the atoms; None if that is beside the article, or outside the graph."""
    parent = elements.index.get(embedding.parent)
    if parent is None or elements.roles.item(parent) & _BESIDE_THE_ARTICLE:
        return None
    if embedding.previous is not None and embedding.previous in elements.index:
        return int(elements.end[elements.index[embedding.previous]])
    return int(elements.start[parent])


def _embed_of(element: Element, base: str | None) -> Embed | None:
    if element.tag == "blockquote":
        return _quoted_post(element, base)
    url = next(_media_urls(element, base), None)
    if url is None:
        return None
    if element.tag in ("video", "audio"):
        return Embed(EmbedKind(element.tag), url)
    without_query = url.partition("?")[0]
    for kind, words in _FRAME_KINDS.items():
        if words.search(without_query):
            return Embed(kind, url)
    if _PLAYER_PERMISSIONS.search(element.attr("allow") or ""):
        return Embed(EmbedKind.VIDEO, url)
    return None


def _media_urls(element: Element, base: str | None) -> Iterator[str]:
    for holder in (element, *element.iter_elements("source")):
        for name in _URL_ATTRIBUTES:
            written = holder.attr(name)
            url = resolve(written, base) if written else None
            if url:
                yield url
    # The Flash players of old archives.
    for parameter in element.select("param[name=movie i]"):
        url = resolve(parameter.attr("value") or "", base)
        if url:
            yield url


def _quoted_post(quote: Element, base: str | None) -> Embed | None:
    if not _POST_CLASS.search(quote.attr("class") or ""):
        return None
    # A post's own link comes last, after any that its text has.
    links = [link.attr("href") for link in quote.iter_elements("a")]
    for written in (*map(quote.attr, _PERMALINK_ATTRIBUTES), *reversed(links)):
        url = resolve(written, base) if written and _POST_URL.search(written) else None
        if url:
            return Embed(EmbedKind.POST, url)
    return None

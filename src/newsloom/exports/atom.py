"""Articles as an Atom feed (RFC 4287)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape
from itertools import chain, islice

from newsloom import clock
from newsloom.records import Article
from newsloom.records.blocks import as_html

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The feed's own time stands before its entries, so it is taken from as many as are cheap to hold.
_LOOKAHEAD = 100


def as_atom(articles: Iterable[Article], title: str, own_url: str) -> Iterator[bytes]:
    """The pieces of a feed. `own_url` is its id, and its link to itself if it is a web URL."""
    stream = iter(articles)
    first = list(islice(stream, _LOOKAHEAD))
    self_link = f'<link rel="self" href="{_text(own_url)}"/>' if own_url.startswith("http") else ""
    updated = max((each.fetched_at for each in first if each.fetched_at), default=clock.now())
    yield (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:newsloom="urn:newsloom">'
        f"{_element('title', title)}{_element('id', own_url)}{_element('updated', _time(updated))}{self_link}\n"
    ).encode()
    yield from (_entry(article).encode() for article in chain(first, stream))
    yield b"</feed>\n"


def _entry(article: Article) -> str:
    """Atom needs a zone, and none is invented: without one, only the time of fetching is given."""
    published = datetime.fromisoformat(article.published) if article.published else None
    parts = [
        _element("id", article.url or ""),
        f'<link href="{_text(article.url or "")}"/>',
        _element("title", article.title or article.url or ""),
        _element("updated", _time(article.fetched_at or clock.now())),
        _element("published", _time(published)) if published and published.tzinfo else "",
        *(
            f"<author>{_element('name', name)}</author>"
            for name in article.authors or [article.source or article.site or ""]
        ),
        _element("summary", article.summary) if article.summary else "",
        *(f'<category term="{_text(tag)}"/>' for tag in article.tags),
        *(f'<link rel="related" title="{embed.kind}" href="{_text(embed.url)}"/>' for embed in article.embeds),
        f"<source>{_element('title', article.site_name)}</source>" if article.site_name else "",
        _element("newsloom:id", str(article.id)) if article.id else "",
        _element("newsloom:removed_at", _time(article.removed_at)) if article.removed_at else "",
        f'<content type="html">{_text(as_html(article.blocks))}</content>',
    ]
    return f"<entry>{''.join(parts)}</entry>\n"


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _element(name: str, text: str) -> str:
    return f"<{name}>{_text(text)}</{name}>"


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("", text))

"""The stored pages as a WARC file."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from newsloom import __version__
from newsloom.records import Article

if TYPE_CHECKING:
    from newsloom.store import Store

_INFO = (
    f"software: newsloom/{__version__}\r\nformat: WARC File Format 1.1\r\n"
    "description: Bodies are as stored, perhaps rendered. Of the HTTP heads, only Content-Type is the site's own.\r\n"
)


def as_warc(articles: Iterable[Article], store: Store) -> Iterator[bytes]:
    """Each piece is one whole record."""
    yield _record("warcinfo", _INFO.encode(), {"Content-Type": "application/warc-fields"})
    for article in articles:
        for page in store.pages.documents_by_id(article.id):
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {page.content_type or 'text/html'}\r\n"
            headers = {
                "WARC-Target-URI": page.url,
                "WARC-Date": f"{page.fetched_at:%Y-%m-%dT%H:%M:%SZ}",
                "Content-Type": "application/http; msgtype=response",
                **_article_headers(article),
            }
            yield _record("response", f"{head}Content-Length: {len(page.html)}\r\n\r\n".encode() + page.html, headers)


def _article_headers(article: Article) -> dict[str, str]:
    """What only the store knows of an article. All else can be read from its pages."""
    headers = {"Newsloom-Article-ID": str(article.id)} if article.id else {}
    if article.removed_at:
        headers["Newsloom-Removed-At"] = f"{article.removed_at:%Y-%m-%dT%H:%M:%SZ}"
    return headers


def _record(kind: str, block: bytes, headers: dict[str, str]) -> bytes:
    from fastwarc.warc import WarcRecord, WarcRecordType  # slow to import, and only this format needs it

    record = WarcRecord()
    record.init_headers(getattr(WarcRecordType, kind))
    record.set_bytes_content(block)
    for name, value in headers.items():
        record.headers[name] = value
    written = io.BytesIO()
    record.write(written, checksum_data=True)
    return written.getvalue()

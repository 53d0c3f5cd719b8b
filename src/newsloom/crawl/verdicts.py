"""What a fetched page is, given both the page itself and how the crawl came to it."""

from __future__ import annotations

from newsloom.reader.reader import FetchedPage
from newsloom.records import Kind
from newsloom.store.url_records import NamedBy, UrlRecord
from newsloom.urls import is_home, url_pattern

_SURE_ARTICLE = 0.9
_SURE_NOISE = 0.98
_SURE_BODY = 0.5


def why_not_news(entry: UrlRecord, opened: FetchedPage) -> str | None:
    """A dated page that a list or feed names as a story has the benefit of the doubt, unless it is a list itself."""
    if is_home(opened.document.url):
        return "it leads to the home page"
    article = opened.article
    is_dated = article.published or (entry.named_by is NamedBy.FEED and entry.day)
    is_vouched = entry.named_by in {NamedBy.LIST, NamedBy.FEED} and is_dated and article.body
    if article.kind is Kind.NEWS or not is_vouched or article.evidence["kind"].confidence >= _SURE_NOISE:
        return article.kind.why_dropped
    is_list = article.evidence["body"].confidence < _SURE_BODY and opened.is_mostly_article_links
    return article.kind.why_dropped if is_list else None


def is_surely_article(opened: FetchedPage) -> bool:
    """A section that was stored as a story would never be read again, so its address or its body must be a story's."""
    has_article_url = not set(url_pattern(opened.document.url).partition("/")[2]).isdisjoint("0*")
    if not has_article_url and opened.is_mostly_article_links:
        return False
    article = opened.article
    if article.kind is not Kind.NEWS or not article.published or article.evidence["kind"].confidence < _SURE_ARTICLE:
        return False
    return has_article_url or article.evidence["body"].confidence >= _SURE_ARTICLE

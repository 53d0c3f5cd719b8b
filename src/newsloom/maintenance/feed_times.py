"""Gives an article whose page has no date the time of publication that its feed gave."""

from __future__ import annotations

from dataclasses import replace

from newsloom.records import Article, Evidence, Supplier

# It is the site's own word, but some feeds restamp an entry when it is edited.
_CONFIDENCE = 0.85


def with_feed_time(article: Article, published: str | None) -> Article:
    if article.published or not published:
        return article
    evidence = {**article.evidence, "published": Evidence(Supplier.FEED, _CONFIDENCE)}
    return replace(article, published=published, evidence=evidence)


def feed_time_of(article: Article) -> str | None:
    """The article's time, if it came from a feed."""
    evidence = article.evidence.get("published")
    return article.published if evidence and evidence.supplier is Supplier.FEED else None

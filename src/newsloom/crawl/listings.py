"""Takes the articles that a feed or a sitemap names into the crawl."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from newsloom.crawl.feeds import Listing
from newsloom.crawl.frontier import Frontier
from newsloom.crawl.new_dates import NewDates
from newsloom.crawl.state import CrawlState
from newsloom.store.url_records import UrlRecord

# Each batch of a sitemap is one transaction, which keeps other sites waiting for a moment only.
_SITEMAP_BATCH = 5000


class NamedArticles(NamedTuple):
    """Of a sitemap, only the newest article of each batch is given."""

    articles: list[UrlRecord]
    new: list[UrlRecord]


def take_articles(state: CrawlState, listing: Listing, last_read_at: datetime | None) -> NamedArticles:
    """Queues the new articles, and makes those due whose dates have changed."""
    new_dates = NewDates(state.store, last_read_at)
    watched = replace(listing, articles=new_dates.watch(listing.articles))
    records = map(state.parameters.with_site_key, state.discovery.articles_in(watched))
    offer = _offer_feed if listing.is_feed else _offer_sitemap
    named = offer(state.frontier, records)

    state.changed_articles |= {each.key: each for each in new_dates.changed_articles()}
    if listing.is_feed:
        new_dates.fill_in_missing()
    return named


def _offer_feed(frontier: Frontier, records: Iterator[UrlRecord]) -> NamedArticles:
    articles = list(records)
    new = frontier.unknown(articles)
    frontier.offer(articles)
    return NamedArticles(articles, new)


def _offer_sitemap(frontier: Frontier, records: Iterator[UrlRecord]) -> NamedArticles:
    articles = []
    new = []
    while batch := list(islice(records, _SITEMAP_BATCH)):
        articles += _newest(batch)
        new += _newest(frontier.offer_backlog(batch))
    frontier.load_backlog()
    return NamedArticles(articles, new)


def _newest(records: Sequence[UrlRecord]) -> list[UrlRecord]:
    dated = [record for record in records if record.day]
    if dated:
        return [max(dated, key=lambda record: record.day or date.min)]
    return list(records[:1])

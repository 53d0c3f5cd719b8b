"""The order in which URLs are fetched: the newest articles first."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

# Google's news sitemaps hold two days.
_FRESH_DAYS = 2
# After the pages of any ordinary list.
_UNDATED_ARCHIVE_ROUND = 1000
_LAST_ROUND = 1_000_000


class Rank(NamedTuple):
    """The lowest is fetched first."""

    round: int
    """Feeds are in round 0, the first pages of all lists in round 1, their second pages in round 2, and so on."""
    depth: int = 0
    is_article: bool = False
    attempts: int = 0
    """So that a few URLs that always fail cannot use up the requests to a site that seems to refuse us."""
    age_days: int = 0


def rank_of(record: UrlRecord, now: datetime) -> Rank:
    age_days = max(0, (now.date() - record.day).days) if record.day else None
    attempts = record.attempts if record.is_article else 0
    if record.kind is UrlKind.FEED:
        return Rank(0)
    if record.is_article and record.state is State.SKIPPED:
        return Rank(_LAST_ROUND, is_article=True)
    if record.kind is not UrlKind.SITEMAP and record.named_by is not NamedBy.SITEMAP:
        return Rank(record.page_number, record.depth, record.is_article, attempts, age_days or 0)

    is_main_sitemap = record.depth == 0 or "news" in record.key.partition("/")[2]
    if record.kind is UrlKind.SITEMAP and age_days is None and is_main_sitemap:
        return Rank(0)
    return Rank(_sitemap_round(age_days), 0, record.is_article, attempts, age_days or 0)


def _sitemap_round(age_days: int | None) -> int:
    """A sitemap holds the whole archive, which takes its turn among the lists' pages: a week for each round."""
    if age_days is None:
        return _UNDATED_ARCHIVE_ROUND
    if age_days <= _FRESH_DAYS:
        return 1
    return 2 + age_days // 7

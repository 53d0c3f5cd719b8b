"""The order in which URLs are fetched: the newest articles first."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord
from newsloom.urls.lists import is_secondary_list_url

# Google's news sitemaps hold two days.
_FRESH_DAYS = 2
# After the pages of any ordinary list.
_UNDATED_ARCHIVE_ROUND = 1000
# The start page's own list and the sitemaps come first, each to its end. Then the sections' archives, then the lists
# that mostly repeat those, and last the articles that were put off. No list has as many pages as lie between.
_SECTION_ROUND = 1_000_000
_SECONDARY_ROUND = 2_000_000
AFTER_ALL_LISTS = 3_000_000
"""As its `page_number`, this makes a doubtful article wait until every list is read."""
_LAST_ROUND = 4_000_000


class Rank(NamedTuple):
    """The lowest is fetched first."""

    round: int
    """Feeds are in round 0, the first pages of the main lists in round 1, and an article in that of its list's page."""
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
    if record.kind is UrlKind.LIST:
        return Rank(_list_round(record), record.depth)
    if record.kind is not UrlKind.SITEMAP and record.named_by is not NamedBy.SITEMAP:
        return Rank(record.page_number, record.depth, record.is_article, attempts, age_days or 0)

    is_main_sitemap = record.depth == 0 or "news" in record.key.partition("/")[2]
    if record.kind is UrlKind.SITEMAP and age_days is None and is_main_sitemap:
        return Rank(0)
    return Rank(_sitemap_round(age_days), 0, record.is_article, attempts, age_days or 0)


def is_main_list_page(record: UrlRecord) -> bool:
    """Whether it is of the start page's own list, or the first page of a section that is known to matter."""
    if record.depth == 0:
        return True
    if record.page_number > 1:
        return False
    has_own_pace = record.state is State.READ and record.due_at is not None
    return has_own_pace or (record.depth == 1 and not is_secondary_list_url(record.url))


def _list_round(record: UrlRecord) -> int:
    if is_main_list_page(record):
        return record.page_number
    return record.page_number + (_SECONDARY_ROUND if is_secondary_list_url(record.url) else _SECTION_ROUND)


def _sitemap_round(age_days: int | None) -> int:
    """A sitemap holds the whole archive, which takes its turn among the lists' pages: a week for each round."""
    if age_days is None:
        return _UNDATED_ARCHIVE_ROUND
    if age_days <= _FRESH_DAYS:
        return 1
    return 2 + age_days // 7

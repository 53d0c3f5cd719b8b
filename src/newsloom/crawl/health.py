"""Whether a watched site has fallen silent, and the likely cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import pairwise

from newsloom.crawl.options import CrawlSummary
from newsloom.store import Store
from newsloom.store.url_records import NamedBy, State, UrlRecord

NO_ARTICLE_LINKS = "it links to no story"
NO_MORE_ARTICLE_LINKS = "it no longer links to any story"
_MIN_LOST = 5
_ARTICLES = 50


def commonest_reasons(entries: Iterable[UrlRecord]) -> str:
    reasons = Counter(entry.reason for entry in entries if entry.reason and entry.named_by is not NamedBy.GUESS)
    return "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common(3))


def problem_of(store: Store, summary: CrawlSummary, last_story_at: datetime, now: datetime) -> str | None:
    """For a site that was reached, in a run that stored nothing."""
    if summary.start and summary.start.reason == NO_MORE_ARTICLE_LINKS:
        return "the start page no longer links to any story; it may be a consent wall, a block or a notice"
    site = summary.start.site if summary.start else ""
    latest = store.pages.latest(site, [State.FAILED, State.DROPPED, State.SKIPPED], _ARTICLES)
    lost = [e for e in latest if e.quiet_since and e.quiet_since > last_story_at and e.named_by is not NamedBy.GUESS]
    if len(lost) >= _MIN_LOST:
        return f"none of its newest {len(lost)} stories was stored: {commonest_reasons(lost)}"
    if now - last_story_at < timedelta(days=1) or now - last_story_at < 1.5 * _longest_gap(store, site):
        return None
    cause = commonest_reasons(lost) or "its lists name nothing new, so it may have stopped publishing or moved"
    return f"no story since {last_story_at:%Y-%m-%d}, which is long for this site: {cause}"


def _longest_gap(store: Store, site: str) -> timedelta:
    """Among its latest stories. Two days at the least if they span under a week, which shows no weekend."""
    days = [date.fromisoformat(stamp[:10]) for stamp in store.publication_times(site, _ARTICLES)]
    if len(days) < 2:
        return timedelta(weeks=2)
    longest = max(newer - older for newer, older in pairwise(days))
    return longest if days[0] - days[-1] >= timedelta(weeks=1) else max(longest, timedelta(days=2))

"""Says why a site yields nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import pairwise

from newsloom.crawl.blocking import MIN_REFUSALS_TO_FLAG, recent_refusals
from newsloom.crawl.options import CrawlSummary
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.url_records import NamedBy, State, UrlRecord

# A few job adverts in a row are usual.
_MIN_LOST_ARTICLES = 5
# Some weeks of a small site, so that its usual pauses are among them.
_RECALLED_ARTICLES = 50
_MIN_SILENCE = timedelta(days=1)
# A silence is unusual if it is half as long again as the longest recent one.
_UNUSUAL_SILENCE_FACTOR = 1.5
_WEEKEND = timedelta(days=2)
_ASSUMED_GAP = timedelta(weeks=2)
_SHOWN_CAUSES = 3


def why_blocked(store: Store, site: str, *, was_stopped: bool) -> Message | None:
    """None unless the site refuses us. `was_stopped` says that the run has left URLs unfetched for that."""
    refusals = recent_refusals(store, site)
    if len(refusals) >= MIN_REFUSALS_TO_FLAG:
        return Message(Reason.BLOCKED, causes=_commonest_reasons(refusals))
    if was_stopped:
        failed = store.pages.recent(site, _RECALLED_ARTICLES, State.FAILED)
        return Message(Reason.BLOCKED, causes=_commonest_reasons(failed))
    return None


def why_no_articles(store: Store, site: str) -> Message | None:
    """For a site of which nothing is stored. None if that is because of the period that the user chose."""
    if store.pages.recent(site, 1, State.OUT_OF_RANGE):
        return None
    causes = _commonest_reasons(record for record in store.pages.all(site=site) if record.state is not State.READ)
    return Message(Reason.NO_ARTICLE_FOUND, causes=causes) if causes else Message(Reason.NO_LINK_FOUND)


def why_silent(store: Store, summary: CrawlSummary, last_article_at: datetime, now: datetime) -> Message | None:
    """For a watched site that was reached in a turn that stored nothing. None if that is nothing unusual."""
    if summary.start is None:
        return None
    if summary.start.has_reason(Reason.NO_MORE_ARTICLE_LINKS):
        return Message(Reason.START_PAGE_EMPTY)
    site = summary.start.site
    lost = _lost_since(store, site, last_article_at)
    causes = _commonest_reasons(lost)
    if len(lost) >= _MIN_LOST_ARTICLES:
        return Message(Reason.NEWEST_NOT_STORED, count=len(lost), causes=causes)
    silence = now - last_article_at
    if silence < _MIN_SILENCE or silence < _UNUSUAL_SILENCE_FACTOR * _longest_gap(store, site):
        return None
    last_published_at = store.overview.last_article_times(site).get(site, last_article_at)
    return Message(Reason.SILENT, day=str(last_published_at.date()), causes=causes or [Message(Reason.NOTHING_NEW)])


def _lost_since(store: Store, site: str, moment: datetime) -> list[UrlRecord]:
    """The article URLs that were first tried after the moment, and not stored."""
    states = [State.FAILED, State.GONE, State.FORBIDDEN, State.DROPPED, State.SKIPPED]
    return [
        record
        for record in store.pages.latest_articles(site, states, _RECALLED_ARTICLES)
        if record.quiet_since and record.quiet_since > moment and record.named_by is not NamedBy.GUESS
    ]


def _commonest_reasons(records: Iterable[UrlRecord]) -> list[Message]:
    reasons = Counter(record.reason for record in records if record.reason and record.named_by is not NamedBy.GUESS)
    return [Message(Reason.COUNTED, cause=reason, count=count) for reason, count in reasons.most_common(_SHOWN_CAUSES)]


def _longest_gap(store: Store, site: str) -> timedelta:
    """Between the days of the site's latest articles."""
    days = [date.fromisoformat(published[:10]) for published in store.publication_times(site, _RECALLED_ARTICLES)]
    if len(days) < 2:
        return _ASSUMED_GAP
    longest = max(newer - older for newer, older in pairwise(days))
    has_seen_a_weekend = days[0] - days[-1] >= timedelta(weeks=1)
    return longest if has_seen_a_weekend else max(longest, _WEEKEND)

"""Whether a URL that an earlier run has met is fetched in this one."""

from __future__ import annotations

from datetime import datetime

from newsloom.crawl.options import CrawlOptions
from newsloom.crawl.retries import is_fresh_failure
from newsloom.crawl.schedule import is_due
from newsloom.records.period import Period
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord


def should_fetch(earlier: UrlRecord, linked: UrlRecord | None, options: CrawlOptions, now: datetime) -> bool:
    """`linked` is the URL as a page of this run names it, or None if only the store does."""
    if linked and (is_misjudged_page(earlier, linked) or _was_only_a_guess(earlier, linked)):
        return True
    # A user may have listed a section among articles, which must not hide it from a crawl.
    if earlier.listed_host and earlier.state is State.DROPPED and linked and not linked.is_article:
        return True
    match earlier.state:
        case State.WAITING:
            return True
        case State.STORED:
            return False
        case State.EXCLUDED:
            return not options.url_filter.leaves_out(earlier.url, is_article=earlier.is_article)
        case State.READ:
            return _should_read_again(earlier, linked, options, now)
        case State.OUT_OF_RANGE:
            # The day of a page that was fetched is sure. Any other is judged anew when it is queued.
            return earlier.checked_at is None or not options.period.excludes(earlier.day)
        case State.DROPPED | State.DUPLICATE:
            return earlier.due_at is not None and is_due(earlier, now)
        case State.SKIPPED:
            return is_due(earlier, now)
    return _should_retry(earlier, linked, options, now)


def is_misjudged_page(earlier: UrlRecord, linked: UrlRecord) -> bool:
    """Whether a list's next page was once taken for an article that is no news, which would end the list there."""
    is_next_page = linked.kind is UrlKind.LIST and linked.page_number > 1
    is_by_user = earlier.named_by is NamedBy.REVIEW
    return is_next_page and earlier.is_article and earlier.state in (State.DROPPED, State.SKIPPED) and not is_by_user


def is_outside_period(record: UrlRecord, period: Period) -> bool:
    """Judges by the day that a feed, a sitemap or the URL gives. It may be in another zone, hence the margin."""
    if period.is_before(record.day, margin_days=1):
        return True
    return record.is_article and record.day_is_exact and period.is_after(record.day, margin_days=1)


def _was_only_a_guess(earlier: UrlRecord, linked: UrlRecord) -> bool:
    """A guess that gave nothing gets no second look, unless a list, a feed or a sitemap comes to name it."""
    gave_nothing = earlier.is_article and earlier.state in (State.GONE, State.DROPPED, State.SKIPPED)
    return gave_nothing and earlier.named_by is NamedBy.GUESS and linked.named_by is not NamedBy.GUESS


def _should_read_again(earlier: UrlRecord, linked: UrlRecord | None, options: CrawlOptions, now: datetime) -> bool:
    if linked and linked.kind is UrlKind.SITEMAP and linked.day and earlier.checked_at:
        # Its index says when it last changed.
        if (earlier.checked_at.date() - linked.day).days > 1:
            return False
        if linked.day != earlier.day:
            return True
    named = linked or earlier
    has_own_pace = options.only_due and named.page_number == 1 and named.start == earlier.start
    return not has_own_pace or is_due(earlier, now)


def _should_retry(earlier: UrlRecord, linked: UrlRecord | None, options: CrawlOptions, now: datetime) -> bool:
    # Without its sections and feeds a site falls silent, so a run that reads all lists also tries those that failed.
    if not earlier.is_article and not options.only_due and (linked or earlier.due_at):
        return True
    # Asking robots.txt costs no request.
    if earlier.state is State.FORBIDDEN and not options.is_watched:
        return True
    if not options.is_watched and is_fresh_failure(earlier, now):
        return True
    return is_due(earlier, now)

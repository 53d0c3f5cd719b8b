"""Follows the log of changes, and queues each new article for the alerts that it matches."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime, timedelta

from newsloom.maintenance.alerts.notices import query_of
from newsloom.records.alerts import Alert
from newsloom.records.changes import Cause, Change, ChangeKind
from newsloom.store import Store
from newsloom.store.search.query import Query, matching

MAX_AGE = timedelta(days=2)
"""When it is stored. Collecting an archive must not flood the receivers."""

# About a second of work, after which what was found is queued and can be sent.
_CHANGES_AT_ONCE = 2000


def queue_matches(store: Store) -> bool:
    """Gives whether more of the log is still to be matched."""
    alerts = store.alerts.all()
    if not alerts:
        return False
    start = min(alert.last_change_id for alert in alerts)
    end = store.changes.end(start)
    if end == start:
        return False
    by_query: dict[Query, list[Alert]] = defaultdict(list)
    for alert in alerts:
        by_query[query_of(alert)].append(alert)
    reached = min(end, start + _CHANGES_AT_ONCE)
    matches = []
    for change in store.changes.between(start, reached):
        if change.id is None or not _may_be_news(store, change):
            continue
        for query in matching(by_query, change.article):
            matches += [(alert, change.id) for alert in by_query[query] if change.id > alert.after_article_id]
    store.alerts.queue(matches, [alert.id for alert in alerts], reached)
    return reached < end


def _may_be_news(store: Store, change: Change) -> bool:
    """A correction counts too, since a developing story may gain the words only then."""
    if change.change is ChangeKind.REMOVED or change.cause is Cause.REGROUPED or change.article.removed_at:
        return False
    oldest = change.at - MAX_AGE
    if change.article.published is None:
        day = store.alerts.listed_day(change.id)
        return day is not None and day >= oldest.date()
    published = datetime.fromisoformat(change.article.published)
    if published.tzinfo:
        return published >= oldest
    # Without a zone or an hour, only the day can be compared.
    return published.date() >= oldest.date()

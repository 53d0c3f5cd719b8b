"""Where a page of a list stands against the user's period, by the days of its articles and of an earlier page's.

Most lists run from new to old. One that runs the other way shows it by its second page, or within its first.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from newsloom.records.period import Period


def is_past(period: Period, days: Sequence[date], days_before: Sequence[date]) -> bool:
    """Whether the list has left the period behind."""
    if not days:
        return False
    runs_old_to_new = days[0] < days[-1]
    if days_before:
        runs_old_to_new = min(days) >= max(days_before) > min(days_before)
    return all(map(period.is_after if runs_old_to_new else period.is_before, days))


def is_short_of(period: Period, days: Sequence[date], days_before: Sequence[date]) -> bool:
    """Whether the list has yet to reach the period. Never so for one that is not in the order of time."""
    if not days or not days_before:
        return False
    # The first page also has the sidebar's articles, of any age, so its middle day stands for it.
    middle_before = sorted(days_before)[len(days_before) // 2]
    if all(map(period.is_after, days)):
        return max(days) <= middle_before
    return all(map(period.is_before, days)) and min(days) > middle_before

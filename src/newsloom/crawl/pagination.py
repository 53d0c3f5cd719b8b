"""Follows lists from page to page, and decides how far.

The start page's own list is followed to its end. Any other goes on while it names articles that no list has named,
or while its family has earned requests. Otherwise it is only sampled, and then left unfinished. A list that has not
yet reached the user's period is searched for it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from newsloom.crawl.frontier import Frontier
from newsloom.crawl.list_budget import ListBudget, Sample
from newsloom.crawl.list_order import is_past, is_short_of
from newsloom.crawl.options import CrawlSummary
from newsloom.crawl.priority import is_main_list_page
from newsloom.crawl.seeking import Seek
from newsloom.records.period import Period
from newsloom.store.url_records import HOLDS_ARTICLE, NamedBy, State, UrlRecord
from newsloom.urls import url_key
from newsloom.urls.lists import PageUrls, list_family

# One page may repeat the home page's articles. Two in a row are a calendar, or the pages behind a list's end.
_MAX_PAGES_WITHOUT_ARTICLES = 2
_MAY_BE_ARTICLE = (*HOLDS_ARTICLE, State.WAITING, State.FAILED)
_UNWANTED = (State.OUT_OF_RANGE, State.EXCLUDED)


@dataclass
class _List:
    """What the pages of one list have named so far."""

    family: str
    url: str = ""
    """Of the latest page. Empty while this run has read none."""
    seen: set[str] = field(default_factory=set)
    """A sidebar names the same articles on every page, and those say nothing about the list."""
    own: tuple[str, ...] = ()
    """The keys of the latest page's own articles."""
    own_before: tuple[str, ...] = ()
    new: Sequence[str] = ()
    """The keys that the latest page was the first to name."""
    pages_without_articles: int = 0
    is_followed_to_end: bool = False
    seek: Seek | None = None
    may_seek: bool = True

    def add_page(self, url: str, keys: Sequence[str], new: Sequence[str]) -> None:
        self.url = url
        self.own_before = self.own
        self.own = tuple(key for key in keys if key not in self.seen)
        self.seen.update(self.own)
        self.new = new
        self.pages_without_articles = 0 if self.own else self.pages_without_articles + 1


class Paginator:
    def __init__(self, frontier: Frontier, period: Period, summary: CrawlSummary) -> None:
        self._frontier = frontier
        self._period = period
        self._budget = ListBudget(summary, self._count_finds)
        self._lists: dict[str, _List] = {}
        """By the key of each list's next page."""
        self._parked: dict[str, list[UrlRecord]] = defaultdict(list)
        self._probe: tuple[UrlRecord, _List] | None = None
        self._main_list_has_period = False

    def follow(self, page: UrlRecord, keys: Sequence[str], new: Sequence[str], next_page: UrlRecord | None) -> None:
        """Queues the page after one that named these articles, unless it cannot have any that are new."""
        listed = self._lists.pop(page.key, None) or _List(list_family(page.url))
        listed.add_page(page.url, keys, new)
        # The first lists that a run reads are bound to name new articles, which says nothing of their family.
        if not is_main_list_page(page):
            self._budget.note_new_links(listed.family, new)
        if next_page is None or listed.pages_without_articles >= _MAX_PAGES_WITHOUT_ARTICLES:
            return
        # If a page names nothing new since the last run, nothing has moved on to the pages behind it.
        earlier_page, *earlier_articles = self._frontier.earlier([next_page.key, *listed.own])
        was_read = earlier_page is not None and earlier_page.state is State.READ
        if was_read and earlier_articles and all(earlier_articles):
            return
        self._queue(next_page, listed)

    def note_article_taken_for_list(self, record: UrlRecord) -> None:
        """Its family may hold more such."""
        self._budget.note_new_links(list_family(record.url), [record.key])

    def plan(self, page: UrlRecord) -> UrlRecord | None:
        """What to do when a list's page comes up.

        Gives the page to fetch it, a probe to fetch that first, or the page as out of range to record it so.
        None says that it has been set aside.
        """
        listed = self._lists.get(page.key) or _List(list_family(page.url))
        if page.has_been_asked_for:
            self._lists[page.key] = replace(listed, is_followed_to_end=True)
            return page
        if listed.seek is None:
            days = self._days(listed.own)
            days_before = self._days(listed.own_before)
            if is_past(self._period, days, days_before):
                # With a day, a later run that reaches further back takes the page up again.
                return _out_of_range(page, max(days) if self._period.is_before(max(days)) else None)
            if page.depth == 0 and page.page_number > 2 and not all(map(self._period.excludes, days)):
                self._main_list_has_period = True
            self._begin_seek(page, listed, is_for_period=is_short_of(self._period, days, days_before))
        if listed.seek and (instead := self._go_on_seeking(page, listed, listed.seek)):
            return instead
        if self._is_worth_reading(page, listed) or self._pay_for(listed):
            return page
        self._frontier.settle(page)
        self._parked[listed.family].append(page)
        return None

    def is_probe(self, record: UrlRecord) -> bool:
        return self._probe is not None and self._probe[0].key == record.key

    def note_probe(self, keys: Sequence[str], new: Sequence[str], next_page: UrlRecord | None) -> None:
        """Takes what the latest probe named. It is not stored as read, since the pages around it were not."""
        assert self._probe is not None
        _, listed = self._probe
        assert listed.seek is not None
        self._probe = None
        listed.seek.note_answer([key for key in keys if key not in listed.seen], new, next_page)
        self._budget.note_new_links(listed.family, new)

    def unpark(self) -> bool:
        """Queues the pages that were set aside and whose family has since earned requests. False if there is none."""
        families = list(filter(self._budget.has_earned, self._parked))
        for family in families:
            for page in self._parked.pop(family):
                self._frontier.requeue(page)
        return bool(families)

    def take_parked(self) -> list[UrlRecord]:
        """The pages that are still set aside, which this run will not read."""
        parked = [page for pages in self._parked.values() for page in pages if self._frontier.get(page.key) is page]
        self._parked.clear()
        return parked

    def _queue(self, page: UrlRecord, listed: _List) -> None:
        self._lists[page.key] = listed
        self._frontier.offer_as_list(page)

    def _is_worth_reading(self, page: UrlRecord, listed: _List) -> bool:
        if is_main_list_page(page) or listed.is_followed_to_end:
            return True
        if page.page_number == 1:
            return page.state is State.FAILED
        if page.checked_at is not None:
            return True
        if not listed.url:
            # An earlier run was stopped at this page, or was kept from it by its period.
            return page.state is not State.SKIPPED
        return self._count_finds(listed.new) > 0

    def _pay_for(self, listed: _List) -> bool:
        if self._budget.has_earned(listed.family):
            self._budget.spend_earned(listed.family)
        elif self._budget.may_sample(listed.family, Sample.PAGE) and listed.may_seek:
            self._budget.spend_sample(listed.family, Sample.PAGE)
        else:
            return False
        return True

    def _begin_seek(self, page: UrlRecord, listed: _List, *, is_for_period: bool) -> None:
        urls = PageUrls.following(listed.url, page.url)
        if urls is None or page.page_number <= 2 or not listed.own or not listed.may_seek:
            return
        is_funded = self._is_worth_reading(page, listed) or self._budget.has_earned(listed.family)
        if is_funded and not is_for_period:
            return
        if is_funded or self._budget.may_sample(listed.family, Sample.PROBE):
            listed.seek = Seek(urls, is_for_period)

    def _go_on_seeking(self, page: UrlRecord, listed: _List, seek: Seek) -> UrlRecord | None:
        """Gives the next probe, or the page as out of range. None if the page is to be planned as any other."""
        if probed := seek.probed:
            if not seek.is_for_period and self._count_finds(probed.new):
                listed.seek = None
                listed.is_followed_to_end = True
                return None
            seek.narrow(is_useless=self._is_useless(probed.own, listed, seek))
        if url := seek.next_url():
            self._budget.spend_sample(listed.family, Sample.PROBE)
            # With the number of the page before, its articles are fetched before this page comes up again.
            probe = replace(page, key=url_key(url), url=url, named_by=NamedBy.GUESS, page_number=page.page_number - 1)
            probe = replace(probe, etag=None, last_modified=None)
            self._probe = (probe, listed)
            return probe

        listed.seek = None
        if not seek.is_for_period or seek.last_useless is None:
            listed.may_seek = False
            listed.is_followed_to_end = seek.is_for_period
            return None
        if resumed := seek.last_useless.next_page:
            listed.add_page("", seek.last_useless.own, ())
            self._queue(replace(resumed, page_number=page.page_number), listed)
        return _out_of_range(page, None)

    def _is_useless(self, keys: Sequence[str], listed: _List, seek: Seek) -> bool:
        days = self._days(keys)
        if seek.is_for_period:
            return is_short_of(self._period, days, self._days(listed.own))
        return bool(keys) and not is_past(self._period, days, self._days(listed.own))

    def _count_finds(self, keys: Sequence[str]) -> int:
        """Where no main list covers the period, an unwanted article still shows that its list repeats no other."""
        states = _MAY_BE_ARTICLE if self._main_list_has_period else (*_MAY_BE_ARTICLE, *_UNWANTED)
        records = filter(None, map(self._frontier.get, keys))
        return sum(record.is_article and record.state in states for record in records)

    def _days(self, keys: Sequence[str]) -> list[date]:
        records = map(self._frontier.get, keys)
        return [record.day for record in records if record and record.day]


def _out_of_range(page: UrlRecord, day: date | None) -> UrlRecord:
    return replace(page, state=State.OUT_OF_RANGE, reason=None, day=day, checked_at=None)

"""Writes what each visit brought to the store and the frontier. It blocks, so the engine runs it in a thread."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from newsloom.crawl.discovery import FoundLinks
from newsloom.crawl.feeds import read_listing
from newsloom.crawl.listings import take_articles
from newsloom.crawl.retries import with_next_attempt
from newsloom.crawl.schedule import with_next_reading
from newsloom.crawl.state import CrawlState
from newsloom.crawl.visits import Visit
from newsloom.crawl.witnesses import other_urls_with_wall
from newsloom.errors import InputError, RejectedDataError, StoreError
from newsloom.fetch.response import Response
from newsloom.maintenance.recheck import with_first_recheck
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store.adding import Added, FetchedArticle
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.urls import url_key

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._store = state.store
        self._frontier = state.frontier
        self._summary = state.summary
        self._weighed_keys: set[str] = set()

    def record(self, visit: Visit) -> Article | None:
        """Gives the article if it is new."""
        return self._record_or_fail(visit, partial(self._record, visit))

    def record_all(self, visits: Sequence[Visit]) -> None:
        """As `record` for each in turn, but routine articles share their transactions."""
        for is_routine, group in groupby(visits, lambda visit: visit.is_routine):
            pending = list(group)
            if is_routine:
                pending = self._record_together(pending)
            for visit in pending:
                self.record(visit)

    def _record_together(self, visits: list[Visit]) -> list[Visit]:
        """Gives those that are left if one of them has made its transaction fail. They must be recorded one by one."""
        fetched = list(map(_fetched_article, visits))
        done = 0
        while done < len(visits):
            try:
                results = self._store.add_first_articles(fetched[done:])
            except Exception as error:
                if isinstance(error, StoreError) and not isinstance(error, RejectedDataError):
                    raise
                break
            for visit, added in zip(visits[done:], results, strict=False):
                self._record_or_fail(visit, partial(self._note_added, visit, added))
            done += len(results)
        return visits[done:]

    def _record_or_fail(self, visit: Visit, record: Callable[[], Article | None]) -> Article | None:
        """A page that cannot be recorded fails alone, and the site goes on."""
        try:
            return record()
        except RejectedDataError as error:
            reason = Message(Reason.NOT_STORABLE, cause=str(error))
        except StoreError:
            raise
        except InputError as error:
            reason = error.message
        except Exception as error:  # a fault of ours on one odd page
            log.debug("recording %s", visit.record.url, exc_info=True)
            reason = Message(Reason.INTERNAL_ERROR, error=type(error).__name__)
        failed = replace(visit.record, state=State.FAILED, reason=reason, etag=None, last_modified=None, digest=None)
        self.record_without_article(failed, visit.before)
        return None

    def record_without_article(self, record: UrlRecord, before: UrlRecord, kept: Document | None = None) -> None:
        """For a URL that failed, was dropped, or was not fetched."""
        if before.state is State.INCOMPLETE:
            # The pages that are stored stay, whatever has become of the first.
            is_gone = record.state is State.GONE
            record = replace(before, checked_at=record.checked_at, reason=record.reason or before.reason)
            record = with_next_attempt(record, before, is_final=is_gone)
        elif before.state is State.DUPLICATE and record.state is not State.FAILED:
            record = with_next_attempt(replace(before, checked_at=record.checked_at), before)
        else:
            record = with_next_attempt(replace(record, article_id=None), before)
        # A file of another type will be the same tomorrow.
        if record.state is State.DROPPED and kept is None:
            record = replace(record, due_at=None)
        self._store.pages.record([record], [kept] if kept else [])
        self._count(record)
        self._learn(record)

    def offer_article_links(self) -> bool:
        """Queues what articles link to, where no list has named it and its pattern is that of the site's articles."""
        state = self._state
        urls = filter(state.discovery.scope.has_article, state.article_links.take())
        likely = state.discovery.in_articles(filter(state.patterns.is_proven, urls))
        records = map(state.parameters.with_site_key, likely)
        new = self._frontier.unknown([record for record in records if record.key not in self._frontier])
        self._frontier.offer(new)
        return bool(new)

    def record_unfinished_lists(self) -> None:
        """For the pages that were set aside. One that an earlier run has read stays as it is."""
        unread = [page for page in self._state.paginator.take_parked() if page.state is not State.READ]
        reason = Message(Reason.UNFRUITFUL_LIST)
        skipped = [replace(page, state=State.SKIPPED, reason=reason, checked_at=None) for page in unread]
        self._store.pages.record(list(map(with_next_attempt, skipped, unread)))

    def _record(self, visit: Visit) -> Article | None:
        record = visit.record
        if self._state.paginator.is_probe(record):
            self._record_probe(visit.links)
            return None
        if record.is_article and record.digest and self._record_if_wall(visit):
            return None
        if visit.before.is_article and not record.is_article:
            self._state.patterns.learn_list(replace(visit.before, checked_at=record.checked_at))
        if record.is_article and not visit.before.is_article:
            self._state.paginator.note_article_taken_for_list(record)
        if visit.links:
            self._follow_links(visit, visit.links)
        if visit.whole:
            return self._note_added(visit, self._store.add_article(*_fetched_article(visit)))
        if visit.listing:
            self._record_listing(visit, visit.listing)
        elif record.state is not State.READ:
            self.record_without_article(record, visit.before, visit.kept)
        elif not visit.links:
            # It is unchanged, so what was said of its links still holds.
            reason = visit.before.reason if visit.before.state is State.READ else None
            self._record_read(replace(record, reason=reason))
        return None

    def _record_if_wall(self, visit: Visit) -> bool:
        """One text at many URLs is a wall, also at those where it was taken for the page itself."""
        others = other_urls_with_wall(self._store, visit.record)
        if others is None:
            return False
        reason = Message(Reason.SAME_PAGE_AT_MANY_URLS)
        for other in others:
            if other.article_id:
                self._store.dropped.withdraw_wall(other)
            if other.state is State.FAILED:
                continue
            if other.state is State.DROPPED and self._frontier.get(other.key) == other:
                self._summary.dropped -= 1
            waiting = replace(other, state=State.WAITING, article_id=None)
            self.record_without_article(replace(waiting, state=State.FAILED, reason=reason), waiting)
        self.record_without_article(replace(visit.record, state=State.FAILED, reason=reason), visit.before, visit.kept)
        return True

    def _note_added(self, visit: Visit, added: Added) -> Article | None:
        """Tells the crawl what the store has made of an article."""
        assert visit.whole is not None
        record, new = added
        if record.state is State.DUPLICATE and record.digest:
            # Its text is in doubt, so it may be a wall that was stored from another URL.
            record = with_next_attempt(record, visit.before)
            self._store.pages.record([record])

        for document in visit.whole.documents:
            self._frontier.settle(replace(record, key=url_key(document.url), state=State.DUPLICATE))
        if visit.hrefs and self._state.follows_article_links:
            self._state.article_links.add(visit.hrefs)
        self._note_rendering(visit)
        self._count(record)
        self._learn(record)
        if new:
            self._summary.new += 1
        elif record.state is not State.DROPPED:
            self._summary.known += 1
        if visit.kept and visit.reading and record.site == self._state.site.site:
            self._state.repairer.note_article(visit.kept, visit.reading, is_new=new is not None)
        return new

    def _follow_links(self, visit: Visit, links: FoundLinks) -> None:
        with_site_key = self._state.parameters.with_site_key
        articles, new = self._offer_listed_articles(links)
        if articles:
            self._note_rendering(visit)
        next_page = links.next_page and with_site_key(links.next_page)
        self._state.paginator.follow(visit.record, self._promising_keys(articles), self._promising_keys(new), next_page)
        self._frontier.offer(map(with_site_key, links.sections))
        self._try_passed_over(list(map(with_site_key, links.passed_over)))
        if visit.record.state is State.READ:
            self._record_read_links(visit, visit.record, articles, new)

    def _record_probe(self, links: FoundLinks | None) -> None:
        if links is None:
            self._state.paginator.note_probe([], [], None)
            return
        articles, new = self._offer_listed_articles(links)
        next_page = links.next_page and self._state.parameters.with_site_key(links.next_page)
        self._state.paginator.note_probe(self._promising_keys(articles), self._promising_keys(new), next_page)

    def _offer_listed_articles(self, links: FoundLinks) -> tuple[list[UrlRecord], list[UrlRecord]]:
        """Gives the articles that are named, and those that are new."""
        articles = list(map(self._state.parameters.with_site_key, links.articles))
        new = self._frontier.unknown(articles)
        self._frontier.offer(articles)
        return articles, new

    def _promising_keys(self, articles: Sequence[UrlRecord]) -> list[str]:
        return [record.key for record in articles if not self._state.patterns.is_unfruitful(record.url)]

    def _try_passed_over(self, records: list[UrlRecord]) -> None:
        trials = []
        for record in self._frontier.unknown(records):
            if record.key not in self._weighed_keys:
                self._weighed_keys.add(record.key)
                if self._state.patterns.is_worth_trying(record):
                    trials.append(record)
        self._frontier.offer(trials)

    def _record_listing(self, visit: Visit, response: Response) -> None:
        record = replace(visit.record, digest=hashlib.blake2b(response.body, digest_size=12).hexdigest())
        if record.kind is UrlKind.SITEMAP and record.digest == visit.before.digest:
            self._record_read(record)
            return
        listing = read_listing(response.body, response.url, response.content_type)
        if listing is None:
            raise InputError(Reason.NOT_A_LISTING)

        sitemaps = self._state.discovery.sitemaps_in(record, listing)
        self._frontier.offer(sitemaps)
        named, new = take_articles(self._state, listing, visit.before.checked_at)
        if sitemaps or listing.is_feed:
            # An index must be read each time, to go on to the sitemaps that it names.
            record = replace(record, digest=None)
        if sitemaps and not self._state.options.is_watched:
            record = replace(record, etag=None, last_modified=None)
        self._record_read_links(visit, record, [*sitemaps, *named], [*sitemaps, *new])

    def _record_read_links(
        self, visit: Visit, record: UrlRecord, named: Sequence[UrlRecord], new: Sequence[UrlRecord]
    ) -> None:
        if not named:
            had_links = visit.before.state is State.READ and not visit.before.has_reason(Reason.NO_ARTICLE_LINKS)
            reason = Reason.NO_MORE_ARTICLE_LINKS if had_links else Reason.NO_ARTICLE_LINKS
            record = replace(record, reason=Message(reason))
        self._state.scheduler.note(record.key, named, new)
        self._record_read(record)

    def _record_read(self, record: UrlRecord) -> None:
        record = with_next_reading(replace(record, attempts=0, failing_since=None))
        self._store.pages.record([record])
        self._learn(record)

    def _note_rendering(self, visit: Visit) -> None:
        if visit.was_rendered and not self._state.site.rendered:
            self._store.sites.change(visit.record.site, rendered=True)
            self._state.site = replace(self._state.site, rendered=True)

    def _count(self, record: UrlRecord) -> None:
        summary = self._summary
        if record.state is State.DROPPED:
            summary.dropped += 1
        elif record.state is State.OUT_OF_RANGE and record.is_article:
            summary.out_of_range += 1
        elif record.state is State.SKIPPED and record.is_article:
            summary.skipped += 1
        elif record.state in (State.FAILED, State.GONE, State.GIVEN_UP) and record.named_by is not NamedBy.GUESS:
            summary.failed += 1

    def _learn(self, record: UrlRecord) -> None:
        state = self._state
        self._frontier.settle(record)
        state.note_answer(record)
        if not record.is_article:
            return
        state.parameters.learn(record)
        was_unfruitful = state.patterns.is_unfruitful(record.url)
        if released := state.patterns.learn(record):
            self._frontier.offer(released)
        if was_unfruitful and not state.patterns.is_unfruitful(record.url):
            self._release_put_off()

    def _release_put_off(self) -> None:
        """A pattern has turned out to hold news after all."""
        for record in self._store.pages.in_states(self._state.discovery.start, [State.SKIPPED], [UrlKind.ARTICLE]):
            if not self._state.patterns.is_unfruitful(record.url):
                if record.key in self._frontier:
                    self._summary.skipped = max(0, self._summary.skipped - 1)
                waiting = replace(record, state=State.WAITING, reason=None, due_at=None)
                self._store.pages.record([waiting])
                self._frontier.requeue(waiting)


def _fetched_article(visit: Visit) -> FetchedArticle:
    """With the time of its next visit."""
    assert visit.whole is not None
    if visit.record.state is State.INCOMPLETE:
        record = with_next_attempt(visit.record, visit.before, is_final=visit.whole.is_cut_for_good)
    else:
        record = with_first_recheck(replace(visit.record, attempts=0, failing_since=None))
    return FetchedArticle(record, visit.whole.article, visit.whole.documents)

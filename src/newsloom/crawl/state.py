"""All that one crawl knows and learns. Its planner and its recorder share it, and never run at the same time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from newsloom.crawl.article_links import ArticleLinks
from newsloom.crawl.blocking import MIN_REFUSALS_TO_FLAG, BlockDetector, is_refusal, recent_refusals
from newsloom.crawl.discovery import Discovery
from newsloom.crawl.frontier import Frontier
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.pagination import Paginator
from newsloom.crawl.schedule import RecrawlScheduler
from newsloom.crawl.url_parameters import ParameterStats
from newsloom.crawl.url_patterns import UrlPatternStats
from newsloom.maintenance.template_repair import TemplateRepairer
from newsloom.models import Models
from newsloom.store import Store
from newsloom.store.url_records import HOLDS_ARTICLE, State, UrlRecord

# Enough for each URL pattern of a site to be among them, and quick to read.
_RECALLED_URLS = 500
_SUCCESSES = (*HOLDS_ARTICLE, State.DUPLICATE, State.READ)


class CrawlState:
    def __init__(
        self, store: Store, discovery: Discovery, options: CrawlOptions, summary: CrawlSummary, models: Models
    ) -> None:
        site = discovery.scope.site
        self.store = store
        self.discovery = discovery
        self.options = options
        self.summary = summary
        self.site = store.sites.get(site)
        self.frontier = Frontier(store.pages, site, discovery.start, options, summary)
        self.patterns = UrlPatternStats(self._recall)
        self.parameters = ParameterStats(self._recall)
        self.paginator = Paginator(self.frontier, options.period, summary)
        self.article_links = ArticleLinks()
        self.changed_articles: dict[str, UrlRecord] = {}
        """By key, the stored articles to which a feed or a sitemap has given a new date."""
        self.follows_article_links = False
        """Set for a crawl from a page. A user who gives a feed or a sitemap wants what it names, and no more."""
        self.scheduler = RecrawlScheduler(self.frontier.get)
        self.repairer = TemplateRepairer(store, site, models, summary.events)
        self.list_blocking = BlockDetector()

    @cached_property
    def article_blocking(self) -> BlockDetector:
        return BlockDetector(was_blocked=len(recent_refusals(self.store, self.site.site)) >= MIN_REFUSALS_TO_FLAG)

    def blocking_of(self, record: UrlRecord) -> BlockDetector:
        """A site may refuse its articles and still give its lists, whose links must then be kept for later."""
        return self.article_blocking if record.is_article else self.list_blocking

    def note_answer(self, record: UrlRecord) -> None:
        is_read_outside_period = record.state is State.OUT_OF_RANGE and record.checked_at is not None
        if record.state in _SUCCESSES or is_read_outside_period:
            self.blocking_of(record).note_success()
        elif is_refusal(record, self.site.last_read_at):
            self.blocking_of(record).note_refusal(record.url)

    def _recall(self, states: Sequence[State]) -> list[UrlRecord]:
        return self.store.pages.latest_articles(self.site.site, states, _RECALLED_URLS)

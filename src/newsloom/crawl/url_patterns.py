"""What a site's URLs turned out to be, as evidence about other URLs with the same pattern."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from newsloom.store.url_records import NamedBy, State, UrlRecord
from newsloom.urls import url_pattern
from newsloom.urls.lists import is_list_url, list_family

# If a fifth of a pattern's pages were news, 15 in a row would be none only 4 times in 100.
_MIN_NOISE_TO_PUT_OFF = 15
# Keeps a pattern that was put off under watch, at 4% of its cost.
_SAMPLE_EVERY = 25
# One article may be an accident of the classifier.
_MIN_ARTICLES_TO_PROVE = 2
_MIN_SHARE_TO_PROVE = 0.8
# Trials are mostly wasted requests, so a run has only enough to prove a few patterns.
_MAX_TRIALS_A_PATTERN = _MIN_ARTICLES_TO_PROVE
_MAX_TRIALS_A_RUN = 12
# Old articles link to many pages that are gone. Such links are tried while one in ten leads to an article.
_MAX_WRONG_GUESSES_AN_ARTICLE = 10
# Their URLs already look like those of lists, so a few witnesses are enough.
_MIN_LISTS_TO_PROVE = 5

_NEWS = (State.STORED, State.INCOMPLETE, State.OUT_OF_RANGE)

Recall = Callable[[Sequence[State]], Iterable[UrlRecord]]
"""Gives the site's latest article URLs in these states."""


@dataclass
class _Pattern:
    news: int = 0
    noise: set[str] = field(default_factory=set)
    """The keys of the pages that were not news by what they held. A refusal or a wall says nothing."""
    trials: int = 0
    right_guesses: int = 0
    wrong_guesses: int = 0
    put_off: int = 0
    held: list[UrlRecord] = field(default_factory=list)
    """Links that the network passed over, until their pattern proves itself."""

    def count(self, record: UrlRecord) -> None:
        """A duplicate is no noise: the site may have moved its articles to this pattern."""
        if record.checked_at is None:
            return
        if record.state in _NEWS:
            self.news += 1
        if record.state is State.DROPPED:
            self.noise.add(record.key)
        else:
            self.noise.discard(record.key)
        if record.named_by is NamedBy.GUESS:
            self.trials += 1
            if record.state in _NEWS:
                self.right_guesses += 1
            elif record.state in (State.GONE, State.DROPPED, State.DUPLICATE):
                self.wrong_guesses += 1

    @property
    def has_run_out_of_guesses(self) -> bool:
        return self.wrong_guesses >= _MAX_WRONG_GUESSES_AN_ARTICLE * (self.right_guesses + 1)

    @property
    def is_proven(self) -> bool:
        judged = self.news + len(self.noise)
        return self.news >= _MIN_ARTICLES_TO_PROVE and self.news >= _MIN_SHARE_TO_PROVE * judged

    @property
    def is_unfruitful(self) -> bool:
        return not self.news and len(self.noise) >= _MIN_NOISE_TO_PUT_OFF


class UrlPatternStats:
    def __init__(self, recall: Recall) -> None:
        """A run that meets no new link never calls `recall`."""
        self._recall = recall
        self._trials = 0
        self._lists_named_as_articles: Counter[str] = Counter()
        self._families_with_news: set[str] = set()

    @cached_property
    def _patterns(self) -> dict[str, _Pattern]:
        patterns: dict[str, _Pattern] = defaultdict(_Pattern)
        for record in self._recall([*_NEWS, State.DROPPED, State.GONE, State.FAILED]):
            patterns[url_pattern(record.url)].count(record)
        return patterns

    def learn(self, record: UrlRecord) -> list[UrlRecord]:
        """Takes note of what a URL was. Gives the held links that this has made worth fetching."""
        if not record.is_article or record.checked_at is None or record.state is State.SKIPPED:
            return []
        pattern = self._patterns[url_pattern(record.url)]
        pattern.count(record)
        if record.state in _NEWS and is_list_url(record.url):
            self._families_with_news.add(list_family(record.url))
        if not pattern.is_proven:
            return []
        released = pattern.held
        pattern.held = []
        return released

    def is_unfruitful(self, url: str) -> bool:
        return self._patterns[url_pattern(url)].is_unfruitful

    def is_proven(self, url: str) -> bool:
        return self._patterns[url_pattern(url)].is_proven

    def should_put_off(self, record: UrlRecord) -> bool:
        """Whether an article URL is left for later. Now and then one goes through, so that a pattern can recover."""
        pattern = self._patterns[url_pattern(record.url)]
        is_poor_guess = record.named_by is NamedBy.GUESS and pattern.has_run_out_of_guesses
        if not pattern.is_unfruitful and not is_poor_guess:
            return False
        pattern.put_off += 1
        return pattern.put_off % _SAMPLE_EVERY != 0

    def is_worth_trying(self, record: UrlRecord) -> bool:
        """For a link that the network passed over: yes if its pattern is proven, or to find out."""
        pattern = self._patterns[url_pattern(record.url)]
        if pattern.is_proven:
            return True
        has_trials_left = pattern.trials < _MAX_TRIALS_A_PATTERN and self._trials < _MAX_TRIALS_A_RUN
        if has_trials_left and not pattern.noise:
            pattern.trials += 1
            self._trials += 1
            return True
        pattern.held.append(record)
        return False

    def learn_list(self, named_as_article: UrlRecord) -> None:
        """Takes note that a URL led to a list, as many in a sitemap do. To its pattern, that is no news."""
        self.learn(replace(named_as_article, state=State.DROPPED))
        self._lists_named_as_articles[list_family(named_as_article.url)] += 1

    def is_list(self, url: str) -> bool:
        """Whether the URL is spelled like a list's, and others of its family have all been lists."""
        if not self._lists_named_as_articles or not is_list_url(url):
            return False
        family = list_family(url)
        return self._lists_named_as_articles[family] >= _MIN_LISTS_TO_PROVE and family not in self._families_with_news

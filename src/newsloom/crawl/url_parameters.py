"""Learns which doubtful parameters, such as `ref` or `sid`, change nothing on a site."""

from __future__ import annotations

import zlib
from collections import defaultdict
from dataclasses import dataclass, field, replace

from newsloom.crawl.url_patterns import Recall
from newsloom.store.url_records import HOLDS_ARTICLE, State, UrlRecord
from newsloom.urls import url_pattern
from newsloom.urls.keys import doubtful_parameters, loose_key, without_parameters

# Where the parameter is the article's id, all its URLs share one loose key, so it can never have two witnesses.
_MIN_WITNESSES = 2
# Keeps an ignored parameter under watch, at 4% of its cost.
_SAMPLE_EVERY = 25
# No site numbers its sections with as many characters as a session id has.
_MIN_SESSION_ID_CHARS = 20


@dataclass
class _Evidence:
    witnesses: set[str] = field(default_factory=set)
    """The loose keys of the articles that were the same with two values of the parameter."""
    has_changed_a_page: bool = False

    @property
    def is_harmless(self) -> bool:
        return len(self.witnesses) >= _MIN_WITNESSES and not self.has_changed_a_page


class ParameterStats:
    """The evidence is kept for each URL pattern, since `ref` may be an id on one script and a tracker on another."""

    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self._is_loaded = False
        self._articles: dict[str, list[UrlRecord]] = defaultdict(list)
        self._evidence: dict[str, dict[str, _Evidence]] = defaultdict(lambda: defaultdict(_Evidence))

    def learn(self, record: UrlRecord) -> None:
        """Takes note of which article a URL gave."""
        # On a site with no such parameter, nothing is ever loaded or kept.
        if self._is_loaded:
            self._compare(record)

    def with_site_key(self, record: UrlRecord) -> UrlRecord:
        """The record with a key that leaves out the parameters which this site has shown to change nothing."""
        parameters = doubtful_parameters(record.key) if "?" in record.key else None
        if not parameters:
            return record
        self._load()
        pattern = _loose_pattern(record.url)
        ignored = []
        for name, value in parameters.items():
            by_pattern = self._evidence[name]
            if record.is_article:
                is_sampled = zlib.crc32(record.key.encode()) % _SAMPLE_EVERY == 0
                is_ignored = by_pattern[pattern].is_harmless and not is_sampled
            else:
                is_session_id = len(value) >= _MIN_SESSION_ID_CHARS
                is_ignored = is_session_id and any(evidence.is_harmless for evidence in by_pattern.values())
            if is_ignored:
                ignored.append(name)
        return replace(record, key=without_parameters(record.key, ignored)) if ignored else record

    def _load(self) -> None:
        if not self._is_loaded:
            self._is_loaded = True
            for record in self._recall([*HOLDS_ARTICLE, State.DUPLICATE]):
                self._compare(record)

    def _compare(self, record: UrlRecord) -> None:
        if record.article_id is None:
            return
        key = loose_key(record.url)
        own = doubtful_parameters(record.url)
        others = self._articles[key]
        for other in others:
            theirs = doubtful_parameters(other.url)
            for name in {name for name, _ in own.items() ^ theirs.items()}:
                evidence = self._evidence[name][_loose_pattern(record.url)]
                if other.article_id == record.article_id:
                    evidence.witnesses.add(key)
                else:
                    evidence.has_changed_a_page = True
        # The first and the latest are enough to compare with, also where thousands of articles share a loose key.
        self._articles[key] = [*others[:1], record]


def _loose_pattern(url: str) -> str:
    return url_pattern(f"http://{loose_key(url)}")

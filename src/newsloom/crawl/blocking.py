"""Notices that a site refuses us, so that a turn costs it only a few requests."""

from __future__ import annotations

from datetime import datetime

from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.store.url_records import NamedBy, State, UrlRecord
from newsloom.urls import url_pattern

MIN_REFUSALS_TO_FLAG = 3
"""One or two articles are refused on any site now and then."""

# After so many refusals in a row, a few URLs from other parts of the queue decide whether the whole site refuses us.
_MIN_REFUSALS_TO_PROBE = 5
_PROBES = 3
_RECALLED_FAILURES = 50
# These failures are ours or one page's, and no word of the site's.
_NO_REFUSALS = frozenset(
    {
        Reason.INTERNAL_ERROR,
        Reason.MISSING_EXTRA,
        Reason.NO_BROWSER,
        Reason.NOT_A_LISTING,
        Reason.NOT_STORABLE,
        Reason.PAGE_TOO_COMPLEX,
        Reason.PAGE_TOO_LARGE,
        Reason.RESPONSE_TOO_LARGE,
        Reason.RETRY_ASKED,
        Reason.TOO_MANY_TAGS,
    }
)


def is_refusal(record: UrlRecord, last_read_at: datetime | None) -> bool:
    """Whether the URL's failure speaks of the site. One that began before the site last gave an article is its own."""
    if record.state is not State.FAILED or record.named_by is NamedBy.GUESS:
        return False
    if record.reason is None or record.reason.reason in _NO_REFUSALS:
        return False
    if record.attempts <= 1 or record.failing_since is None or last_read_at is None:
        return True
    return record.failing_since > last_read_at


def recent_refusals(store: Store, site: str) -> list[UrlRecord]:
    """The article URLs that the site has refused since it last gave an article."""
    last_read_at = store.sites.get(site).last_read_at
    failed = store.pages.latest_articles(site, [State.FAILED], _RECALLED_FAILURES)
    return [
        record
        for record in failed
        if record.failing_since
        and (last_read_at is None or record.failing_since > last_read_at)
        and is_refusal(record, last_read_at)
    ]


class BlockDetector:
    """Watches the answers to one kind of request, for articles or for lists."""

    def __init__(self, *, was_blocked: bool = False) -> None:
        self._refusals = MIN_REFUSALS_TO_FLAG if was_blocked else 0
        self._probe_after = _MIN_REFUSALS_TO_PROBE
        self._refused_patterns: set[str] = set()

    @property
    def is_wary(self) -> bool:
        """Whether the last answer was a refusal, so that URLs are to be asked for one at a time."""
        return self._refusals > 0

    @property
    def is_probing(self) -> bool:
        return self._refusals >= self._probe_after

    @property
    def is_blocked(self) -> bool:
        return self._refusals >= self._probe_after + _PROBES

    def note_refusal(self, url: str) -> None:
        self._refusals += 1
        self._refused_patterns.add(url_pattern(url))

    def note_success(self) -> None:
        # A site that refuses some articles and gives others, as behind a paywall, has earned more patience.
        self._probe_after = max(self._probe_after, _MIN_REFUSALS_TO_PROBE + 2 * self._refusals)
        self._refusals = 0
        self._refused_patterns.clear()

    def choose_probe(self, queued: list[UrlRecord]) -> UrlRecord:
        """The URL that is most unlike those which were refused: untried, of another pattern, and far from them."""
        fewest_attempts = min(record.attempts for record in queued)
        candidates = [record for record in queued if record.attempts == fewest_attempts]
        unlike = [record for record in candidates if url_pattern(record.url) not in self._refused_patterns]
        candidates = unlike or candidates
        probes_left = self._probe_after + _PROBES - self._refusals
        return candidates[(len(candidates) - 1) * probes_left // _PROBES]

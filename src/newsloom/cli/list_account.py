"""The account that `newsloom fetch` gives of a list on standard error."""

from __future__ import annotations

from newsloom.cli.lines import tell
from newsloom.listed.outcomes import Outcome, Status


class Account:
    """Counts the outcomes, and names each line that gave nothing."""

    def __init__(self, name: str, total: int, *, is_queued: bool) -> None:
        self._name = name
        self._total = total
        self._is_queued = is_queued
        self._counts = dict.fromkeys(Status, 0)

    def note(self, outcome: Outcome, *, is_reported: bool) -> None:
        self._counts[outcome.status] += 1
        is_queued = self._is_queued and outcome.status is Status.WAITING
        if outcome.is_loss and not is_reported and not is_queued:
            url = f"{outcome.url}: " if outcome.url else ""
            tell(f"{self._name}, line {outcome.line}: {url}{outcome.status}: {outcome.reason}")

    @property
    def has_result(self) -> bool:
        """An empty list is no failure: a pipeline may have nothing new."""
        good = [Status.NEW, Status.KNOWN, Status.NOT_NEWS]
        if self._is_queued:
            good.append(Status.WAITING)
        return not self._total or any(self._counts[status] for status in good)

    def progress(self) -> str:
        counts = self._counts.copy()
        parts = [f"{count:,} {status}" for status, count in counts.items() if count or status is Status.NEW]
        return f"{self._name}: {sum(counts.values()):,} of {self._total:,} addresses: {', '.join(parts)}"

    def summary(self) -> str:
        if self._is_queued:
            return f"{self.progress()}; the workers fetch those that wait"
        was_stopped = sum(self._counts.values()) < self._total
        if was_stopped or self._counts[Status.WAITING] or self._counts[Status.FAILED]:
            return f"{self.progress()}; this run is not complete"
        return self.progress()

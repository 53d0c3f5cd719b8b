"""The worker's Prometheus metrics."""

from __future__ import annotations

from collections.abc import Iterator

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
    start_http_server,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from newsloom.crawl.options import CrawlSummary
from newsloom.errors import InputError, StoreError
from newsloom.store import Store


class Metrics:
    def __init__(self, store: Store) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_Sites(store))
        self._pages = Counter("newsloom_pages", "Pages, by what became of them.", ["outcome"], registry=registry)
        self._runs = Counter("newsloom_runs", "Turns of a watched address.", ["outcome"], registry=registry)
        self._events = Counter("newsloom_template_events", "Template events.", ["change"], registry=registry)
        buckets = (1, 5, 15, 60, 180, 600)
        self._seconds = Histogram("newsloom_run_seconds", "The length of a turn.", buckets=buckets, registry=registry)
        self.due = Gauge("newsloom_due", "Sites and archives that are due or under way.", registry=registry)
        self.store_errors = Counter("newsloom_store_errors", "Failures of the database.", registry=registry)

    def count_run(self, summary: CrawlSummary, seconds: float) -> None:
        for outcome in ("new", "corrected", "removed", "dropped", "failed"):
            self._pages.labels(outcome).inc(getattr(summary, outcome))
        for event in summary.events:
            self._events.labels(event.change).inc()
        self._runs.labels("failed" if summary.error else "done").inc()
        self._seconds.observe(seconds)

    def as_text(self) -> bytes:
        return generate_latest(self._registry)

    def serve(self, address: str) -> None:
        """`address` is a port on loopback, or a host and a port."""
        host, _, port = address.strip().rpartition(":")
        if not port.isdecimal() or int(port) > 65535:
            raise InputError(
                "{address!r} is no address for metrics; give a port, or one such as 0.0.0.0:9100", address=address
            )
        try:
            start_http_server(int(port), host.strip("[]") or "127.0.0.1", self._registry)
        except OSError as error:
            raise InputError(
                "cannot serve metrics on {address}: {cause}", address=address, cause=error.strerror
            ) from error


class _Sites(Collector):
    """Read from the store when asked, so that every worker gives the same."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            states = [each.state for each in self._store.watched.all()]
        except StoreError:
            return
        family = GaugeMetricFamily("newsloom_sites", "Watched addresses, by state.", labels=["state"])
        for state in ("new", "ok", "flagged", "paused"):
            family.add_metric([state], states.count(state))
        yield family

"""Asks again for URLs that gave no article, or for all that a site lacks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from newsloom import clock
from newsloom.api.blocking import results_of
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.crawl.start import crawl_again
from newsloom.errors import InputError
from newsloom.fetch.headers import SiteHeaders, check_one_site
from newsloom.listed.turns import take_listed_turn, writing_limit
from newsloom.maintenance.alerts.background import delivering_alerts
from newsloom.maintenance.retrying import ask_for_url
from newsloom.reader.reader import open_reader, open_shared
from newsloom.store import Store
from newsloom.store.url_records import State, UrlRecord
from newsloom.urls import is_home, site_of


@dataclass(frozen=True)
class Retried:
    """The URLs of one site that were asked for again."""

    site: str
    count: int
    summary: CrawlSummary | None
    """None where the site is watched, so that its worker fetches them, with the site's own settings."""


def ask_again(store: Store, url: str, *, all_lists: bool = False) -> list[UrlRecord]:
    """Makes a URL due at once. A home page stands for all that its site lacks."""
    site = site_of(url)
    if is_home(url):
        if not store.pages.recent(site, 1):
            raise InputError("no address of {site} has been met; collect the site first", site=site)
        records = store.pages.ask_again(site, clock.now(), all_lists=all_lists)
        records += store.pages.all(site=site, state=State.WAITING)
    else:
        records = [ask_for_url(store, url)]
    store.watched.change(list({record.start for record in records}), due_at=clock.now())
    return records


def retry(
    store: Store, urls: Sequence[str], options: CrawlOptions, headers: Mapping[str, str], *, all_lists: bool = False
) -> Iterator[Retried]:
    """Asks again for the URLs, and fetches those that no worker will. `headers` go to the first URL's host alone."""
    check_one_site(headers, urls)
    by_start: dict[tuple[str, str], dict[str, UrlRecord]] = defaultdict(dict)
    for url in urls:
        for record in ask_again(store, url, all_lists=all_lists):
            by_start[record.site, record.start][record.key] = record
    watched = {each.key for each in store.watched.all()}

    async def job(emit: Callable[[Retried], Awaitable[None]]) -> None:
        async with open_shared(options.models) as shared, delivering_alerts(store):
            for (site, start), by_key in by_start.items():
                records = list(by_key.values())
                summary = None
                if listed := store.listed_hosts.get(records[0].listed_host or ""):
                    listed = replace(listed, delay_seconds=options.delay_seconds)
                    summary = await take_listed_turn(shared, store, listed, options, writing_limit(store), records)
                elif start not in watched:
                    summary = CrawlSummary(site)
                    site_headers = SiteHeaders(urls[0], headers)
                    async with open_reader(shared, options.delay_seconds, options.pictures, site_headers) as reader:
                        await crawl_again(reader, store, options, summary, records)
                await emit(Retried(site, len(records), summary))

    return results_of(job)

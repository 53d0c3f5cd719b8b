"""Fetches the articles of a list of URLs."""

from __future__ import annotations

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from pathlib import Path

from newsloom.api.collection import KNOWN_ROBOTS, store_for_collecting
from newsloom.api.streams import Job, stream_of
from newsloom.crawl.options import CrawlOptions
from newsloom.defaults import DELAY_SECONDS
from newsloom.errors import InputError
from newsloom.listed.outcomes import Outcome
from newsloom.listed.plan import Plan
from newsloom.listed.run import Tell, fetch_list, store_list
from newsloom.reader.reader import open_shared
from newsloom.records import Article

log = logging.getLogger(__name__)


def fetch_articles(
    urls: Iterable[str],
    db: str | Path | None = None,
    *,
    delay: float = DELAY_SECONDS,
    pictures: str | Path | None = None,
    models: str | Path | None = None,
    on_outcome: Callable[[Outcome], object] | None = None,
) -> AsyncGenerator[Article, None]:
    """Fetches many URLs, hosts side by side, and yields the stories in the order in which they arrive.

    `delay` is the pause for each host, in seconds. With `db`, the stories are stored, and only new ones are fetched and
    yielded. `on_outcome` is told what became of each URL; without it, each URL that gives no story is logged as a
    warning. See docs/url-lists.md.
    """
    if isinstance(urls, str | bytes | Path):
        raise InputError("give the addresses as a list; fetch_article takes a single one")
    options = CrawlOptions(delay, pictures=Path(pictures) if pictures else None, models=models)
    # Read here, in the caller's thread, since a database's cursor may be used in no other.
    plan = Plan.of_urls(urls)
    note = on_outcome or _warn_of_loss

    async def job(emit: Callable[[Article], Awaitable[None]]) -> None:
        async def tell(outcome: Outcome) -> None:
            note(outcome)
            if outcome.article:
                await emit(outcome.article)

        await list_job(plan, db, options)(tell)

    return stream_of(job)


def list_job(plan: Plan, db: str | Path | None, options: CrawlOptions) -> Job[Outcome]:
    async def job(tell: Tell) -> None:
        async with open_shared(options.models, KNOWN_ROBOTS) as shared:
            if db is None:
                await fetch_list(shared, plan, options, tell)
                return
            async with store_for_collecting(db) as store:
                await store_list(shared, store, plan, options, tell)

    return job


def _warn_of_loss(outcome: Outcome) -> None:
    if outcome.is_loss:
        log.warning("%s: %s: %s", outcome.url, outcome.status, outcome.reason)

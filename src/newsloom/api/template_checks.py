"""Checks the templates of stored sites, each with the headers and the trust that it is collected with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator
from pathlib import Path

from newsloom.api.blocking import results_of
from newsloom.errors import StoreError
from newsloom.fetch.headers import SiteHeaders
from newsloom.maintenance.template_check import CHECKED_ARTICLES, Check, check_site
from newsloom.messages import Message
from newsloom.reader.reader import SharedResources, open_reader, open_shared
from newsloom.reasons import Reason
from newsloom.store import Store
from newsloom.urls import host_of


def check_sites(
    site: str | None, db: str | Path, delay_seconds: float, models: Path | None = None
) -> Generator[Check, None, None]:
    """Checks the template of this site, or of every site that has one."""

    async def job(emit: Callable[[Check], Awaitable[None]]) -> None:
        with Store(db) as store:
            names = [site] if site else [each.site for each in store.templates.versions(live=True)]
            async with open_shared(models) as shared:
                for name in names:
                    await emit(await _check_with_own_settings(shared, store, name, delay_seconds))

    return results_of(job)


async def _check_with_own_settings(shared: SharedResources, store: Store, site: str, delay_seconds: float) -> Check:
    watched = store.watched.all(site)
    if any(each.lacks_key for each in watched):
        raise StoreError("{url}: {cause}", url=site, cause=Message(Reason.KEY_MISSING))
    headers = SiteHeaders(watched[0].url, watched[0].headers) if watched else None
    records = [each.record for each in store.recent_articles(site, CHECKED_ARTICLES)]
    starts = {record.start for record in records if not record.listed_host}
    listed = map(store.listed_hosts.get, {record.listed_host for record in records if record.listed_host})
    starts |= {each.host for each in listed if each and each.may_be_private}
    # An article from an archive has no start, and so no host that the user named.
    trusted_starts = starts - {each.key for each in watched if not each.may_be_private} - {""}
    async with open_reader(shared, delay_seconds, None, headers) as reader:
        for start in trusted_starts:
            reader.client.transport.guard.trust(host_of(f"http://{start}/"))
        return await check_site(reader, store, site)

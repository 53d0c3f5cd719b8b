"""Makes a URL due again because a user asks for that, whether by a command, in the console or over the HTTP API."""

from __future__ import annotations

from newsloom import clock
from newsloom.errors import InputError, NotFoundError
from newsloom.maintenance.review import find_record
from newsloom.store import Store
from newsloom.store.url_records import NamedBy, State, UrlRecord


def ask_for_url(store: Store, url: str, site: str | None = None) -> UrlRecord:
    """Gives the URL's record as it is now. With `site`, a URL of another site counts as unknown."""
    record = find_record(store, url)
    if record is None or (site and record.site != site):
        raise NotFoundError("{url} has not been met; 'newsloom pages' lists the addresses that have", url=url)
    is_dropped_by_user = record.state is State.DROPPED and record.named_by is NamedBy.REVIEW
    records = [] if is_dropped_by_user else store.pages.ask_again(record.site, clock.now(), [record.key])
    if not records:
        raise InputError("{url} was dropped by a user; 'newsloom restore' undoes that", url=url)
    return records[0]

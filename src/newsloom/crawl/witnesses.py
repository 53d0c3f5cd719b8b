"""A site's pages witness for each other: one text at many URLs is a wall or an error page."""

from __future__ import annotations

from collections.abc import Sequence

from newsloom.store import Store
from newsloom.store.url_records import NamedBy, State, UrlRecord
from newsloom.urls.keys import loose_key

# Two URLs with one page that is no news are enough, since all that follows is another attempt. To take back a page
# that was stored needs more: an undated article may well stand at two URLs.
_MIN_URLS_FOR_DROPPED_PAGE = 2
_MIN_URLS_FOR_STORED_PAGE = 3
MAX_WITNESSES = 20


def other_urls_with_wall(store: Store, record: UrlRecord) -> list[UrlRecord] | None:
    """If the page that a visit brought is a wall: the other URLs that answered with it. Else None."""
    found = store.pages.with_digest(record.site, record.digest or "", MAX_WITNESSES)
    others = [other for other in found if other.key != record.key and other.is_article]
    # A user who has restored or dropped this page has seen it.
    if any(other.named_by is NamedBy.REVIEW for other in others):
        return None
    return others if is_wall(record, others) else None


def is_wall(record: UrlRecord, others: Sequence[UrlRecord]) -> bool:
    """`others` are the URLs that answered with the same page."""
    names = {_name_of(each) for each in [record, *others]}
    needed = _MIN_URLS_FOR_DROPPED_PAGE if record.state is State.DROPPED else _MIN_URLS_FOR_STORED_PAGE
    return len(names) >= needed


def _name_of(record: UrlRecord) -> str:
    """The end of the URL, which the true copies of a page share when they stand in several sections."""
    name = loose_key(record.url).rpartition("/")[2]
    has_own_name = len(name) > len("article.aspx") or any(char.isdigit() for char in name)
    return name if has_own_name else record.key

"""How each site is doing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from newsloom.errors import NotFoundError
from newsloom.messages import Message
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.watching.advice import advice_on
from newsloom.watching.steering import present_name


class Group(StrEnum):
    """Each site is in one. They are in the order in which they need attention."""

    TROUBLE = "trouble"
    NEW = "new"
    OK = "ok"
    PAUSED = "paused"
    NOT_WATCHED = "not watched"


class Order(StrEnum):
    TROUBLE = "trouble"
    NAME = "name"
    STORIES = "stories"
    SILENCE = "silence"


@dataclass(frozen=True)
class SiteState:
    site: str
    stories: int
    last_story_at: datetime | None
    """By the time of publication."""
    addresses: Sequence[WatchedUrl]

    @property
    def state(self) -> str:
        """That of the address which does best: one bad address does not make the site bad."""
        states = {url.state for url in self.addresses}
        return next((state for state in ("ok", "new", "flagged", "paused") if state in states), "not watched")

    @property
    def troubled(self) -> list[WatchedUrl]:
        return [url for url in self.addresses if url.shown_problem and not url.paused]

    @property
    def group(self) -> Group:
        return Group.TROUBLE if self.troubled else Group(self.state)

    @property
    def problem(self) -> Message | None:
        return next((url.shown_problem for url in self.troubled), None)

    @property
    def is_blocked(self) -> bool:
        return any(url.is_blocked for url in self.troubled)

    @property
    def is_collecting(self) -> bool:
        return any(url.current_progress for url in self.addresses)

    def to_dict(self) -> dict[str, Any]:
        return {
            "site": self.site,
            "state": self.state,
            "blocked": self.is_blocked,
            "stories": self.stories,
            "last_story_at": self.last_story_at,
            "problem": self.problem and str(self.problem),
            "addresses": [address_to_dict(url, self.last_story_at) for url in self.addresses],
        }


_SORT_KEYS: dict[Order, Callable[[SiteState], Any]] = {
    Order.TROUBLE: lambda site: (list(Group).index(site.group), site.state != "flagged"),
    Order.NAME: lambda site: site.site,
    Order.STORIES: lambda site: -site.stories,
    Order.SILENCE: lambda site: site.last_story_at.timestamp() if site.last_story_at else float("-inf"),
}


def address_to_dict(url: WatchedUrl, last_story_at: datetime | None) -> dict[str, Any]:
    """`last_story_at` is that of its site."""
    advice = advice_on(url.shown_problem)
    return url.to_dict() | {"last_story_at": last_story_at, "advice": advice and str(advice)}


def all_sites(store: Store) -> list[SiteState]:
    """Those that are watched or have articles, by name."""
    counts = store.overview.article_counts()
    last_times = store.overview.last_article_times()
    urls = defaultdict(list)
    for url in store.watched.all():
        urls[url.site].append(url)
    return [SiteState(name, counts.get(name, 0), last_times.get(name), urls[name]) for name in sorted({*counts, *urls})]


def one_site(store: Store, name: str) -> SiteState:
    """A name that has no articles of its own stands for the site that its address leads to."""
    if not store.count_articles(name):
        name = present_name(store, name)
    last_story_at = store.overview.last_article_times(name).get(name)
    site = SiteState(name, store.count_articles(name), last_story_at, store.watched.all(name))
    if not site.stories and not site.addresses:
        raise NotFoundError("{site} is not watched and has no stories", site=name)
    return site


def chosen_sites(sites: Iterable[SiteState], group: Group | None, part: str, order: Order) -> list[SiteState]:
    """Those of the group that have the part in their name or in an address."""
    part = part.strip().casefold()
    in_group = (site for site in sites if group in {None, site.group})
    named = (site for site in in_group if part in site.site or any(part in u.url.casefold() for u in site.addresses))
    return sorted(named, key=_SORT_KEYS[order])

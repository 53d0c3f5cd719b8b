"""What a user can do to watched URLs: change, pause, remove and bring them back, and ask for attempts now."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from newsloom import clock
from newsloom.errors import InputError, NotFoundError
from newsloom.maintenance.retrying import ask_for_url
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.urls import parse_start_url, site_of, url_key
from newsloom.watching.settings import Settings

FRESH_START: Mapping[str, Any] = {"problem": None, "failures": 0, "last_run_at": None, "moved_to": None}
"""For a URL of which the last turn says nothing any more."""


def urls_named(store: Store, names: Sequence[str]) -> list[WatchedUrl]:
    """A name is a watched address or, if none is just that, a site with all its addresses."""
    watched = store.watched.all()
    chosen: dict[str, WatchedUrl] = {}
    for name in names:
        key = url_key(parse_start_url(name))
        found = [url for url in watched if _has_key(url, key)] or [url for url in watched if url.site == key]
        if not found:
            raise InputError("{name} is not watched; 'newsloom sites list' shows what is", name=name)
        chosen |= {url.key: url for url in found}
    return list(chosen.values())


def urls_of(store: Store, site: str, address: str | None = None) -> list[WatchedUrl]:
    """All that the site has, or the one with this address."""
    urls = store.watched.all(present_name(store, site))
    if address:
        key = url_key(parse_start_url(address))
        urls = [url for url in urls if _has_key(url, key)]
    if not urls:
        raise NotFoundError("{site} is not watched", site=address or site)
    return urls


def present_name(store: Store, site: str) -> str:
    """The site itself or, if its address turned out to lead to another, that one."""
    if store.watched.all(site):
        return site
    return next((url.site for url in store.watched.all() if site_of(url.url) == site), site)


def change_settings(store: Store, urls: Sequence[WatchedUrl], settings: Settings) -> None:
    """They hold at once: a turn that is under way ends, and the next is due."""
    if settings:
        store.watched.change(_keys(urls), due_at=clock.now(), **settings)
        reopen_for(store, urls, settings)


def reopen_for(store: Store, urls: Sequence[WatchedUrl], settings: Settings) -> None:
    """Lists that were left at the first day must be followed further if that day changes."""
    for url in urls:
        if settings.get("since", url.since) != url.since:
            store.gaps.reopen_lists(url.site, [url.key])


def pause(store: Store, urls: Sequence[WatchedUrl]) -> None:
    store.watched.change(_keys(urls), paused=True)


def resume(store: Store, urls: Sequence[WatchedUrl]) -> None:
    store.watched.change(_keys(urls), paused=False, due_at=clock.now())


def collect_now(store: Store, urls: Sequence[WatchedUrl]) -> None:
    """Has the lists, feeds and sitemaps read without waiting for their times. A paused URL is resumed."""
    for url in urls:
        store.gaps.make_lists_due(url.site, [url.key], clock.now())
    resume(store, urls)


def remove(store: Store, urls: Sequence[WatchedUrl]) -> None:
    """Their articles stay, and so do their settings."""
    store.watched.remove(_keys(urls))


def last_removed(store: Store, site: str) -> list[WatchedUrl]:
    """The URLs that went with the site, without those that were removed before."""
    removed = [url for url in store.watched.all(site, with_removed=True) if url.removed_at]
    last = max((url.removed_at for url in removed if url.removed_at), default=None)
    return [url for url in removed if url.removed_at == last]


def bring_back(store: Store, urls: Sequence[WatchedUrl]) -> None:
    store.watched.change(_keys(urls), removed_at=None, paused=False, due_at=clock.now(), **FRESH_START)


def retry(store: Store, site: str, address: str | None = None) -> int:
    """Has a worker ask again for one URL, or for all that the site lacks. Gives how many there are."""
    urls = urls_of(store, site)
    active = [url for url in urls if not url.paused]
    if not active:
        raise InputError("{site} is paused; resume it first", site=site)
    if address:
        records = [ask_for_url(store, parse_start_url(address), urls[0].site)]
    else:
        records = store.pages.ask_again(urls[0].site, clock.now())
    # No worker would come for those that were met by a single run, or from an address that is no longer watched.
    starts = _keys(active)
    store.gaps.hand_over(urls[0].site, [each.key for each in records if each.start not in starts], starts[0])
    store.watched.change(starts, due_at=clock.now())
    return len(records)


def _has_key(url: WatchedUrl, key: str) -> bool:
    return key == url.key or (url.moved_to is not None and key == url_key(url.moved_to))


def _keys(urls: Sequence[WatchedUrl]) -> list[str]:
    return [url.key for url in urls]

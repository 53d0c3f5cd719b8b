"""Adds URLs to the watched ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from newsloom import clock
from newsloom.defaults import DELAY_SECONDS
from newsloom.errors import InputError
from newsloom.fetch.guard import is_private_spelling
from newsloom.fetch.headers import check_one_site
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.urls import host_of, origin_of, site_of, url_key
from newsloom.urls.parsing import SchemelessUrl
from newsloom.watching.settings import Settings
from newsloom.watching.site_lists import ListedSite, Refusal, SiteList, parse_site_url
from newsloom.watching.steering import FRESH_START, bring_back, last_removed, reopen_for

_RECALLED_RUNS = 20


@dataclass(frozen=True)
class Caller:
    """By default, the machine's own user. A caller of the HTTP API or the console may be anyone with the token."""

    delay_seconds: float = DELAY_SECONDS
    """For the sites that are new."""
    may_name_private: bool = True
    is_local: bool = True

    def check(self, url: str) -> None:
        """A name that only resolves to a private address is refused later, when it is connected to."""
        if not self.may_name_private and is_private_spelling(host_of(url)):
            raise InputError(
                "{host} is a private address; use 'newsloom sites add' or 'newsloom extract', "
                "or start the server with --allow-private",
                host=host_of(url),
            )


@dataclass(frozen=True)
class Additions:
    new: list[WatchedUrl] = field(default_factory=list)
    known: list[WatchedUrl] = field(default_factory=list)
    """Those that were watched already."""
    refusals: list[Refusal] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "added": [str(each.url) for each in self.new],
            "known": [str(each.url) for each in self.known],
            "refused": [vars(each) | {"text": str(each.text), "problem": str(each.problem)} for each in self.refusals],
        }


def add_site(store: Store, url: str, settings: Settings, caller: Caller) -> WatchedUrl:
    added = add_sites(store, SiteList([ListedSite(url)]), settings, caller)
    if added.refusals:
        raise InputError(added.refusals[0].problem)
    return (added.new or added.known)[0]


def add_sites(store: Store, listed: SiteList, settings: Settings, caller: Caller) -> Additions:
    """A row's own settings outweigh `settings`. A URL that is or was watched keeps those that neither gives."""
    by_key = {url_key(each.url): each for each in listed.sites}
    check_one_site(settings.get("headers"), (each.url for each in by_key.values()))
    watch_list = _WatchList(store.watched.all(with_removed=True))
    added = Additions(refusals=list(listed.refusals))
    changes = []
    replaced = []
    for key, site in by_key.items():
        given = settings | site.settings
        known = watch_list.by_key.get(key)
        former = watch_list.by_new_key.get(key)
        try:
            caller.check(site.url)
            url = _respelled(known, site.url, caller) if known else _new(site.url, former, watch_list, caller)
        except InputError as error:
            added.refusals.append(Refusal(site.url, error.message, site.line))
            continue
        if known:
            reopen_for(store, [known], given)
        if former:
            replaced.append(former.key)
        url = replace(url, **given)
        if "headers" in given:
            url = replace(url, problem=None)
        changes.append((url, [*given, *FRESH_START, "may_be_private"]))
        was_watched = former or (known and not known.removed_at)
        (added.known if was_watched else added.new).append(url)
    store.watched.add(changes)
    store.watched.remove(replaced)
    added.refusals.sort(key=lambda refusal: refusal.line or 0)
    return added


class _WatchList:
    def __init__(self, urls: Sequence[WatchedUrl]) -> None:
        watched = [url for url in urls if not url.removed_at]
        self.by_key = {url.key: url for url in urls}
        self.by_new_key = {url_key(url.moved_to): url for url in watched if url.moved_to and not url.headers}
        """Those that have moved. The address that one leads to takes its place when it is added."""
        self.delays = {url.site: url.delay_seconds for url in watched}


def _new(url: str, former: WatchedUrl | None, watch_list: _WatchList, caller: Caller) -> WatchedUrl:
    """A delay is a courtesy to the whole site, so a further address of it has the same."""
    site = site_of(url)
    delay_seconds = watch_list.delays.get(site, caller.delay_seconds)
    new = WatchedUrl(url_key(url), url, site, clock.now(), delay_seconds, may_be_private=caller.may_name_private)
    return replace(new, **former.settings) if former else new


def _respelled(known: WatchedUrl, url: str, caller: Caller) -> WatchedUrl:
    """A URL that is or was watched, as it is given now."""
    is_same_host = host_of(url) == host_of(known.url)
    if isinstance(url, SchemelessUrl) and is_same_host:
        url = known.url
    if known.headers and not caller.is_local and origin_of(url) != origin_of(known.url):
        raise InputError(
            "{url} has headers or cookies, so only 'newsloom sites add' can change its address", url=known.url
        )
    may_be_private = caller.may_name_private or (known.may_be_private and is_same_host)
    renewed = replace(known, url=url, due_at=clock.now(), paused=False, removed_at=None, may_be_private=may_be_private)
    if url != known.url or known.removed_at:
        return replace(renewed, **FRESH_START)
    return renewed


def watch_again(store: Store, site: str, caller: Caller) -> None:
    """With the addresses and settings that it had. One that was never watched starts where it was last collected."""
    if store.watched.all(site):
        return
    if removed := last_removed(store, site):
        bring_back(store, removed)
        return
    # A run for a list of URLs or a retry has only a name.
    starts = [run.url for run in store.overview.runs(site, _RECALLED_RUNS) if "://" in run.url and not run.error]
    add_site(store, parse_site_url(starts[0] if starts else site), Settings(), caller)

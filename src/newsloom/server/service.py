"""What the API and the console both do."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi import Query as Parameter
from fastapi.concurrency import run_in_threadpool

from newsloom import clock
from newsloom.errors import InputError, NotFoundError
from newsloom.fetch.guard import is_private_spelling
from newsloom.messages import Message
from newsloom.reader.reader import Reader, SharedResources, open_reader
from newsloom.store import Store
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query
from newsloom.store.watched import WatchedUrl
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import host_of, parse_start_url, parse_user_url, site_of, url_key
from newsloom.worker.metrics import Metrics

_FILTERS = ("since", "until", "author", "source", "language")
_STATES = ("flagged", "new", "ok", "paused")


@dataclass(frozen=True)
class SiteState:
    site: str
    stories: int
    addresses: list[WatchedUrl]

    @property
    def state(self) -> str:
        """That of the address which most needs a look."""
        return min((each.state for each in self.addresses), key=_STATES.index, default="not watched")

    @property
    def problem(self) -> Message | None:
        return next((each.shown_problem for each in self.addresses if each.shown_problem and not each.paused), None)

    @property
    def is_blocked(self) -> bool:
        return any(each.is_blocked and not each.paused for each in self.addresses)

    def to_dict(self) -> dict[str, Any]:
        return {
            "site": self.site,
            "state": self.state,
            "blocked": self.is_blocked,
            "stories": self.stories,
            "problem": self.problem and str(self.problem),
            "addresses": [each.to_dict() for each in self.addresses],
        }


@dataclass
class Service:
    store: Store
    metrics: Metrics
    delay_seconds: float
    token: str | None = None
    allows_private: bool = False
    models: Path | None = None
    shared: SharedResources = field(init=False)

    def sites(self, site: str | None = None) -> list[SiteState]:
        """Those that are watched or have stories, the flagged ones first."""
        counts = {site: self.store.count_articles(site)} if site else self.store.overview.article_counts()
        addresses: dict[str, list[WatchedUrl]] = {name: [] for name, count in counts.items() if count}
        for watched in self.store.watched.all(site):
            addresses.setdefault(watched.site, []).append(watched)
        found = (SiteState(name, counts.get(name, 0), each) for name, each in addresses.items())
        return sorted(found, key=lambda each: (each.state != "flagged", each.site))

    def site(self, name: str) -> SiteState:
        if not (found := self.sites(name)):
            raise NotFoundError("{site} is not watched and has no stories", site=name)
        return found[0]

    def story(self, article_id: int) -> Hit:
        if (hit := self.store.finder.one(article_id)) is None:
            raise NotFoundError("there is no story {number}", number=article_id)
        return hit

    def watch(self, url: str, delay_seconds: float | None = None, every_seconds: float | None = None) -> str:
        """Gives the address's site."""
        self._check(url := parse_start_url(url))
        settings = {"delay_seconds": delay_seconds, "every_seconds": every_seconds}
        delay = self.delay_seconds if delay_seconds is None else delay_seconds
        watched = WatchedUrl(
            url_key(url), url, site_of(url), clock.now(), delay, every_seconds, may_be_private=self.allows_private
        )
        known = {each.key: each for each in self.store.watched.all(watched.site)}
        if watched.key in known:  # the address that its user gave stays, with the headers that are meant for it
            watched = replace(watched, url=known[watched.key].url)
        self.store.watched.add([(watched, [name for name, value in settings.items() if value is not None])])
        return watched.site

    def keys_of(self, site: str) -> list[str]:
        if not (keys := [each.key for each in self.store.watched.all(site)]):
            raise NotFoundError("{site} is not watched", site=site)
        return keys

    def set_paused(self, site: str, *, paused: bool) -> None:
        self.store.watched.change(self.keys_of(site), paused=paused, due_at=clock.now())

    def template_for(self, url: str | None) -> Template | None:
        return self.store.templates.live_template(site_of(url)) if url else None

    @asynccontextmanager
    async def reader_for(self, url: str) -> AsyncIterator[Reader]:
        self._check(url)
        async with open_reader(self.shared, 0) as reader:
            if self.allows_private:
                reader.client.transport.guard.trust(host_of(url))
            verifier = TemplateVerifier(await run_in_threadpool(self.template_for, url))
            yield replace(reader, site=site_of(url), verifier=verifier, in_thread=True)

    def _check(self, url: str) -> None:
        """A name that only resolves to a private address is refused later, when it is connected to."""
        if not self.allows_private and is_private_spelling(host_of(url)):
            raise InputError(
                "{host} is a private address; use 'newsloom sites add' or 'newsloom extract', "
                "or start the server with --allow-private",
                host=host_of(url),
            )


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _query(
    q: str = "",
    site: Annotated[list[str] | None, Parameter()] = None,
    since: str = "",
    until: str = "",
    author: str = "",
    source: str = "",
    language: str = "",
    originals: bool = False,
) -> Query:
    return Query.typed(
        q, site=site, since=since, until=until, author=author, source=source, language=language, originals=originals
    )


def asked_in(request: Request) -> Query:
    """For a page that shows a bad search's error beside its form."""
    asked = request.query_params
    filters = {name: asked.get(name) for name in _FILTERS}
    originals = asked.get("originals", "").lower() in {"1", "true", "on", "yes"}
    return Query.typed(asked.get("q"), site=asked.getlist("site"), originals=originals, **filters)


async def _site(site: str) -> str:
    return site_of(parse_user_url(site))


Served = Annotated[Service, Depends(_service)]
Asked = Annotated[Query, Depends(_query)]
SiteName = Annotated[str, Depends(_site)]

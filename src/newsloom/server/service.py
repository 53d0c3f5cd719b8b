"""What each route is given: the store and the server's settings, and the parameters that many routes take."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from fastapi import Query as Parameter
from fastapi.concurrency import run_in_threadpool

from newsloom.errors import NotFoundError
from newsloom.reader.reader import Reader, SharedResources, open_reader
from newsloom.store import Store
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query
from newsloom.templates.schema import Template
from newsloom.templates.verifier import TemplateVerifier
from newsloom.urls import host_of, parse_user_url, site_of
from newsloom.watching.adding import Caller
from newsloom.worker.metrics import Metrics

_FILTERS = ("since", "until", "author", "source", "language")


@dataclass
class Service:
    store: Store
    metrics: Metrics
    delay_seconds: float
    token: str | None = None
    allows_private: bool = False
    models: Path | None = None
    shared: SharedResources = field(init=False)

    @property
    def caller(self) -> Caller:
        return Caller(self.delay_seconds, may_name_private=self.allows_private, is_local=False)

    def story(self, article_id: int) -> Hit:
        if (hit := self.store.finder.one(article_id)) is None:
            raise NotFoundError("there is no story {number}", number=article_id)
        return hit

    def template_for(self, url: str | None) -> Template | None:
        return self.store.templates.live_template(site_of(url)) if url else None

    @asynccontextmanager
    async def reader_for(self, url: str) -> AsyncIterator[Reader]:
        self.caller.check(url)
        async with open_reader(self.shared, 0) as reader:
            if self.allows_private:
                reader.client.transport.guard.trust(host_of(url))
            verifier = TemplateVerifier(await run_in_threadpool(self.template_for, url))
            yield replace(reader, site=site_of(url), verifier=verifier, in_thread=True)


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

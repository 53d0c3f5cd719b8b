"""The HTTP API's routes for watched sites."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query, Response

from newsloom.server.api.common import Limit, json_response
from newsloom.server.api.site_schemas import (
    AdditionsJson,
    MissingJson,
    RetriedJson,
    RunsJson,
    SiteChange,
    SiteJson,
    SitesJson,
    SitesToWatch,
    SiteToWatch,
)
from newsloom.server.json_bodies import BoundedJsonRoute
from newsloom.server.service import Served, SiteName
from newsloom.store.url_records import State
from newsloom.urls import parse_user_url, site_of
from newsloom.watching import adding, gaps, steering
from newsloom.watching.site_lists import parse_site_url, read_sites
from newsloom.watching.states import Group, Order, all_sites, chosen_sites, one_site

router = APIRouter(prefix="/api", route_class=BoundedJsonRoute)

Address = Annotated[str | None, Query(description="One of the site's addresses. Without it, all of them.")]


@router.get("/sites", response_model=SitesJson)
def sites(service: Served, group: Group | None = None, q: str = "", order: Order = Order.TROUBLE) -> Response:
    """The sites that are watched or have articles, and whether any worker runs. `q` is a part of an address."""
    collecting = service.store.workers.collecting()
    listed = [each.to_dict() for each in chosen_sites(all_sites(service.store), group, q, order)]
    return json_response({"sites": listed, "workers": collecting.workers, "last_worker_at": collecting.last_seen_at})


@router.post("/sites", status_code=201, response_model=SiteJson)
def watch_site(wanted: SiteToWatch, service: Served) -> Response:
    """Watches a URL. One that is or was watched keeps the settings that are not given."""
    url = adding.add_site(service.store, parse_site_url(wanted.url), wanted.settings(), service.caller)
    return json_response(one_site(service.store, url.site).to_dict(), 201)


@router.post("/site-lists", response_model=AdditionsJson)
def watch_sites(wanted: SitesToWatch, service: Served) -> Response:
    """Watches each address of a list, and says why any line was refused."""
    listed = read_sites(wanted.text.encode(errors="replace"))
    added = adding.add_sites(service.store, listed, wanted.settings(), service.caller)
    return json_response(added.to_dict())


@router.get("/sites/{site}", response_model=SiteJson)
def site(name: SiteName, service: Served) -> Response:
    """One site, with the state of each address."""
    return json_response(one_site(service.store, name).to_dict())


@router.patch("/sites/{site}", response_model=SiteJson)
def change_site(name: SiteName, change: SiteChange, service: Served, url: Address = None) -> Response:
    """Changes a site's settings, or pauses or resumes it. A changed or resumed site is due at once."""
    urls = steering.urls_of(service.store, name, url)
    steering.change_settings(service.store, urls, change.settings())
    if change.paused:
        steering.pause(service.store, urls)
    elif change.paused is not None:
        steering.collect_now(service.store, urls)
    return site(name, service)


@router.delete("/sites/{site}", status_code=204)
def remove_site(name: SiteName, service: Served, url: Address = None) -> None:
    """Stops watching a site, or one address. Its articles and settings stay."""
    steering.remove(service.store, steering.urls_of(service.store, name, url))


@router.post("/sites/{site}/watch", response_model=SiteJson)
def watch_site_again(name: SiteName, service: Served) -> Response:
    """Watches a removed site again, with the addresses and settings that it had."""
    adding.watch_again(service.store, name, service.caller)
    return site(name, service)


@router.post("/sites/{site}/collect", status_code=202, response_model=SiteJson)
def collect_site(name: SiteName, service: Served, url: Address = None) -> Response:
    """Has a worker read the site's lists now. Each address's `progress` shows how far it has got."""
    steering.collect_now(service.store, steering.urls_of(service.store, name, url))
    return json_response(one_site(service.store, name).to_dict(), 202)


@router.get("/sites/{site}/missing", response_model=MissingJson)
def missing_articles(
    name: SiteName,
    service: Served,
    state: State | None = None,
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    """The articles that the site named and the store lacks, and the lists that were left unfinished."""
    store = service.store
    name = one_site(store, name).site
    answer = {
        "counts": {each.value: count for each, count in gaps.count_gaps(store, name).items()},
        "missing": [gap.to_dict() for gap in gaps.missing_articles(store, name, state, limit, offset)],
        "unfinished_lists": [gap.to_dict() for gap in gaps.unfinished_lists(store, name)[:limit]],
    }
    return json_response(answer)


@router.post("/sites/{site}/retry", status_code=202, response_model=RetriedJson)
def retry_missing(name: SiteName, service: Served, url: str | None = None) -> Response:
    """Has a worker ask again for the page at `url` or, without it, for all that the site lacks."""
    return json_response({"count": steering.retry(service.store, name, url)}, 202)


@router.get("/runs", response_model=RunsJson)
def runs(service: Served, site: str = "", limit: Limit = 20) -> Response:
    """The latest runs. Each site's last 100 are kept."""
    latest = service.store.overview.runs(site_of(parse_user_url(site)) if site else None, limit)
    return json_response({"runs": [run.to_dict() for run in latest]})

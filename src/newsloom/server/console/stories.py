"""The console's search."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from newsloom.errors import InputError
from newsloom.server.console.common import page_number
from newsloom.server.service import Served, asked_in
from newsloom.server.views import render
from newsloom.store import Store
from newsloom.store.search.finder import Count, Found
from newsloom.store.search.query import Query

router = APIRouter()

_ARTICLES_A_PAGE = 20
# Counting so many takes some 10 ms. The page does not wait for a larger count, which its script fetches.
_MAX_COUNTED_AT_ONCE = 10_000
# Where the pages before this one began. Beyond so many, the way back leads to the first page.
_MAX_TRAIL = 50


@router.get("/stories")
def stories(
    request: Request, service: Served, next: str = "", trail: str = "", page: str = "", count: str = ""
) -> HTMLResponse:
    store = service.store
    article_counts = store.overview.article_counts()
    choices = {"sites": sorted(article_counts), "stored_languages": store.overview.languages()}
    try:
        query = asked_in(request)
        found = store.finder.page(query, _ARTICLES_A_PAGE, next)
    except InputError as error:
        return render(request, "stories", 400, found=None, error=error.message, **choices)
    number = max(page_number(page), 2) if next else 1
    starts = [start for start in trail.split() if next]
    previous = {"next": None, "trail": None, "page": None}
    return render(
        request,
        "stories",
        found=found,
        error=None,
        count=_count(store, query, found, article_counts, is_first_page=not next, may_wait=bool(count)),
        number=number,
        previous={"next": starts[-1], "trail": " ".join(starts[:-1]), "page": number - 1} if starts else previous,
        following={"next": found.next, "trail": " ".join([*starts, next][-_MAX_TRAIL:]).strip(), "page": number + 1},
        **choices,
    )


def _count(
    store: Store, query: Query, found: Found, article_counts: dict[str, int], *, is_first_page: bool, may_wait: bool
) -> Count | None:
    if is_first_page and not found.next:
        return Count(len(found.hits), is_exact=True)
    if query == Query(sites=query.sites):
        return Count(sum(article_counts.get(site, 0) for site in query.sites or article_counts), is_exact=True)
    if may_wait or store.finder.has_at_most(query, _MAX_COUNTED_AT_ONCE):
        return store.finder.estimate(query)
    return None

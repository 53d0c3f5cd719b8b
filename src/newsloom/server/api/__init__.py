"""The HTTP API, with a file for each group of routes."""

from fastapi import APIRouter

from newsloom.server.api import alerts, articles, changes, extract, sites, status, templates, url_lists
from newsloom.server.api.schemas import ERRORS

# A generated client names its functions as ours are named.
router = APIRouter(responses=ERRORS, generate_unique_id_function=lambda route: route.name)
router.include_router(extract.router, tags=["Reading pages"])
router.include_router(articles.router, tags=["Articles"])
router.include_router(changes.router, tags=["Changes and reprints"])
router.include_router(alerts.router, tags=["Alerts"])
router.include_router(url_lists.router, tags=["Lists of URLs"])
router.include_router(sites.router, tags=["Sites"])
router.include_router(templates.router, tags=["Templates"])
router.include_router(status.router, tags=["Monitoring"])

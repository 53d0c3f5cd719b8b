"""The HTTP API, with a file for each group of routes."""

from fastapi import APIRouter

from newsloom.server.api import articles, changes, extract, sites, status, templates, url_lists

router = APIRouter()
router.include_router(extract.router)
router.include_router(articles.router)
router.include_router(changes.router)
router.include_router(url_lists.router)
router.include_router(sites.router)
router.include_router(templates.router)
router.include_router(status.router)

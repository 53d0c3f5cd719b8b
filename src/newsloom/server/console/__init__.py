"""The web console, with a file for each group of pages."""

from fastapi import APIRouter

from newsloom.server.console import dropped, inspector, language, sites, stories, templates

router = APIRouter()
router.include_router(sites.router)
router.include_router(stories.router)
router.include_router(dropped.router)
router.include_router(inspector.router)
router.include_router(templates.router)
router.include_router(language.router)

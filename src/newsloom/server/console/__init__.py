"""The web console, with a file for each group of pages."""

from fastapi import APIRouter

from newsloom.server.console import (
    alerts,
    corrections,
    dropped,
    inspector,
    language,
    site,
    sites,
    stories,
    story,
    templates,
)

router = APIRouter()
router.include_router(sites.router)
router.include_router(site.router)
router.include_router(stories.router)
router.include_router(story.router)
router.include_router(corrections.router)
router.include_router(alerts.router)
router.include_router(dropped.router)
router.include_router(inspector.router)
router.include_router(templates.router)
router.include_router(language.router)

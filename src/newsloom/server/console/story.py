"""The console's page for reading one article."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from markupsafe import Markup

from newsloom.errors import NotFoundError
from newsloom.maintenance import review
from newsloom.maintenance.corrections import differences_between
from newsloom.records import Article, Block, Picture
from newsloom.records.blocks import as_html
from newsloom.server.service import Served
from newsloom.server.views import render
from newsloom.store import Store

router = APIRouter(prefix="/stories/{article_id}")

# As pictures are saved. A store may come from elsewhere, and must not be able to name any other file.
_PICTURE_NAME = re.compile(r"[0-9a-f]{32}\.(jpg|png|gif|webp|avif|bmp)")


@router.get("")
def story(request: Request, service: Served, article_id: int) -> HTMLResponse:
    store = service.store
    article = service.story(article_id).article
    revisions = store.revisions.of(article_id)
    versions = [*(each.article for each in revisions if not each.is_notice), article]
    came_from = urlsplit(request.headers.get("referer", ""))
    return render(
        request,
        "story",
        article=article,
        content=Markup(as_html([_with_saved_picture(store, article, block) for block in article.blocks])),
        edits=[(before, differences_between(before, after)) for before, after in pairwise(versions)],
        notices=[each.article for each in revisions if each.is_notice],
        reprints=store.reprints.group_of(article_id),
        search=came_from.query if came_from.path == "/stories" else None,
    )


@router.get("/pictures/{name}")
def picture(service: Served, article_id: int, name: str) -> Response:
    files = (_saved_file(service.store, each) for each in service.story(article_id).article.images)
    for file in files:
        if file and file.name == name:
            media_type = f"image/{file.suffix[1:].replace('jpg', 'jpeg')}"
            return FileResponse(file, media_type=media_type, headers={"Cache-Control": "private, max-age=86400"})
    raise NotFoundError("no such picture is saved")


@router.post("/drop")
def drop(service: Served, article_id: int) -> Response:
    """A second click finds the article gone, and is shown the same page as the first."""
    if hit := service.store.finder.one(article_id):
        review.drop(service.store, hit.article.url or "")
    return RedirectResponse("/dropped?by=user", 303)


def _with_saved_picture(store: Store, article: Article, block: Block) -> Block:
    if block.picture and (file := _saved_file(store, block.picture)):
        return replace(block, picture=replace(block.picture, url=f"/stories/{article.id}/pictures/{file.name}"))
    return block


def _saved_file(store: Store, picture: Picture) -> Path | None:
    """A relative path is from where the collector ran, which is most often here or beside the database."""
    path = Path(picture.file or "")
    if not _PICTURE_NAME.fullmatch(path.name):
        return None
    places = [path, store.database.path.parent / path] if store.database.path else [path]
    return next((place for place in places if place.is_file()), None)

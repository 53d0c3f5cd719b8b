"""Measures an article's images from their files, and saves the ones that are kept."""

from __future__ import annotations

import hashlib
import io
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from PIL import Image

from newsloom.errors import FetchError, StoreError
from newsloom.extraction.body.images import has_article_size
from newsloom.records import Article, Block, Picture

MAX_BYTES = 10_000_000
MAX_PIXELS = 50_000_000
MAX_IMAGES = 60
MIN_ENTROPY_BITS = 0.5
"""Of the grey levels. A placeholder or a plain logo has less; a chart on white has about 1, a photograph 7."""
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")

Load = Callable[[str], Awaitable[bytes]]


async def with_measured_images(article: Article, load: Load, folder: Path) -> Article:
    """A picture whose file cannot be had or read is kept as the markup gave it."""
    blocks: list[Block] = []
    tried = 0
    for block in article.blocks:
        if block.picture is None or tried >= MAX_IMAGES:
            blocks.append(block)
            continue
        tried += 1
        try:
            picture = _measured(block.picture, await load(block.picture.url), folder)
        except FetchError:
            picture = block.picture
        if picture:
            blocks.append(replace(block, picture=picture))
    return article.with_blocks(blocks)


def _measured(picture: Picture, data: bytes, folder: Path) -> Picture | None:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            width, height = image.size
            if not has_article_size(width, height):
                return None
            if width * height > MAX_PIXELS:
                return picture
            extension = (image.format or "").lower().replace("jpeg", "jpg").replace("mpo", "jpg")
            image.draft("L", (256, 256))
            planes = [image.convert("L")]
            # A drawing on a clear ground is all in the alpha channel.
            if "A" in image.getbands():
                planes.append(image.getchannel("A"))
            if max(plane.entropy() for plane in planes) < MIN_ENTROPY_BITS:
                return None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return picture
    path = folder / f"{hashlib.sha256(data).hexdigest()[:32]}.{extension}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise StoreError("cannot save pictures in {folder}: {cause}", folder=folder, cause=error.strerror) from error
    return replace(picture, width=width, height=height, file=str(path))

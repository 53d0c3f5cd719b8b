"""Reads the selected images: their URLs, sizes and captions. Icons, banners and repeats are dropped."""

from __future__ import annotations

import re
from collections.abc import Iterable

from newsloom.extraction.body.captions import Captions
from newsloom.page import Page
from newsloom.page.images import declared_size, image_urls
from newsloom.page.metadata import Metadata
from newsloom.records import Picture
from newsloom.urls import resolve

# Icons and avatars are smaller than this, in pixels.
MIN_AREA = 130 * 100
MIN_SIDE = 80
# A leaderboard banner is 8 times as wide as it is high; a panorama seldom more than 4.
MAX_ASPECT = 5.0

# The atom given to an image that only the metadata names, which puts it before all that the page shows.
_BEFORE_THE_PAGE = -1
# Short file names such as 1.jpg recur in other folders. A longer one is one image's, whichever folder of sizes has it.
_MAX_GENERIC_NAME_CHARS = 15
_DECORATION = re.compile(r"(?<![a-z])(?:logo|avatar|placeholder|spacer|blank|loading|default|favicon)", re.IGNORECASE)
_SIZE_SUFFIX = re.compile(r"[-_]\d+x\d+(?=\.)|[-_]scaled(?=\.)|@\dx|\.(?:jpe?g|png|webp|gif|avif)\b", re.IGNORECASE)


def has_article_size(width: int, height: int) -> bool:
    """Whether an image may be an article's, by its area and aspect ratio. A side of 0 is unknown."""
    long, short = max(width, height), min(width, height)
    if short == 0:
        return long == 0 or long >= MIN_SIDE
    return width * height >= MIN_AREA and short >= MIN_SIDE and long <= MAX_ASPECT * short


def read_images(page: Page, selected: Iterable[int], captions: Captions) -> dict[int, Picture]:
    """The images by their atom, the first marked as the lead. Where none is left, the declared one stands in."""
    elements = page.graph.outline.elements
    images: dict[int, Picture] = {}
    seen: set[str] = set()
    for number in selected:
        element = elements.objects[number]
        width, height = declared_size(element)
        sizes = image_urls(element)
        if not sizes or not has_article_size(width, height):
            continue
        identities = {image_identity(sizes[0]), image_identity(sizes[-1])}
        url = _absolute_url(sizes[0], page.source.base)
        if not url or identities & seen:
            continue
        seen |= identities
        images[elements.start.item(number)] = Picture(
            url=url,
            caption=captions.text_for(number),
            alt=" ".join((element.attr("alt") or "").split()) or None,
            width=width or None,
            height=height or None,
            lead=not images,
        )
    return images or _declared_image(page.source.metadata)


def _declared_image(metadata: Metadata) -> dict[int, Picture]:
    """Sites declare their logo for pages with no image, so this takes a page that also declares an article."""
    url = metadata.picture
    if not url or not metadata.story or _DECORATION.search(url.rpartition("/")[2]):
        return {}
    return {_BEFORE_THE_PAGE: Picture(url, lead=True)}


def _absolute_url(written: str, base: str | None) -> str | None:
    """Where the page's own URL is unknown, a relative one is kept as it is written."""
    if base is None and ":" not in written:
        return written.strip()
    return resolve(written, base)


def image_identity(url: str) -> str:
    """A name that is the same for all sizes of an image."""
    folder, _, name = url.partition("?")[0].rpartition("/")
    stem = _SIZE_SUFFIX.sub("", name)
    if stem == name:
        # With no extension, the query may be what names the image.
        return url
    if len(stem) > _MAX_GENERIC_NAME_CHARS:
        return stem
    return f"{folder}/{stem}"

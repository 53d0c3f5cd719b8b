"""What an image's markup says: its real URL and its size."""

import re
from functools import lru_cache

from turbohtml import Element

# Lazy loaders leave a placeholder in `src`, so their own attributes come first.
_URLS = ("data-original", "data-src", "data-lazy-src", "data-actualsrc", "data-url", "original", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# As in the HTML standard, a URL runs to the next white space and may hold commas.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?:\s|$)|\s+(\d+(?:\.\d+)?)([wx])[^,]*|\s*,|\s*$)")
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d*)?(?:px)?\s*$")
_STYLED = re.compile(r"(?<![\w-])(width|height)\s*:\s*(\d{1,5})(?:\.\d*)?px")
_USUAL_WIDTH = 600
"""Pixels in a column of text, by which a density such as 2x is compared with a width."""
_MAX_SOURCE_SET_CHARS = 8000
"""Enough for dozens of sizes. It bounds the time that the pattern can take."""


def image_url(image: Element) -> str:
    """The URL as written, or "" where there is only a placeholder."""
    for name in _URLS:
        url = image.attr(name)
        if url and not url.startswith("data:"):
            return url
    return ""


def image_urls(image: Element) -> list[str]:
    """Every size of the image that `src`, `srcset` and `<picture>` offer, the largest first."""
    width = declared_size(image)[0]
    offers = [(float(width or 1), image_url(image))]
    holder = image.closest("picture")
    for element in [image, *(holder.iter_elements("source") if holder else ())]:
        source_set = next(filter(None, map(element.attr, _SOURCE_SETS)), "")
        if source_set.startswith("data:"):
            continue
        for url, amount, unit in _CANDIDATE.findall(source_set[:_MAX_SOURCE_SET_CHARS]):
            pixels = float(amount or 1)
            if unit != "w":
                pixels *= width or _USUAL_WIDTH
            offers.append((pixels, url))
    return [url for _, url in sorted(offers, key=lambda offer: -offer[0]) if url]


def declared_size(image: Element) -> tuple[int, int]:
    """Width and height in pixels; 0 where the markup does not say."""
    style = image.attr("style")
    styled = dict(_STYLED.findall(style)) if style and "px" in style else {}
    width = image.attr("width") or styled.get("width")
    height = image.attr("height") or styled.get("height")
    return _pixels(width), _pixels(height)


@lru_cache(maxsize=1024)
def _pixels(length: str | None) -> int:
    found = _PIXELS.match(length or "")
    return int(found[1]) if found else 0

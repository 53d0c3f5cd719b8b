"""What a picture's markup says: its real address and its size."""

import re
from functools import lru_cache

from turbohtml import Element

# Lazy loaders leave a placeholder in `src`, so their own attributes come first.
_URLS = ("data-original", "data-src", "data-lazy-src", "data-actualsrc", "data-url", "original", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# As in the HTML standard, an address runs to the next white space and may hold commas.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?:\s|$)|\s+(\d+(?:\.\d+)?)([wx])[^,]*|\s*,|\s*$)")
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d*)?(?:px)?\s*$")
_STYLED = re.compile(r"(?<![\w-])(width|height)\s*:\s*(\d{1,5})(?:\.\d*)?px")
_USUAL_WIDTH = 600


def image_url(picture: Element) -> str:
    """The address as written, or "" where there is only a placeholder."""
    for name in _URLS:
        address = picture.attr(name)
        if address and not address.startswith("data:"):
            return address
    return ""


def image_urls(picture: Element) -> list[str]:
    """Every size of the picture that `src`, `srcset` and `<picture>` offer, the largest first."""
    width = declared_size(picture)[0]
    offers = [(float(width or 1), image_url(picture))]
    holder = picture.closest("picture")
    for element in [picture, *(holder.iter_elements("source") if holder else ())]:
        source_set = next(filter(None, map(element.attr, _SOURCE_SETS)), "")
        if source_set.startswith("data:"):
            continue
        for address, amount, unit in _CANDIDATE.findall(source_set[:8000]):
            offers.append((float(amount or 1) * (1 if unit == "w" else width or _USUAL_WIDTH), address))
    return [address for _, address in sorted(offers, key=lambda offer: -offer[0]) if address]


def declared_size(picture: Element) -> tuple[int, int]:
    """Width and height in pixels; 0 where the markup does not say."""
    style = picture.attr("style")
    styled = dict(_STYLED.findall(style)) if style and "px" in style else {}
    return _pixels(picture.attr("width") or styled.get("width")), _pixels(
        picture.attr("height") or styled.get("height")
    )


@lru_cache(maxsize=1024)
def _pixels(length: str | None) -> int:
    found = _PIXELS.match(length or "")
    return int(found[1]) if found else 0

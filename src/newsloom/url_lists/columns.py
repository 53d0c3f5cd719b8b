"""Chooses the columns of a table that hold its URLs."""

from __future__ import annotations

import re
from functools import lru_cache

# The likeliest first. GDELT writes SOURCEURL and DocumentIdentifier.
_URL_NAMES = (
    *("url", "urls", "sourceurl", "documentidentifier", "link", "网址", "網址", "链接", "連結", "鏈接"),
    *("feed", "website", "homepage", "address", "地址", "site", "sites", "domain", "域名"),
)
_URL_NAME = re.compile(r"(?:url|link|网址|網址|链接|連結)$")
_IMAGE_NAME = re.compile(r"logo|icon|image|img|photo|picture|thumb|avatar|图|圖|徽|台标")


def column_name(cell: str) -> str:
    return cell.strip().lower()


@lru_cache(maxsize=64)
def url_columns(names: tuple[str, ...]) -> tuple[int, ...]:
    """The positions of the columns that are named for URLs, the likeliest first."""
    exact = [names.index(name) for name in _URL_NAMES if name in names]
    # As in "Story URL". Beside a `url` column, such a one holds something else, as Media Cloud's `media_url` does.
    partial = [place for place, name in enumerate(names) if _URL_NAME.search(name) and not _IMAGE_NAME.search(name)]
    if set(exact) & set(partial):
        return tuple(place for place in exact if place in partial or names[place] not in {"domain", "site", "域名"})
    return (*partial, *exact)


def cells_to_search(cells: list[str], names: tuple[str, ...]) -> list[tuple[str, bool]]:
    """The texts of a row that may hold its URLs, the likeliest first, each with whether it may be prose."""
    columns = url_columns(names)
    if columns and len(names) > 1 and len(cells) > 1:
        return [(cells[place], False) for place in columns if place < len(cells)]
    images = {place for place, name in enumerate(names) if _IMAGE_NAME.search(name)}
    return [("\t".join(cell for place, cell in enumerate(cells) if place not in images), True)]

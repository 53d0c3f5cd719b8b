"""What a URL's spelling says about its page: which other URLs are of its kind, and its day."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache

# Three or more words that are joined by dashes or the like.
_SLUG = re.compile(r"(?<![^/.])[^-_%+/.]*+[-_%+][^-_%+/.]*+[-_%+][^/.]*")
# An id such as 7qjf6opf9IT.
_CODE = re.compile(r"(?<![^/_-])(?=[a-zA-Z\d]{7})(?=[a-z]*[A-Z]|[a-zA-Z]*\d+[a-zA-Z]+\d)(?=[a-zA-Z]*\d)[a-zA-Z\d]{7,}")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/_]?(0[1-9]|1[0-2])[-/_]?(0[1-9]|[12]\d|3[01])(?!\d)")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d]+")
# Bounds the time of the patterns above. The rest of so long a path tells no more.
_MAX_PATH_CHARS = 300


@lru_cache(maxsize=1024)  # a crawl asks several times for each URL, and a site's menus are on all its lists
def url_pattern(url: str) -> str:
    """What URLs of one kind on a site share: numbers become 0, slugs *, and words after the first folder w."""
    location, _, query = url.partition("://")[2].partition("?")
    host, _, path = location.partition("/")
    path = _CODE.sub("0", _SLUG.sub("*", path[:_MAX_PATH_CHARS]))
    first, slash, rest = path.partition("/")
    path = first + slash + _WORD.sub("w", rest) if rest.strip("/") else _WORD.sub("w", first) + slash
    names = query and "&".join(pair.partition("=")[0] for pair in query.split("&"))
    return f"{host}/{_DIGITS.sub('0', path)}?{names}"


def day_in(url: str) -> date | None:
    """The day that the URL spells, as in /2024/05/14/ or /20240514/."""
    found = _DAY.search(url)
    if found is None:
        return None
    try:
        return date(*map(int, found.groups()))
    except ValueError:
        return None

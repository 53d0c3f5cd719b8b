"""Chooses the original among the copies of an article. The order in which they were fetched plays no part."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from newsloom.text.tokens import words_of

# A shorter name begins too many others. Two Chinese characters have six bytes.
_MIN_PREFIX_BYTES = 5


class Copy(NamedTuple):
    id: int
    url: str
    site: str
    site_name: str | None
    source: str | None
    published: str | None
    near_duplicate_of: str | None


def original_of(copies: Sequence[Copy]) -> Copy:
    """The earliest of those that the others credit, or else of all.

    A credit outweighs a time, since sites restamp their articles and many state no zone.
    """
    credits = {_name(copy.source) for copy in copies if _credits_another(copy)}
    credited = [copy for copy in copies if any(_is_named(copy, name) for name in credits)]
    # A paper that credits an agency may in turn be credited by a portal.
    firsthand = [copy for copy in credited if not _credits_another(copy)]
    return min(_earliest(firsthand or credited or copies), key=lambda copy: (_credits_another(copy), copy.url))


def _credits_another(copy: Copy) -> bool:
    name = _name(copy.source)
    return bool(name) and not _is_named(copy, name)


def _name(text: str | None) -> str:
    return "".join(words_of(text or "")).removeprefix("the")


def _is_named(copy: Copy, name: str) -> bool:
    """Whether this is the name of the copy's outlet, as Xinhua is of xinhuanet.com, or 新华社 of 新华网."""
    for own in (_name(copy.site_name), _name(copy.site.partition(".")[0])):
        shorter, longer = sorted((own, name), key=len)
        if own == name:
            return True
        # A Chinese outlet's name ends in a character for its medium.
        stem = shorter if shorter.isascii() else shorter[:-1]
        is_near = len(longer) <= 2 * len(stem) + 1
        if len(stem.encode()) >= _MIN_PREFIX_BYTES and longer.startswith(stem) and is_near:
            return True
    return False


def _earliest(copies: Sequence[Copy]) -> Sequence[Copy]:
    """Those before which no other is known to be. A page's time may lack a zone or an hour."""
    times = {copy: datetime.fromisoformat(copy.published) for copy in copies if copy.published}
    if not times:
        return copies
    first_zoned = min((time for time in times.values() if time.tzinfo), default=None)
    # All that remain are compared by what their own clocks showed.
    clocks = {copy: time.replace(tzinfo=None) for copy, time in times.items() if not time.tzinfo or time == first_zoned}
    first_day = min(clocks.values()).date()
    on_first_day = [copy for copy, time in clocks.items() if time.date() == first_day]
    with_hour = {copy for copy in on_first_day if "T" in (copy.published or "")}
    first_hour = min((clocks[copy] for copy in with_hour), default=None)
    return [copy for copy in on_first_day if copy not in with_hour or clocks[copy] == first_hour]

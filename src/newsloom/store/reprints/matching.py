"""Decides whether two articles are copies of one text, though either may be shortened, extended or lightly edited."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.store.fingerprints import shingle_hashes
from newsloom.text.tokens import words_of

# Longer than nearly every article, and short enough to compare in a few milliseconds.
_MAX_COMPARED_CHARS = 60_000
# Of the shorter text. Reports that only quote the same statement share less.
_MIN_SHARE = 0.4
# Of the longer text. A digest that holds a brief among ten others is no copy of it.
_MIN_SHARE_OF_LONGER = 0.15
# Above this, no footer can explain what two texts share.
_NEARLY_ALL = 0.9
# About two sentences, in any script. Less may be a line that a site puts under every picture.
_MIN_SHARED_BYTES = 180
# Texts that share only a disclaimer or a company's profile begin differently.
_OPENING = 0.3
_MIN_SHARE_OF_OPENING = 0.4
# A headline that is kept may still gain a kicker or lose a word.
_MIN_SHARE_OF_HEADLINE_WORDS = 0.6
# A later edition updates a figure or two. Routine reports, as of prices or the weather, differ in most.
_MAX_SHARE_OF_CHANGED_NUMBERS = 0.2

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Text(NamedTuple):
    site: str | None
    title: str | None
    body: str


def is_reprint(one: Text, other: Text) -> bool:
    """The same in either order."""
    bodies = [text.body[:_MAX_COMPARED_CHARS] for text in (one, other)]
    shorter, longer = sorted(bodies, key=lambda body: (len(_shingles(body)[0]), body))
    shared = _found_in(shorter, longer)
    if not shared.any():
        return False
    share = shared.mean()
    if share < _MIN_SHARE or share * len(shorter.encode(errors="replace")) < _MIN_SHARED_BYTES:
        return False
    shared_of_longer = _found_in(longer, shorter)
    if shared_of_longer.mean() < _MIN_SHARE_OF_LONGER:
        return False
    has_same_headline = _headline_share(one, other) >= _MIN_SHARE_OF_HEADLINE_WORDS
    has_same_opening = _opens_with(shared) or _opens_with(shared_of_longer)
    if share < _NEARLY_ALL and not has_same_headline and not has_same_opening:
        return False
    is_same_site = one.site == other.site
    if is_same_site and _are_of_a_series(one, other):
        return False
    return not _has_other_numbers(shorter, longer, is_same_site=is_same_site)


@lru_cache(maxsize=64)
def _shingles(body: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """In the text's order, and sorted. A site's latest articles are compared with each new one that has its footer."""
    hashes = shingle_hashes(body)
    return hashes, np.sort(hashes)


def _found_in(body: str, other: str) -> NDArray[np.bool_]:
    """For each shingle of the body, whether the other has it too."""
    own = _shingles(body)[0]
    known = _shingles(other)[1]
    return np.not_equal(known.searchsorted(own, "left"), known.searchsorted(own, "right"))


def _opens_with(shared: NDArray[np.bool_]) -> bool:
    opening = shared[: int(len(shared) * _OPENING) + 1]
    return bool(opening.mean() >= _MIN_SHARE_OF_OPENING)


def _headline_share(one: Text, other: Text) -> float:
    first = set(words_of(one.title or ""))
    second = set(words_of(other.title or ""))
    return len(first & second) / max(len(first | second), 1)


def _are_of_a_series(one: Text, other: Text) -> bool:
    """Whether each headline has a number that the other lacks, as of a day, an issue or a version."""
    first, second = (Counter(_NUMBER.findall(text.title or "")) for text in (one, other))
    return bool(first - second and second - first)


def _has_other_numbers(one: str, other: str, *, is_same_site: bool) -> bool:
    """Whether the texts have different numbers between the same words."""
    first = _numbers_by_context(one)
    second = _numbers_by_context(other)
    contexts = first.keys() & second.keys()
    changed = sum(first[context].isdisjoint(second[context]) for context in contexts)
    if is_same_site:
        return changed > 0
    return changed > max(1, _MAX_SHARE_OF_CHANGED_NUMBERS * len(contexts))


def _numbers_by_context(body: str) -> dict[tuple[str, ...], set[str]]:
    words = words_of(body)
    masked = ["", "", *("0" if word[0].isdigit() else word for word in words), "", ""]
    numbers = defaultdict(set)
    for place, word in enumerate(words):
        if word[0].isdigit():
            numbers[tuple(masked[place : place + 5])].add(word)
    return numbers

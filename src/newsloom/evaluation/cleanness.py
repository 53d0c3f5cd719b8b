"""The share of pages whose body is clean and whole, on pages with a labelled role for each block.

A body is whole if it holds every block that is needed. It is clean if it holds nothing but those and the optional ones,
each no more often than it is listed. Case, spacing, punctuation and order play no part.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from statistics import fmean

from newsloom.evaluation.blocks import NEEDED, OPTIONAL
from newsloom.evaluation.metrics import SHINGLE, tokens
from newsloom.records import LineRole

# A footnote's mark or a link's hint may be missing from a block, or stand in it.
_SLACK_TOKENS = 3
_MIN_TOKENS_FOR_SLACK = 12
_MAX_MISSING_SHARE = 0.1
_LIST_NUMBER = re.compile(r"\d{1,2}")


@dataclass(frozen=True)
class Faults:
    missing: list[str]
    """The needed blocks that the body lacks."""
    stray: list[str]
    """The runs of the body's words that are of no allowed block."""


@dataclass(frozen=True)
class Cleanness:
    """Shares of the pages."""

    both: float
    clean: float
    whole: float
    pages: int


def cleanness(pages: Sequence[Faults]) -> Cleanness:
    """There must be at least one page."""
    return Cleanness(
        both=fmean(not page.stray and not page.missing for page in pages),
        clean=fmean(not page.stray for page in pages),
        whole=fmean(not page.missing for page in pages),
        pages=len(pages),
    )


def faults_of(body: str, roles: Sequence[tuple[str, LineRole]], texts: Mapping[str, str]) -> Faults:
    """Compares a body with its page's labels. `texts` has the page's blocks by their hash."""
    words = _BodyWords(body)
    allowed = [(texts[key], role) for key, role in roles if role in NEEDED | OPTIONAL]
    # The words of a short block could stand anywhere, so the long ones take theirs first.
    allowed.sort(key=lambda block: (-len(block[0]), block[1] not in NEEDED))
    missing = []
    for number, (text, role) in enumerate(allowed):
        block = _words_of(text)
        lacking = len(block) - words.claim(block, number)
        slack = _SLACK_TOKENS if len(block) >= _MIN_TOKENS_FOR_SLACK else 0
        if role in NEEDED and lacking > max(slack, _MAX_MISSING_SHARE * len(block)):
            missing.append(text)
    return Faults(missing, list(words.stray_runs()))


def _words_of(text: str) -> list[str]:
    return [word.casefold() for word in tokens(text)]


class _BodyWords:
    """A body's words, each of which one block can claim."""

    def __init__(self, body: str) -> None:
        self._words = _words_of(body)
        self._letters = "".join(self._words)
        self._word_at = {offset: place for place, offset in enumerate(accumulate(map(len, self._words), initial=0))}
        self._owners: list[int | None] = [None] * len(self._words)
        self._broken_blocks: set[int] = set()

    def claim(self, block: list[str], owner: int) -> int:
        """Claims a whole copy of the block, or else its pieces if they are half of it. Counts the words found."""
        claimed = set(self._find(block, 0))
        found = set(range(len(block))) if claimed else set()
        if not claimed:
            self._broken_blocks.add(owner)
            for start in range(len(block) - SHINGLE + 1):
                places = self._find(block[start : start + SHINGLE], max(claimed, default=0))
                if places:
                    claimed.update(places)
                    found.update(range(start, start + SHINGLE))
        if 2 * len(found) < len(block):
            return 0
        for place in claimed:
            self._owners[place] = owner
        return len(found)

    def _find(self, words: list[str], near: int) -> range:
        """The nearest run of free words that spells these, however it is spaced."""
        letters = "".join(words)
        runs = []
        offset = -1
        while (offset := self._letters.find(letters, offset + 1)) >= 0:
            start, end = self._word_at.get(offset), self._word_at.get(offset + len(letters))
            if start is not None and end is not None and self._owners[start:end].count(None) == end - start:
                runs.append(range(start, end))
        return min(runs, key=lambda run: abs(run.start - near), default=range(0))

    def stray_runs(self) -> Iterator[str]:
        """The runs that no block has claimed, but for list numbers and a few words at a block that came in pieces."""
        for is_free, run in groupby(range(len(self._words)), lambda place: self._owners[place] is None):
            places = list(run)
            if not is_free:
                continue
            text = " ".join(self._words[places[0] : places[-1] + 1])
            around = self._owners[max(places[0] - 1, 0) : places[-1] + 2]
            is_list_number = _LIST_NUMBER.fullmatch(text) and around[-1] is not None
            is_slack = len(places) <= _SLACK_TOKENS and not self._broken_blocks.isdisjoint(around)
            if not is_list_number and not is_slack:
                yield text

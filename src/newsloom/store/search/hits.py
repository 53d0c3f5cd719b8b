"""An article that a search found, with the passages that show why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from newsloom.records import Article
from newsloom.store.search.query import Query
from newsloom.store.search.text import folded

# A hit should fill no more than a few lines of a list of results.
_MAX_PASSAGES = 2
_PASSAGE_CHARS = 140
_CONTEXT_CHARS = 40
# A passage ends at a space if one is this near, which is so wherever words are spaced.
_MAX_WORD_CHARS = 25
# Of each phrase. More than two passages can show, and a bound on the work for a common word.
_MAX_MATCHES = 40


@dataclass(frozen=True)
class Passage:
    text: str
    matches: tuple[tuple[int, int], ...]
    """Where the searched words begin and end in the text."""

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text, each piece with whether it matches."""
        done = 0
        for start, end in self.matches:
            yield from ((self.text[done:start], False), (self.text[start:end], True))
            done = end
        yield self.text[done:], False


@dataclass(frozen=True)
class Hit:
    id: int
    article: Article
    query: Query

    @property
    def headline(self) -> Passage:
        title = self.article.title or ""
        return Passage(title, tuple(self._matches(title, is_title=True)))

    @property
    def passages(self) -> tuple[Passage, ...]:
        """Around the first matches in the body, or else its opening."""
        body = self.article.body
        matches = self._matches(body, is_title=False)
        passages: list[Passage] = []
        end = 0
        for match_start, match_end in matches or [(0, 0)]:
            if match_start < end or len(passages) == _MAX_PASSAGES:
                continue
            start = _passage_start(body, match_start, earliest=end)
            end = _passage_end(body, start, match_end)
            # A later passage follows the ellipsis of the one before it.
            begins_mid_line = start > 0 and body[start - 1] != "\n"
            lead = "…" if begins_mid_line and not passages else ""
            tail = "…" if end < len(body) else ""
            shift = len(lead) - start
            inside = tuple((first + shift, last + shift) for first, last in matches if start <= first and last <= end)
            passages.append(Passage(lead + body[start:end].replace("\n", " ") + tail, inside))
        return tuple(passages)

    def to_dict(self) -> dict[str, Any]:
        """The article's record, with its id and the passages."""
        passages = [{"text": each.text, "matches": list(map(list, each.matches))} for each in self.passages]
        return {"id": self.id, **self.article.to_dict(), "passages": passages}

    def _matches(self, text: str, *, is_title: bool) -> list[tuple[int, int]]:
        plain = folded(text) if self.query.wanted else ""
        phrases = [phrase for group in self.query.wanted for phrase in group if is_title or not phrase.in_title]
        found = (islice(phrase.pattern.finditer(plain), _MAX_MATCHES) for phrase in phrases)
        merged: list[tuple[int, int]] = []
        for start, end in sorted(match.span() for matches in found for match in matches):
            if merged and start <= merged[-1][1]:
                earlier_start, earlier_end = merged.pop()
                merged.append((earlier_start, max(end, earlier_end)))
            else:
                merged.append((start, end))
        return merged


def _passage_start(body: str, match_start: int, earliest: int) -> int:
    """A little before the match, on its line, and at the start of a word if there is one."""
    line_start = body.rfind("\n", 0, match_start) + 1
    start = max(match_start - _CONTEXT_CHARS, line_start, earliest)
    if start == 0 or body[start - 1].isspace():
        return start
    return max(start, body.find(" ", start, match_start) + 1)


def _passage_end(body: str, start: int, match_end: int) -> int:
    end = max(start + _PASSAGE_CHARS, match_end)
    if end >= len(body):
        return end
    space = body.rfind(" ", max(match_end, end - _MAX_WORD_CHARS), end)
    return space if space >= 0 else end

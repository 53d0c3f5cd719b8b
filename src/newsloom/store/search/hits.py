"""A story that a search found, with the passages that show why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from newsloom.records import Article
from newsloom.store.search.query import Query
from newsloom.store.search.text import folded

_PASSAGES = 2
_BEFORE_CHARS, _PASSAGE_CHARS = 40, 140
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
        return Passage(title := self.article.title or "", tuple(self._matches(title)))

    @property
    def passages(self) -> tuple[Passage, ...]:
        """Around the first matches in the body, or else its opening."""
        body = self.article.body
        matches, passages, end = self._matches(body), list[Passage](), -1
        for first, last in matches or [(0, 0)]:
            if first >= end and len(passages) < _PASSAGES:
                start = max(first - _BEFORE_CHARS, body.rfind("\n", 0, first) + 1, end)
                start = (
                    start if start == 0 or body[start - 1].isspace() else max(start, body.find(" ", start, first) + 1)
                )
                end = max(start + _PASSAGE_CHARS, last)
                end = end if end >= len(body) or (space := body.rfind(" ", max(last, end - 25), end)) < 0 else space
                lead, tail = "…" * (start > 0 and body[start - 1] != "\n" and not passages), "…" * (end < len(body))
                inside = ((a - start + len(lead), b - start + len(lead)) for a, b in matches if start <= a and b <= end)
                passages.append(Passage(lead + body[start:end].replace("\n", " ") + tail, tuple(inside)))
        return tuple(passages)

    def to_dict(self) -> dict[str, Any]:
        passages = [{"text": each.text, "matches": list(map(list, each.matches))} for each in self.passages]
        return {"id": self.id, **self.article.to_dict(), "passages": passages}

    def _matches(self, text: str) -> list[tuple[int, int]]:
        plain = folded(text) if self.query.wanted else ""
        found = (
            islice(phrase.pattern.finditer(plain), _MAX_MATCHES) for group in self.query.wanted for phrase in group
        )
        merged: list[tuple[int, int]] = []
        for start, end in sorted(match.span() for matches in found for match in matches):
            merged.append(
                (merged[-1][0], max(end, merged.pop()[1])) if merged and start <= merged[-1][1] else (start, end)
            )
        return merged

"""How alike two texts are, by their shingles: the runs of four words that they have."""

from __future__ import annotations

from newsloom.text.tokens import words_of

# Longer than nearly every article, and short enough to compare in a few milliseconds.
_MAX_COMPARED_CHARS = 20_000


def similarity(one: str, other: str) -> float:
    """The share of their shingles that both texts have (the Jaccard index)."""
    first = _shingles(one)
    second = _shingles(other)
    if not first and not second:
        return float(one == other)
    return len(first & second) / len(first | second)


def containment(part: str, whole: str) -> float:
    """The share of the first text's shingles that the second has too."""
    own = _shingles(part)
    if not own:
        return float(bool(part) and part in whole)
    return len(own & _shingles(whole)) / len(own)


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = words_of(text[:_MAX_COMPARED_CHARS])
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))

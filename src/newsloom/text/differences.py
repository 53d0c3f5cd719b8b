"""The word-by-word difference between two texts. In Chinese, each character counts as a word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from newsloom.text.tokens import UNSPACED

# The texts are compared by lines, the lines that differ by sentences, and those by words. Each keeps its spaces.
_UNITS = (
    re.compile(r"[^\n]+\n*|\n+"),
    re.compile(r".+?(?:[。！？]|[.!?]\s|\Z)", re.DOTALL),
    re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W{UNSPACED}]+|\s+|.", re.DOTALL),
)
# difflib's time grows with the product of the lengths. Beyond this, it ignores frequent units to save time.
_MAX_EXACT_PRODUCT = 250_000
# Beyond this, a passage is shown as replaced whole.
_MAX_PRODUCT = 25_000_000
# About a line on each side of an edit.
_CONTEXT_CHARS = 80


class Edit(StrEnum):
    KEPT = "kept"
    DELETED = "deleted"
    INSERTED = "inserted"


class Piece(NamedTuple):
    edit: Edit
    text: str


def difference(old: str, new: str) -> list[Piece]:
    """The kept and deleted pieces make the old text, and the kept and inserted ones the new."""
    pairs = list(_aligned(old, new, level=0))
    pieces: list[Piece] = []
    texts: dict[Edit, list[str]] = {edit: [] for edit in Edit}

    def flush(*edits: Edit) -> None:
        for edit in edits:
            if text := "".join(texts[edit]):
                pieces.append(Piece(edit, text))
            texts[edit].clear()

    for number, (before, after) in enumerate(pairs):
        if before == after and not _is_chance_match(pairs, number):
            flush(Edit.DELETED, Edit.INSERTED)
            texts[Edit.KEPT].append(before)
        else:
            flush(Edit.KEPT)
            texts[Edit.DELETED].append(before)
            texts[Edit.INSERTED].append(after)
    flush(*Edit)
    return pieces


def in_context(pieces: list[Piece]) -> Iterator[Piece]:
    """The same, with an ellipsis in place of the kept text that is far from any edit."""
    for number, piece in enumerate(pieces):
        after_edit = piece.text[:_CONTEXT_CHARS] if number > 0 else ""
        before_edit = piece.text[-_CONTEXT_CHARS:] if number < len(pieces) - 1 else ""
        if piece.edit is not Edit.KEPT or len(piece.text) <= 2 * _CONTEXT_CHARS:
            yield piece
            continue
        # Each stops at the end of its paragraph and, where words are spaced, of a word.
        after_edit = re.sub(r"\n.*| \w{0,20}$", "", after_edit, flags=re.DOTALL)
        before_edit = re.sub(r"^(?:.*\n|\w{0,20} )", "", before_edit, flags=re.DOTALL)
        yield Piece(Edit.KEPT, f"{after_edit} … {before_edit}")


def _aligned(old: str, new: str, level: int) -> Iterator[tuple[str, str]]:
    """Both texts in pairs of passages, which are either the same or have replaced each other."""
    if level == len(_UNITS) or not old or not new:
        yield old, new
        return
    old_units = _UNITS[level].findall(old)
    new_units = _UNITS[level].findall(new)
    product = len(old_units) * len(new_units)
    if product > _MAX_PRODUCT:
        yield old, new
        return
    matcher = SequenceMatcher(None, old_units, new_units, autojunk=product > _MAX_EXACT_PRODUCT)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before = "".join(old_units[old_start:old_end])
        after = "".join(new_units[new_start:new_end])
        if tag == "equal":
            yield before, after
        else:
            yield from _aligned(before, after, level + 1)


def _is_chance_match(pairs: list[tuple[str, str]], number: int) -> bool:
    """One space or character between two edits would only cut a new phrase into bits."""
    if len(pairs[number][0]) != 1 or number in {0, len(pairs) - 1}:
        return False
    return all(before != after for before, after in (pairs[number - 1], pairs[number + 1]))

"""Text as hashed words, which is how all three models read it."""

from __future__ import annotations

from collections.abc import Iterable

from newsloom.page.alphabet import UNSPACED, Char
from newsloom.page.arrays import Hashes
from newsloom.page.loops.splitting import Words, split

__all__ = ["UNSPACED", "Char", "Hashes", "Words", "split_words"]


def split_words(strings: Iterable[str], *, camel_case: bool = False) -> Words:
    """The strings' words. With `camel_case`, a capital after a small letter begins a new word."""
    return split(list(strings), camel_case)

"""Reads a headline from the text of its element, which may hold a kicker or a stray mark too."""

from __future__ import annotations

import re
from collections.abc import Sequence

from newsloom.extraction.fields.bylines import plain
from newsloom.text.invisible import without_invisible

# Editors type a line break into the title's field, and the site escapes it.
_TYPED_BREAK = re.compile(r"(?<=\S)<br ?/?>(?=\S)")
# What is left of a separator beside an empty kicker, and the mark of a link to the heading itself.
_STRAY_MARKS = " :：|｜¶"
_SEPARATORS = tuple(":：|｜/-–—")


def read_headline(text: str, pieces: Sequence[str], declared_titles: Sequence[str]) -> str:
    """`pieces` is the text, cut wherever an element begins or ends."""
    if len(pieces) > 1:
        text = _as_declared(text, pieces, declared_titles)
    if "<br" in text:
        text = _TYPED_BREAK.sub(" ", text)
    return without_invisible(text).strip(_STRAY_MARKS)


def _as_declared(text: str, pieces: Sequence[str], declared_titles: Sequence[str]) -> str:
    """A kicker that only the layout sets apart would run into the headline, so the page's title says what to do.

    As in most labelled pages, it is dropped where the title lacks it, and gets the title's colon where not.
    """
    kicker = pieces[0]
    headline = text.removeprefix(kicker).lstrip()
    # A small letter carries the sentence on, past a word in italics.
    if kicker.endswith(_SEPARATORS) or headline.startswith(_SEPARATORS) or headline[:1].islower():
        return text
    with_colon = f"{kicker}: {headline}"
    if any(with_colon in title for title in declared_titles):
        return with_colon
    keys = list(map(plain, declared_titles))
    is_whole_declared = any(plain(text) in key for key in keys)
    if not is_whole_declared and len(headline) > len(kicker) and plain(headline) in keys:
        return headline
    return text

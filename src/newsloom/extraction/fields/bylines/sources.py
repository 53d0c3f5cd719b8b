"""Reads the outlet that is credited as an article's origin."""

from __future__ import annotations

import re
from functools import cache, cached_property

from newsloom.extraction.fields.bylines.text import HAN, HAS_HAN, ignoring_case, plain, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of, every_language

# A Chinese name has no spaces, so the first one ends it.
_AFTER_HAN_NAME = re.compile(rf"(?<=[{HAN}》]) .*")
_HAN_SEPARATOR = re.compile(r"[| /／╱【】]")
# Longer texts are phrases. With no label before it, a name must be short even for a Chinese outlet's.
_MAX_NAME_CHARS = 50
_MAX_UNLABELLED_NAME_CHARS = 16


class SourceReader:
    """Finds an outlet's name after a label such as "Source:", or where it is known or stands alone."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        # Only a Chinese label may run straight into the name.
        han_label = any_of(term for term in words.source if HAS_HAN.match(term))
        label = rf"(?:{any_of(words.source)}(?: ?\|? ?[:：]|\|)|{han_label})"
        self._labelled = ignoring_case(rf"{label}[ |]*(?P<name>[^|]+)")

    @cached_property
    def _after_name(self) -> re.Pattern[str]:
        person_credit = any_of(term for term in [*self._words.by, *self._words.helpers] if len(term) > 1)
        return ignoring_case(rf"(?:{person_credit}|[(（\[【)）\]】,;。/╱]| \d\d).*")

    @cached_property
    def _outlet(self) -> re.Pattern[str]:
        return ignoring_case(any_of(self._words.outlets))

    def read(self, text: str, *, cued: bool) -> str | None:
        """The credited outlet. With `cued`, the text is known to name one."""
        labelled = self._labelled.search(text)
        if labelled:
            return self._name_in(labelled["name"])
        if HAS_HAN.search(text):
            return self._unlabelled_han_name(text, cued=cued)
        agency = _agency().search(text)
        if agency:
            return agency[0]
        return self._name_in(text) if cued else None

    def _unlabelled_han_name(self, text: str, *, cued: bool) -> str | None:
        """Chinese pages often set the bare name of the outlet beside the date."""
        pieces = _HAN_SEPARATOR.split(without_times_and_contacts(text, "zh"))
        if not cued and len(pieces) > 1:
            pieces = [piece for piece in pieces if self._outlet.search(piece)]
        name = next(filter(None, map(self._name_in, pieces)), None)
        if name is None or len(name) > _MAX_UNLABELLED_NAME_CHARS or "，" in name:
            return None
        return name

    def _name_in(self, text: str) -> str | None:
        name = self._after_name.sub("", text)
        name = _AFTER_HAN_NAME.sub("", name).strip(" .:：-–—·")
        letters = plain(name)
        has_label = ":" in name or "：" in name
        if not letters or letters.isdecimal() or has_label or not 1 < len(name) <= _MAX_NAME_CHARS:
            return None
        return name


@cache
def _agency() -> re.Pattern[str]:
    return re.compile(any_of(every_language().agencies))

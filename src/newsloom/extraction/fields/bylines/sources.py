"""Reads the outlet that is credited as a story's origin."""

from __future__ import annotations

import re

from newsloom.extraction.fields.bylines.text import HAN, HAS_HAN, ignoring_case, plain, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of, every_language

_HAN_END = re.compile(rf"(?<=[{HAN}》]) .*")
_HAN_SEPARATOR = re.compile(r"[| /／╱【】]")
_MAX_BARE_CHARS = 16


class Sources:
    def __init__(self, words: Vocabulary) -> None:
        # Only a Chinese cue may run straight into the name.
        running = any_of(term for term in words.source if HAS_HAN.match(term))
        self._credit = ignoring_case(rf"(?:{any_of(words.source)}(?: ?\|? ?[:：]|\|)|{running})[ |]*([^|]+)")
        people = any_of(term for term in [*words.by, *words.helpers] if len(term) > 1)
        self._end = ignoring_case(rf"(?:{people}|[(（\[【)）\]】,;。/╱]| \d\d).*")
        self._agency = re.compile(any_of(every_language().agencies))
        self._outlet = ignoring_case(any_of(words.outlets))

    def read(self, text: str, *, cued: bool) -> str | None:
        if credit := self._credit.search(text):
            return self._name(credit[1])
        if not HAS_HAN.search(text):
            agency = self._agency.search(text)
            return agency[0] if agency else self._name(text) if cued else None
        # Chinese pages often set the bare name of the outlet beside the date.
        pieces = _HAN_SEPARATOR.split(without_times_and_contacts(text, "zh"))
        named = (piece for piece in pieces if cued or len(pieces) == 1 or self._outlet.search(piece))
        found = next(filter(None, map(self._name, named)), None)
        return found if found and len(found) <= _MAX_BARE_CHARS and "，" not in found else None

    def _name(self, text: str) -> str | None:
        name = _HAN_END.sub("", self._end.sub("", text)).strip(" .:：-–—·")
        is_name = 1 < len(name) <= 50 and not (plain(name) or "0").isdecimal() and set(name).isdisjoint(":：")
        return name if is_name else None

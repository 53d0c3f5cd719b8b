"""Reads names in scripts that have spaces."""

from __future__ import annotations

import re

from newsloom.extraction.fields.bylines.text import ignoring_case, plain
from newsloom.text.languages import Vocabulary, any_of, every_language

_SUFFIXES = {"jr", "sr", "ii", "iii"}
_MAX_WORDS = 5


class SpacedNames:
    def __init__(self, words: Vocabulary) -> None:
        by, timed = any_of(words.by), any_of([*words.published, *words.modified])
        self._helper = ignoring_case(rf"{any_of(words.helpers)}[ :|]*[^|;)]*")
        self._agency = re.compile(any_of(name for name in every_language().agencies if " " in name))
        self._by = ignoring_case(rf"(?:^|[|,.:·•–—/(-] ?|\d |{timed} ){by}[ :|]+")
        # Only the English word may stand amid a byline: "von" and "de" are also parts of names.
        self._inner_by = ignoring_case(f" {words.by[0]} ")
        self._separator = ignoring_case(rf"[|,;/·•&+()\[\]:—–]| - | {any_of(words.conjunctions)}(?= )")
        ends = [*words.name_ends, *(end.title() for end in words.name_ends if len(end) > 3)]
        self._name_end = re.compile(rf"(?:^| ){any_of(ends)}.*")
        self._role = ignoring_case(any_of(words.roles))
        self._not_name = ignoring_case(rf"{any_of([*words.not_names, *words.source])}|[!?©=<>«»{{}}%#]|\b\d+\b")
        self._cues = set(words.by)
        self.outlet = ignoring_case(any_of(words.outlets))

    def read(self, text: str) -> list[str]:
        text = self._agency.sub("|", self._helper.sub("|", text))
        if cue := self._by.search(text) or self._inner_by.search(text):
            text = text[cue.end() :]
        names: list[str] = []
        for piece in filter(None, (piece.strip(" -–*\"'“”~") for piece in self._separator.split(text))):
            if names and plain(piece) in _SUFFIXES:
                names[-1] += f" {piece}"
            elif name := self._name_in(piece, first=not names):
                has_initialism = any(word.isupper() and len(word) > 2 and "." not in word for word in name.split())
                if not (names and has_initialism and not names[0].isupper()):
                    names.append(name)
            if names and self._name_end.search(piece):
                break
        # Beside people, an outlet is their employer. Alone it is a team that is credited as the writer.
        return [name for name in names if not self.outlet.search(name)] or names[:1] if len(names) > 1 else names

    def _name_in(self, piece: str, *, first: bool) -> str | None:
        piece = self._name_end.sub("", piece)
        if len(runs := self._role.split(piece)) > 1:
            whole_names = [run for run in (runs[0], runs[-1]) if len(run.strip(" .").split()) > 1]
            piece = whole_names[0] if whole_names and first else ""
        piece = piece.strip() if piece.endswith(("Jr.", "Sr.")) else piece.strip(" .")
        words = piece.split()
        if not 0 < len(words) <= _MAX_WORDS or not 1 < len(piece) <= 60 or piece.lower() in self._cues:
            return None
        if self._not_name.search(piece) or (len(words) > 2 and (words[0].islower() or words[-1].islower())):
            return None
        # After a full name, one word is a place or an outlet.
        return piece if any(map(str.isalpha, piece)) and (first or (len(words) > 1 and not piece.islower())) else None

"""Reads names in scripts that have spaces."""

from __future__ import annotations

import re
from functools import cached_property

from newsloom.extraction.fields.bylines.text import ignoring_case, plain
from newsloom.text.languages import Vocabulary, any_of

# As in Margaret (Peggy) Oyelaran.
_FAMILIAR_NAME = re.compile(r"(?<=\w )\(([A-Z][\w.]{1,12})\)(?= [A-Z])")
_ORGANISATION = re.compile(r"(?:[A-Z]\w+ ){1,2}(?:of|for)(?: [A-Z]\w+){1,3}")
_SUFFIXES = {"jr", "sr", "ii", "iii"}
# Room for a name such as "Maria del Carmen Ortega Ruiz". Anything longer is a phrase.
_MAX_NAME_WORDS = 5
_MAX_NAME_CHARS = 60


class SpacedNameReader:
    """Cuts a byline into pieces at its punctuation, and keeps the pieces that look like names."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        time_label = any_of([*words.published, *words.modified])
        self._helper_credit = ignoring_case(rf"{any_of(words.helpers)}[ :|]*[^|;)]*")
        self._by = ignoring_case(rf"(?:^|[|,.:·•–—/(-] ?|\d |{time_label} ){any_of(words.by)}[ :|—–]+")
        # Such a name would pass for a person's, and may follow one with no comma.
        self._long_agencies = [name for name in words.agencies if " " in name]
        # Of the single words, only the English one may stand amid a byline: "von" and "de" are also parts of names.
        self._inner_by = ignoring_case(f" {any_of([words.by[0], *(term for term in words.by if ' ' in term)])} ")
        self._separator = ignoring_case(rf"[|,;/·•&+()\[\]:—–]| - |(?: |(?<=\|)){any_of(words.conjunctions)}(?=[ |])")
        # A short word with a capital may be a name.
        name_ends = [*words.name_ends, *(word.title() for word in words.name_ends if len(word) > 3)]
        self._after_name = re.compile(rf"(?:^| ){any_of(name_ends)}.*")
        self._role = ignoring_case(any_of(words.roles))
        self._not_name = ignoring_case(rf"{any_of([*words.not_names, *words.source])}|[!?©=<>«»{{}}%#]|\b\d+\b")

    @cached_property
    def _outlet(self) -> re.Pattern[str]:
        return ignoring_case(any_of(self._words.outlets))

    def is_outlet(self, name: str) -> bool:
        """Whether the name has a word such as "News" or "Times"."""
        return bool(self._outlet.search(name))

    def has_label(self, text: str) -> bool:
        """Whether a word such as "by" introduces a name in the text."""
        by = self._by.search(text) and self._by.search(self._helper_credit.sub("|", text))
        return by is not None and by[0].strip(" |:").lower() not in self._words.weak_by

    def read(self, text: str) -> list[str]:
        """The names in a byline that has no times or contacts."""
        text = self._helper_credit.sub("|", text)
        for agency in self._long_agencies:
            text = text.replace(f"The {agency}", "|").replace(agency, "|")
        by = self._by.search(text) or self._inner_by.search(text)
        if by:
            text = text[by.end() :]
            # A user name may be one letter or "admin", which are names nowhere else.
            if (len(text) == 1 and text.isalpha()) or text.lower() in self._words.accounts:
                return [text]
        team = self._team_in(text)
        if team:
            return [team]
        text = _FAMILIAR_NAME.sub(r"⟨\1⟩", text)
        names = [name.replace("⟨", "(").replace("⟩", ")") for name in self._listed_names(text)]
        if len(names) <= 1:
            return names
        # Where a writer has no portrait, sites show the initials.
        initials = {"".join(word[0] for word in name.split()) for name in names}
        names = [name for name in names if name not in initials]
        # Beside people, an outlet is their employer. Alone it is a team that is credited as the author.
        return [name for name in names if not self.is_outlet(name)] or names[:1]

    def ends_list(self, text: str, name: str) -> bool:
        """Whether a word such as "and" brings in the name, as the last of several."""
        before = text.rpartition(name)[0].rstrip(" |")
        return before.rpartition("|")[2].rpartition(" ")[2].lower() in {"&", *self._words.conjunctions}

    def _team_in(self, text: str) -> str | None:
        """A group such as "Health & Science Desk" that signs alone. Its name may have the words of a job title."""
        name = text.strip(" |").partition("|")[0].strip(" ,·-")
        words = [word for word in name.split() if word != "&"]
        max_words = 3 if " & " in name else 2
        is_team = 1 < len(words) <= max_words and words[-1].lower() in self._words.teams and "," not in name
        return name if is_team else None

    def _listed_names(self, text: str) -> list[str]:
        names: list[str] = []
        for piece in self._separator.split(text):
            piece = piece.strip(" -–*\"'“”~")
            if not piece:
                continue
            if names and plain(piece) in _SUFFIXES:
                names[-1] += f" {piece}"
            else:
                name = self._name_in(piece, is_first=not names)
                if name and not (names and _is_affiliation(name, names[0])):
                    names.append(name)
            if names and self._after_name.search(piece):
                break
        return names

    def _name_in(self, piece: str, *, is_first: bool) -> str | None:
        name = self._after_name.sub("", piece)
        # An organisation's name goes on, as in "Institute for Basic Science".
        if is_first and name != piece and _ORGANISATION.fullmatch(piece) and self.is_outlet(name.rpartition(" ")[2]):
            return piece
        name = self._without_role(name, is_first=is_first)
        name = name.strip() if name.endswith(("Jr.", "Sr.")) else name.strip(" .")
        words = name.split()
        if not 1 < len(name) <= _MAX_NAME_CHARS or len(words) > _MAX_NAME_WORDS or not any(map(str.isalpha, name)):
            return None
        if name.lower() in self._words.by or self._not_name.search(name):
            return None
        is_phrase = len(words) > 2 and (words[0].islower() or words[-1].islower())
        # After a full name, one word is a place or an outlet.
        is_addition = not is_first and (len(words) == 1 or name.islower())
        return None if is_phrase or is_addition else name

    def _without_role(self, piece: str, *, is_first: bool) -> str:
        """The full name before or after a word such as "correspondent". In a later piece, that is all a job title."""
        runs = self._role.split(piece)
        if len(runs) == 1:
            return piece
        if not is_first:
            return ""
        return next((run for run in (runs[0], runs[-1]) if len(run.strip(" .").split()) > 1), "")


def _is_affiliation(name: str, first_name: str) -> bool:
    """An initialism such as BBC marks an outlet, unless the whole byline is set in capitals."""
    has_initialism = any(word.isupper() and len(word) > 2 and "." not in word for word in name.split())
    return has_initialism and not first_name.isupper()

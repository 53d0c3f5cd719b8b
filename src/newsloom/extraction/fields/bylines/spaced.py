"""Reads names in scripts that have spaces."""

from __future__ import annotations

import re

from newsloom.extraction.fields.bylines.labels import BylineLabels
from newsloom.extraction.fields.bylines.text import DATE_MARK, plain
from newsloom.text.languages import Vocabulary, given_names
from newsloom.text.languages.phrases import Phrases

# As in Margaret (Peggy) Oyelaran.
_FAMILIAR_NAME = re.compile(r"(?<=\w )\(([A-Z][\w.]{1,12})\)(?= [A-Z])")
# As in Oyelaran, Margaret T. Without the initial, it could be a town and its country.
_SURNAME_FIRST = re.compile(r"^([A-Z][\w'-]+), ([A-Z]\w+ [A-Z]\.)$")
# Two or more words, the first and the last in ordinary case.
_FULL_NAME = r"[A-Z]\S*[a-z] (?:.* )?[A-Z]\S*[a-z]"
# A degree or a broadcaster after a full name, as in MD and CNN. With a vowel, it may be a surname in capitals.
_LETTERS_AFTER_NAME = re.compile(rf"^({_FULL_NAME}) (?!NG)[B-DF-HJ-NP-TV-XZ]{{2,4}}$")
# As in Margaret Oyelaran HARWICK COURIER.
_CAPITALS_AFTER_NAME = re.compile(rf"({_FULL_NAME}) ([A-Z][A-Z .'-]+)")
_ORGANISATION = re.compile(r"(?:[A-Z]\w+ ){1,2}(?:of|for)(?: [A-Z]\w+){1,3}")
_SEPARATORS = re.compile(r"((?: ?(?:[|│,،;؛/·•●■▪◆&+()\[\]:—–]| [-ـ] ))+)")
_NOT_IN_NAME = re.compile(r"[!?©=<>«»{}%#]|\b\d+\b")
# A digit, as in G1, or a capital within a word, as in HuffPost. In McCool and DeSilver it follows a short prefix.
_BRAND = re.compile(r"\d|\b(?!Fitz)[A-Z][a-z]{3,}[A-Z]|\b[A-Z]{3,}[a-z]{2}")
_SUFFIXES = {"jr", "sr", "ii", "iii"}
# Room for a name such as "Maria del Carmen Ortega Ruiz". Anything longer is a phrase.
_MAX_NAME_WORDS = 5
_MAX_NAME_CHARS = 60


class SpacedNameReader:
    """Cuts a byline into pieces at its punctuation, and keeps the pieces that look like names."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self.labels = BylineLabels(words)
        # Such a name would pass for a person's, and may follow one with no comma.
        self._long_agencies = [name for name in words.agencies if " " in name]
        not_names = (*words.not_names, *words.source, *words.published, *words.modified)
        self._not_names = Phrases(not_names)
        self._conjunctions = Phrases(words.conjunctions)
        self._name_ends = Phrases(words.name_ends)
        self._roles = Phrases(words.roles)
        self._outlets = Phrases(words.outlets)
        cues = (*words.by, *words.helpers, *words.conjunctions, *words.name_ends, *words.roles, *words.teams)
        self._cue_words = set(" ".join([*cues, *not_names, *self._long_agencies]).lower().split())

    def is_outlet(self, name: str) -> bool:
        """Whether the name has a word such as "News" or "Times"."""
        return bool(self._outlets.find(name))

    def is_bare_name(self, text: str) -> bool:
        """Whether the text is a few words with capitals, and nothing else. Most bylines are, and need no cutting."""
        words = text.lower().split(" ")
        if not 1 < len(words) <= _MAX_NAME_WORDS or "" in words or len(text) > _MAX_NAME_CHARS:
            return False
        return text.istitle() and "".join(words).isalpha() and self._cue_words.isdisjoint(words)

    def read(self, text: str) -> list[str]:
        """The names in a byline that has no times or contacts."""
        text = self.labels.without_helpers(text)
        for agency in self._long_agencies:
            if agency in text:
                text = text.replace(f"The {agency}", "|").replace(agency, "|")
        credit = self.labels.after_writer_label(text)
        if credit is not None:
            text = credit
            # A user name may be one letter or "admin", which are names nowhere else.
            first_piece = text.partition("|")[0].strip()
            if (len(text) == 1 and text.isalpha()) or first_piece.lower() in self._words.accounts:
                return [first_piece]
        else:
            text = self._without_opening_label(text)
        if self.is_bare_name(text):
            return [text]
        team = self._team_in(text)
        if team:
            return [team]
        if text.endswith("."):
            text = _SURNAME_FIRST.sub(r"\2 \1", text)
        if "(" in text:
            text = _FAMILIAR_NAME.sub(r"⟨\1⟩", text)
        names = self._listed_names(text, is_labelled=credit is not None)
        names = [name.replace("⟨", "(").replace("⟩", ")") for name in names]
        if len(names) <= 1:
            return names
        # Where a writer has no portrait, sites show the initials.
        initials = {"".join(word[0] for word in name.split()) for name in names}
        names = [name for name in names if name not in initials]
        # Beside people, an outlet is their employer. Alone it is a team that is credited as the author.
        return [name for name in names if not self.is_outlet(name)] or names[:1]

    def has_conjunction(self, text: str) -> bool:
        return "&" in text or bool(self._conjunctions.find(text))

    def ends_list(self, text: str, name: str) -> bool:
        """Whether a word such as "and" brings in the name, as the last of several."""
        before = text.rpartition(name)[0].rstrip(" |")
        return before.rpartition("|")[2].rpartition(" ")[2].lower() in {"&", *self._words.conjunctions}

    def _without_opening_label(self, text: str) -> str:
        """A word such as "From" also brings in outlets and phrases, so a plain full name must follow it."""
        word = text.partition(" ")[0].partition("|")[0]
        if word.lower() not in self._words.opening_by:
            return text
        rest = text[len(word) :].lstrip(" |")
        name = _SEPARATORS.split(rest)[0].strip()
        if not name.istitle() or " " not in name or self.is_outlet(name) or self._is_place(name):
            return text
        return text if name.split()[0].lower() in self._words.articles else rest

    def _team_in(self, text: str) -> str | None:
        """A group such as "Health & Science Desk" that signs alone. Its name may have the words of a job title."""
        name = text.strip(" |" + DATE_MARK).partition("|")[0].strip(" ,·-")
        if " & " in name:
            name = name[: self._name_end(name)].rstrip()
        words = [word for word in name.split() if word != "&"]
        max_words = 3 if " & " in name else 2
        is_team = 1 < len(words) <= max_words and words[-1].lower() in self._words.teams and "," not in name
        return name if is_team else None

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        """Each piece with the marks before it. A conjunction counts as the mark `&`."""
        for word in reversed(self._conjunctions.find(text)):
            is_initial = len(word.term) == 1 and not text.isupper() and text[word.start].isupper()
            stands_apart = {text[word.start - 1 : word.start], text[word.end : word.end + 1]} <= {" ", "|"}
            if stands_apart and not is_initial:
                text = f"{text[: word.start]}&{text[word.end :]}"
        for conjunction in self._words.joined_conjunctions:
            text = _parted_at_joined(conjunction, text)
        parts = ["", *_SEPARATORS.split(text)]
        pieces = [piece.strip(" -–*\"'“”~»›") for piece in parts[1::2]]
        return [(marks, piece) for marks, piece in zip(parts[::2], pieces, strict=True) if piece]

    def _listed_names(self, text: str, *, is_labelled: bool) -> list[str]:
        names: list[str] = []
        pieces = self._pieces(text)
        for place, (marks, piece) in enumerate(pieces):
            # Any further label but a writer's begins another credit, as in "Text: A; Research: B".
            if names and is_labelled and ":" in marks and not self.labels.has_writer_label(f"{pieces[place - 1][1]}:"):
                break
            if piece == DATE_MARK:
                # What follows the date is a section or a count of comments.
                if names and " " in names[0]:
                    break
                continue
            if not names and self.is_bare_name(piece):
                names.append(piece)
                continue
            if names and plain(piece) in _SUFFIXES:
                names[-1] += f" {piece}"
                continue
            name_end = self._name_end(piece)
            name = self._name_in(piece, name_end, is_first=not names)
            if name and not is_labelled and _is_after_label(name, marks, names):
                names = [name]
            elif name and (not names or self._is_further_name(name, marks, names[0], is_labelled=is_labelled)):
                names.append(name)
            if names and name_end < len(piece):
                break
        return names

    def _is_further_name(self, name: str, marks: str, first_name: str, *, is_labelled: bool) -> bool:
        """Whether a later piece names a co-author, and not the first one's outlet or place."""
        words = name.split()
        if len(words) == 1:
            return is_labelled and "&" in marks and " " not in first_name and name.istitle()
        if name.islower() and not first_name.islower():
            return False
        if "(" in marks or words[0].lower() in self._words.articles or _BRAND.search(name) or self._is_place(name):
            return False
        # An initialism such as BBC marks an outlet, unless the byline sets names in capitals.
        return not _has_capitals(name) or _has_capitals(first_name)

    def _is_place(self, name: str) -> bool:
        words = name.lower().split()
        return words[0] in self._words.place_starts or words[-1] in self._words.place_ends

    def _name_end(self, piece: str) -> int:
        """Where a word such as "on" or "Published" begins. A short word with a capital may be part of a name."""
        for word in self._name_ends.find(piece):
            written = piece[word.start : word.end]
            is_no_name = written.islower() or written == piece or (len(written) > 3 and not written.isupper())
            if is_no_name and piece[word.start - 1 : word.start] in {"", " "}:
                return word.start
        return len(piece)

    def _name_in(self, piece: str, name_end: int, *, is_first: bool) -> str | None:
        name = piece[:name_end].rstrip()
        # An organisation's name goes on, as in "Institute for Basic Science".
        if is_first and name != piece and _ORGANISATION.fullmatch(piece) and self.is_outlet(name.rpartition(" ")[2]):
            return piece
        name = self._without_role(name, is_first=is_first)
        name = name.strip() if name.endswith(("Jr.", "Sr.")) else name.strip(" .")
        if name[-1:].isupper():
            name = self._without_closing_capitals(name)
        title, _, rest = name.partition(" ")
        if title.lower() in self._words.titles:
            name = rest
        words = name.split()
        if not 1 < len(name) <= _MAX_NAME_CHARS or len(words) > _MAX_NAME_WORDS or not any(map(str.isalpha, name)):
            return None
        if name.lower() in self._words.by or self._not_names.find(name) or _NOT_IN_NAME.search(name):
            return None
        is_phrase = len(words) > 2 and (words[0].islower() or words[-1].islower())
        return None if is_phrase else name

    def _without_closing_capitals(self, name: str) -> str:
        """Capitals after a full name may be a degree, an outlet or a place, and otherwise are a surname."""
        parts = _CAPITALS_AFTER_NAME.fullmatch(name)
        if parts and " " in parts[2] and (self.is_outlet(parts[2]) or self._is_place(parts[2])):
            return parts[1]
        return _LETTERS_AFTER_NAME.sub(r"\1", name)

    def _without_role(self, piece: str, *, is_first: bool) -> str:
        """The full name before or after a word such as "correspondent". In a later piece, that is all a job title."""
        roles = self._roles.find(piece)
        if not roles:
            return piece
        if not is_first:
            return ""
        runs = (piece[: roles[0].start], piece[roles[-1].end :])
        return next((run for run in runs if len(run.strip(" .").split()) > 1), "")


def _parted_at_joined(conjunction: str, text: str) -> str:
    """The text with `&` for a conjunction that begins a word between two full names, and is no part of a name."""
    words = text.split(" ")
    for place in range(2, len(words) - 1):
        word = words[place]
        if word.startswith(conjunction) and word not in given_names() and "&" not in words[place - 1]:
            words[place] = f"&{word.removeprefix(conjunction)}"
    return " ".join(words)


def _is_after_label(name: str, marks: str, earlier: list[str]) -> bool:
    """One word before a full name is a label or a section, if a colon, a dot or an element's end parts them."""
    is_parted = set(marks) <= set(" :·|")
    return is_parted and len(earlier) == 1 and earlier[0].isalpha() and " " in name and name.istitle()


def _has_capitals(name: str) -> bool:
    """Whether a word of the name is all in capitals, and is no initial."""
    return any(word.isupper() and len(word) > 2 and "." not in word for word in name.split())

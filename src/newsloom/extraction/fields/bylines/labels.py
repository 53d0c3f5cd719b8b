"""The labels of a byline in a script that has spaces: those such as "by", and those such as "photo"."""

from __future__ import annotations

import re

from newsloom.text.languages import Vocabulary
from newsloom.text.languages.phrases import Phrase, Phrases

_OPENING_MARKS = tuple("|,.:·•–—/(-0123456789")
_AFTER_LABEL = re.compile(r"[ :|—–]+")
_HELPER_NAMES = re.compile(r"[ :|]*[^|;)]*")


class BylineLabels:
    """Finds where a byline's writers begin, and which of its names are not writers'."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._by = Phrases(words.by)
        self._helpers = Phrases(words.helpers)
        self._time_labels = (*words.published, *words.modified)
        self._writing_words = {term.partition(" ")[0] for term in words.by}

    def has_writer_label(self, text: str) -> bool:
        """Whether a word such as "by" introduces a name in the text."""
        if not self._by.find(text):
            return False
        text = self.without_helpers(text)
        labels = [label for label in self._by.find(text) if label.term not in self._words.weak_by]
        return any(self._opens_credit(label, text) for label in labels)

    def after_writer_label(self, text: str) -> str | None:
        """What follows the first word such as "by", if there is one."""
        labels = self._by.find(text)
        for is_label in (self._opens_credit, self._is_inner_label):
            for label in labels:
                if is_label(label, text):
                    return text[label.end :].lstrip(" :|—–")
        return None

    def without_helpers(self, text: str) -> str:
        """The text with `|` in the place of each credit for an editor, a photographer or the like."""
        for label in reversed(self._helpers.find(text)):
            if self._is_writer_too(label, text):
                text = f"{self._words.by[0]} {text[label.end :]}"
                break
            names = _HELPER_NAMES.match(text, label.end)
            text = f"{_before_credit(label, text)}|{text[names.end() :] if names else ''}"
        return text

    def _is_writer_too(self, helper: Phrase, text: str) -> bool:
        """Whether the label is the second of a pair such as "Story and photos by"."""
        before = text[: helper.start].rpartition("|")[2].lower().split()
        return len(before) == 2 and before[0] in self._writing_words and before[1] in {"&", *self._words.conjunctions}

    def _opens_credit(self, label: Phrase, text: str) -> bool:
        """Whether the word stands first, or after punctuation, a time or a word such as "published"."""
        if not _AFTER_LABEL.match(text, label.end):
            return False
        before = text[: label.start].rstrip(" ")
        return not before or before.endswith(_OPENING_MARKS) or before.lower().endswith(self._time_labels)

    def _is_inner_label(self, label: Phrase, text: str) -> bool:
        """Amid a text, "von" and "de" are also parts of names, unless a colon or an element's end follows them."""
        after = text[label.end : label.end + 1]
        if after in {"|", ":"}:
            return label.term not in self._words.weak_by
        return after == " " and (label.term == self._words.by[0] or " " in label.term)


def _before_credit(helper: Phrase, text: str) -> str:
    """The text before a helper's credit. Labels may follow the names, as in "A (text) and B (photos)"."""
    before = text[: helper.start]
    if before.endswith("(") and text.startswith(")", helper.end) and ")" in before:
        return before[: before.rindex(")") + 1]
    return before

"""Reads Korean credits, where a name comes before a job title such as 기자."""

from __future__ import annotations

import re
from collections.abc import Iterator

from newsloom.text.languages import Vocabulary

_WORD = re.compile(r"\w+|[^\w\s]")
_LIST_MARKS = {"·", ",", "ㆍ", "|"}
_LABEL_MARKS = {":", "=", "/", "|"}
# A surname of one syllable and a given name of two is the rule.
_NAME_SYLLABLES = range(2, 5)


class KoreanNameReader:
    """Finds the names before a job title, after a label, or alone."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words

    def read(self, text: str) -> Iterator[str]:
        """The authors in a text that has no times or contacts."""
        words = [part for word in _WORD.findall(text) for part in self._parted(word)]
        if all(self._is_name(word) or word in _LIST_MARKS or word.lower() == "by" for word in words):
            yield from filter(self._is_name, words)
            return
        for place, word in enumerate(words):
            if word.endswith(self._words.roles) and not word.startswith(self._words.helpers):
                yield from self._names_before(words[:place])
            elif word in self._words.by:
                following = [each for each in words[place + 1 : place + 3] if each not in _LABEL_MARKS]
                yield from filter(self._is_name, following[:1])

    def _parted(self, word: str) -> list[str]:
        """A name of three syllables may run straight into its title."""
        if word[3:] in self._words.roles and word not in self._words.roles:
            return [word[:3], word[3:]]
        return [word]

    def _names_before(self, words: list[str]) -> list[str]:
        words = [word for word in words if word != "|"]
        names: list[str] = []
        while words and self._is_name(words[-1]):
            names.insert(0, words.pop())
            if not words or words[-1] not in _LIST_MARKS:
                break
            words.pop()
        is_helper = any(word in self._words.helpers for word in words[-2:])
        return [] if is_helper else names

    def _is_name(self, word: str) -> bool:
        known = self._words
        if len(word) not in _NAME_SYLLABLES or not "가" <= word < "\ud7a4":
            return False
        # A helper's label such as 영상 is also a given name, so it counts only alone.
        if word in known.helpers:
            return False
        return not word.endswith((*known.roles, *known.outlets, *known.not_names, *known.by))

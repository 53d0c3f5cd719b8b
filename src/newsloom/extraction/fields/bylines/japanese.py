"""Reads Japanese credits, where a name stands beside a department or a job title, or in brackets in the text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from newsloom.text.languages import Vocabulary, any_of

# 【エルサレム=酒井圭吾】 opens a text, and (酒井圭吾) closes one.
_IN_TEXT = re.compile(r"^[【(][^=】)]{1,12}=([^】)]{2,30})[】)]|。[ |]*[(【]([^()【】]{2,30})[)】][ |]*$")
_SEPARATOR = re.compile(r"[|、,;/=:●()\[\]【】]")
# A middle dot parts two names, unless it is within a foreign one.
_DOT_AFTER_KANJI = re.compile(r"(?<![ァ-ー])・")
_PARTICLE = re.compile(r"[。!?「」\d]|[はをがにへで]$|を")
_LATIN_NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
_MAX_NAME_CHARS = 14
_MAX_KANJI_NAME_CHARS = 7


class JapaneseNameReader:
    """Cuts a credit into pieces, and keeps what is left of each without its titles."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        label = any_of(words.by)
        self._helper_credit = re.compile(rf"(?<!文・){any_of(words.helpers)}[ |]*[:=/●・ ][ |]*[^|/、,)]+")
        # A book's translators follow its author, each with the label after the name.
        self._closing_helper = re.compile(rf"[^|/、,]+ {any_of(words.helpers)}(?=[|、,]|$)")
        self._label = re.compile(rf"(?:^|(?<=[ |/(【・]))(?:{label}・?)+(?:写真)?(?![^ |:=/●・、,])", re.IGNORECASE)
        self._title = re.compile(rf"\S*{any_of([*words.roles, *words.outlets])}(?=[ ・]|$)|\S*(?:記者|編集委員)")

    def read(self, text: str) -> Iterator[str]:
        """The authors in a text that has no times or contacts."""
        in_text = _IN_TEXT.search(text)
        if in_text:
            text = in_text[1] or in_text[2]
        elif "。" in text:
            return
        text = self._helper_credit.sub("|", self._closing_helper.sub("|", text))
        text = self._label.sub("|", text)
        for piece in _SEPARATOR.split(_DOT_AFTER_KANJI.sub("|", text)):
            name = self._without_title(piece.strip())
            if self._is_name(name):
                yield name

    def _without_title(self, piece: str) -> str:
        """A title follows a department and comes before the name, or else follows the name."""
        rest = self._title.sub("", piece).strip(" ・")
        if rest or not piece.endswith("記者"):
            return rest
        return self._title.sub("", piece.removesuffix("記者")).strip(" ・")

    def _is_name(self, name: str) -> bool:
        if name.isascii():
            return bool(_LATIN_NAME.fullmatch(name))
        if not 1 < len(name) <= _MAX_NAME_CHARS or _PARTICLE.search(name):
            return False
        if name[0] >= "\u3400" and len(name) > _MAX_KANJI_NAME_CHARS:
            return False
        return not any(word in name for word in (*self._words.not_names, *self._words.published, *self._words.modified))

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
# A full name has at least this many characters, and a surname or a given name seldom has more.
_MIN_FULL_NAME_CHARS = 3


class JapaneseNameReader:
    """Cuts a credit into pieces, and keeps what is left of each without its titles."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        label = any_of(words.by)
        helper = any_of(words.helpers)
        # A space is within a name, unless the next label follows it.
        helper_name = rf"(?:(?! (?:{helper}|{label})[ |]*[:=/●・])[^|/、,)])+"
        self._helper_credit = re.compile(rf"(?<!文・){helper}[ |]*[:=/●・ ][ |]*{helper_name}")
        # A book's translators follow its author, each with the label after the name.
        self._closing_helper = re.compile(rf"[^|/、,]+ {helper}(?=[|、,]|$)")
        self._label = re.compile(rf"(?:^|(?<=[ |/(【・]))(?:{label}・?)+(?:写真)?(?![^ |:=/●・、,])", re.IGNORECASE)
        titles = [*words.roles, *words.outlets]
        long_title = any_of(term for term in titles if len(term) > 1)
        # 部 ends a department's name, as in 社会部, but after a single character a surname, as in 阿部.
        short_title = any_of(term for term in titles if len(term) == 1)
        self._title = re.compile(rf"(?:\S*{long_title}|\S{{2,}}{short_title})(?=[ ・]|$)|\S*(?:記者|編集委員)")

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
            yield from filter(self._is_name, _parted_at_spaces(self._without_title(piece.strip())))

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


def _parted_at_spaces(piece: str) -> list[str]:
    """A space may part two full names, as in 森下拓 桐谷奈緒, or a surname from a given name."""
    words = piece.split()
    are_full_names = all(len(word) >= _MIN_FULL_NAME_CHARS and word[0] >= "\u3400" for word in words)
    return words if are_full_names and any(len(word) > _MIN_FULL_NAME_CHARS for word in words) else [piece]

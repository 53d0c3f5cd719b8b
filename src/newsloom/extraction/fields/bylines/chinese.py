"""Reads Chinese credits, where nothing but a cue, a surname and a length marks a name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from newsloom.extraction.fields.bylines.text import HAN, HAS_HAN, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of

# After a name, these credit a photograph. 图 can also end a name, so it counts only where it stands apart.
_PHOTO_MARKS = ("摄", "攝")
_IMAGE_MARKS = (*_PHOTO_MARKS, "图", "圖")
_BRACKETED = re.compile(r"[(\[【〔]([^()\[\]【】〔〕]{2,50})[)\]】〕]")
# A name of two characters is often padded to the width of three: 张 帆.
_PADDED_NAME = re.compile(rf"(?<![{HAN}])([{HAN}]) +([{HAN}])(?![{HAN}])")
_PIECE_AND_SEPARATOR = re.compile(rf"([^ |、,;/╱(·]+)([ |、,;/╱(·]*(?:[{''.join(_IMAGE_MARKS)}](?!\w))?)")
_USUAL_NAME = re.compile(f"[{HAN}]{{2,4}}")
_MAX_HAN_NAME_CHARS = 4
_MAX_LATIN_NAME_CHARS = 20
# A bracketed credit follows a dateline such as 本报北京5月14日电, or closes the text before its full stop.
_MAX_DATELINE_CHARS = 30
_MAX_CLOSING_CHARS = 3
# With no cue and no brackets, only a short line can be a byline.
_MAX_BARE_BYLINE_CHARS = 50


class ChineseNameReader:
    """Finds the credits in a text, and reads the names with which each begins."""

    def __init__(self, words: Vocabulary) -> None:
        self._surnames = set("".join(words.surnames))
        # 文 alone is a cue only before a slash or a colon.
        long_cues = any_of(term for term in words.by if len(term) > 1)
        self._by = re.compile(rf"{long_cues}|(?<![{HAN}/])文(?=[ |]*[/:丨╱|])")
        # Another kind of credit, a sentence, a closing bracket or a date.
        other_credit = any_of([*words.helpers, *words.source])
        self._credit_end = re.compile(rf"{other_credit}|[。,;]\D{{8}}|[)】〕\]]|\d\d|\d[月日]")
        name_ends = any_of(words.name_ends)
        self._after_name = re.compile(rf"(?<=[{HAN}]{{2}}){name_ends}.*|^{name_ends}.*")
        self._not_name = re.compile(any_of(words.not_names))
        self._role_or_outlet = re.compile(f"{any_of([*words.roles, *words.outlets])}$")

    def read(self, text: str, *, cued: bool) -> Iterator[str]:
        """The authors that the text credits. With `cued`, it is known to be a byline."""
        cues = list(self._by.finditer(text))
        if cues:
            return self._names_at_cues(text, cues)
        return self._names_without_cue(text, cued=cued)

    def _names_at_cues(self, text: str, cues: list[re.Match[str]]) -> Iterator[str]:
        ends = [*(cue.start() for cue in cues[1:]), len(text)]
        for cue, end in zip(cues, ends, strict=True):
            # A cue that completes a helper's title, as in 摄影记者, names no author.
            helper = self._credit_end.search(text[max(0, cue.start() - 2) : cue.start()])
            if helper and helper[0].isalpha():
                continue
            credit = text[cue.end() : end]
            is_labelled = credit.lstrip(" |").startswith((":", "/", "丨", "╱"))
            yield from self._listed_names(credit, allow_pen_name=is_labelled)
        # The cue may also come last, as in (李艳 撰稿).
        before, after = text[: cues[0].start()], text[cues[0].end() :]
        if before and not after.strip(" )"):
            yield from self._listed_names(before.rpartition("(")[2], allow_pen_name=False)

    def _names_without_cue(self, text: str, *, cued: bool) -> Iterator[str]:
        credits = [
            match[1]
            for match in _BRACKETED.finditer(text)
            if match.start() < _MAX_DATELINE_CHARS or match.end() > len(text) - _MAX_CLOSING_CHARS
        ]
        for credit in credits:
            yield from self._listed_names(credit, allow_pen_name=cued or len(credit) == 2)
        if not credits and len(text) < _MAX_BARE_BYLINE_CHARS:
            yield from self._listed_names(without_times_and_contacts(text, "zh"), allow_pen_name=cued)

    def _listed_names(self, credit: str, *, allow_pen_name: bool) -> Iterator[str]:
        """The names with which a credit begins. A pen name is one that has no known surname."""
        end = self._credit_end.search(credit)
        if end:
            credit = credit[: end.start()]
        credit = _PADDED_NAME.sub(r"\1\2", credit.strip(" |:/丨╱"))
        for piece, separator in _PIECE_AND_SEPARATOR.findall(credit):
            name = self._after_name.sub("", piece).strip("。.:")
            if separator.endswith(_IMAGE_MARKS) or name.endswith(_PHOTO_MARKS) or self._not_name.search(name):
                return
            if self._role_or_outlet.search(name):
                continue
            is_usual = name[:1] in self._surnames and _USUAL_NAME.fullmatch(name)
            if not is_usual and not (allow_pen_name and _may_be_pen_name(name)):
                return
            yield name
            # A word such as 报道, a slash or a bracket closes the list.
            if name != piece or not set(separator).isdisjoint("/╱("):
                return
            # Only the enumeration comma promises another name.
            allow_pen_name = allow_pen_name and "、" in separator


def _may_be_pen_name(name: str) -> bool:
    max_chars = _MAX_HAN_NAME_CHARS if HAS_HAN.match(name) else _MAX_LATIN_NAME_CHARS
    return 1 < len(name) <= max_chars and name.isalnum()

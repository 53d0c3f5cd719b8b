"""Reads Chinese credits, where nothing but a cue, a surname and a length marks a name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from newsloom.extraction.fields.bylines.text import HAN, HAS_HAN, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of

_BRACKETED = re.compile(r"[(\[【〔]([^()\[\]【】〔〕]{2,50})[)\]】〕]")
_IMAGE_MARKS = ("摄", "攝", "图", "圖")


class ChineseNames:
    def __init__(self, words: Vocabulary) -> None:
        ends = any_of(words.name_ends)
        self._surnames = set("".join(words.surnames))
        self._by = re.compile(rf"{any_of(term for term in words.by if len(term) > 1)}|(?<![{HAN}/])文(?=[ |]*[/:丨╱|])")
        self._stop = re.compile(rf"{any_of([*words.helpers, *words.source])}|[。,;]\D{{8}}|[)】〕\]]|\d\d|\d[月日]")
        self._end = re.compile(rf"(?<=[{HAN}]{{2}}){ends}.*|^{ends}.*")
        self._padded = re.compile(rf"(?<![{HAN}])([{HAN}]) +([{HAN}])(?![{HAN}])")  # 张 帆
        self._pieces = re.compile(rf"([^ |、,;/╱(·]+)([ |、,;/╱(·]*(?:[{''.join(_IMAGE_MARKS)}](?!\w))?)")
        self._usual = re.compile(f"[{HAN}]{{2,4}}")
        self._not_name = re.compile(any_of(words.not_names))
        self._role_or_outlet = re.compile(f"{any_of([*words.roles, *words.outlets])}$")

    def read(self, text: str, *, cued: bool) -> Iterator[str]:
        cues = list(self._by.finditer(text))
        for cue, following in zip(cues, [*cues[1:], None], strict=False):
            credit = text[cue.end() : following.start() if following else None]
            helped = self._stop.search(text[max(0, cue.start() - 2) : cue.start()])  # 摄影记者
            if not (helped and helped[0].isalpha()):
                yield from self._listed(credit, sure=credit.lstrip(" |").startswith((":", "/", "丨", "╱")))
        if cues and cues[0].start() and not text[cues[0].end() :].strip(" )"):  # (李艳 撰稿)
            yield from self._listed(text[: cues[0].start()].rpartition("(")[2], sure=False)
        if cues:
            return
        ends = [match[1] for match in _BRACKETED.finditer(text) if match.start() < 30 or match.end() > len(text) - 3]
        if ends or len(text) < 50:
            for credit in ends or [without_times_and_contacts(text, "zh")]:
                yield from self._listed(credit, sure=cued or (bool(ends) and len(credit) == 2))

    def _listed(self, credit: str, *, sure: bool) -> Iterator[str]:
        """The names with which a credit begins. `sure` admits a first name that has no surname: a pen name."""
        stop = self._stop.search(credit)
        credit = self._padded.sub(r"\1\2", credit[: stop.start() if stop else None].strip(" |:/丨╱"))
        for piece, mark in self._pieces.findall(credit):
            name = self._end.sub("", piece).strip("。.:")
            if mark.endswith(_IMAGE_MARKS) or name.endswith(_IMAGE_MARKS[:2]) or self._not_name.search(name):
                return
            if self._role_or_outlet.search(name):
                continue
            usual = name[:1] in self._surnames and self._usual.fullmatch(name)
            if not (usual or (sure and 1 < len(name) <= (4 if HAS_HAN.match(name) else 20) and name.isalnum())):
                return
            yield name
            sure = sure and "、" in mark
            if name != piece or not set(mark).isdisjoint("/╱("):
                return

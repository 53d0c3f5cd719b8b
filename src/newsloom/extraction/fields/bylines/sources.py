"""Reads the outlet that is credited as an article's origin."""

from __future__ import annotations

import re
from functools import cached_property

from newsloom.extraction.fields.bylines.text import has_han, ignoring_case, plain, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of, is_whole_word
from newsloom.text.languages.phrases import Phrases

_AFTER_LABEL = re.compile(r"(?: ?\|? ?[:：]|\|)[ |]*(?P<name>[^|]+)")
_AFTER_HAN_LABEL = re.compile(r"(?: ?\|? ?[:：]|[︰﹕])?[ |]*(?P<name>[^|]+)")
_PICTURE_WORDS = ("图片", "圖片", "image ", "photo ")
# The platform before an account's name.
_PLATFORM = re.compile(r"^(?:微信)?公[众眾][号號][ :：]*[“「]?(?=\w\w)|[”」]$")
# A Chinese name has no spaces, so the first one ends it.
_AFTER_HAN_NAME = re.compile(r"(?<=[^\x00-\u07ff]) .*")
# A section, a tag or the place from which the writer posted.
_OTHER_LABEL = re.compile(r"[^\d:：]{1,5}[:：](?![ |]*\d)|#|来自|发布于")
_OTHER_FIELD = re.compile(r"(?<![^ |])[^\W\d]{1,5}[:：][ |]*[^\d |]+")
# 【明報專訊】, 【某某网2024年4月15日讯】
_DATELINE = re.compile(r"【(?P<name>[^\W\d]{2,8}?)(?:[\d年月日]*|[專专]?)[訊讯]】")
_HAN_SEPARATOR = re.compile(r"[| /／╱【】]")
# Longer texts are phrases. With no label before it, a name must be short even for a Chinese outlet's.
_MAX_NAME_CHARS = 50
_MAX_UNLABELLED_NAME_CHARS = 16


class SourceReader:
    """Finds an outlet's name after a label such as "Source:", or where it is known or stands alone."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._labels = Phrases([*words.source, *words.weak_source])
        self._outlets = Phrases(words.outlets)
        self._agencies = Phrases(words.agencies)

    @cached_property
    def _after_name(self) -> re.Pattern[str]:
        labels = [term for term in [*self._words.by, *self._words.helpers] if len(term) > 1]
        # A lone word such as "Pictures" or "di" is part of many names, and a label only before a colon.
        lone_words = {term for term in labels if is_whole_word(term) and " " not in term and term != "by"}
        person_credit = rf"(?:{any_of(term for term in labels if term not in lone_words)}|{any_of(lone_words)} ?[:=])"
        return ignoring_case(rf"(?:{person_credit}(?<!视频)|[(（\[【)）\]】,;。/╱]| \d\d).*")

    @cached_property
    def _helper_credit(self) -> re.Pattern[str]:
        return ignoring_case(rf"{any_of(self._words.helpers)}[ |]*:[ |]*[^|]*")

    @cached_property
    def _desk(self) -> re.Pattern[str]:
        """A paper's own desk or the place of a report, as in 國際中心／台北報導."""
        return re.compile(rf"^\w{{2,4}}{any_of(self._words.desks)}$")

    def is_outlet(self, name: str) -> bool:
        """Whether the name is an agency's, or has a word such as "News" or 日报."""
        return name in self._words.agencies or bool(self._outlets.find(name))

    def has_label(self, text: str) -> bool:
        """Whether a label such as "Source:" introduces a name in the text."""
        return self._after_label(text) is not None

    def read(self, text: str, *, cued: bool) -> str | None:
        """The credited outlet. With `cued`, the text is known to name one."""
        labelled = self._after_label(text)
        if labelled:
            return self._name_in(labelled)
        if has_han(text):
            return self._unlabelled_han_name(text, cued=cued)
        # An agency that is credited for a photograph is no source. Most texts have none, and are spared that work.
        agency = self._agency_in(text) and self._agency_in(self._helper_credit.sub("", text))
        if agency:
            return agency
        return self._name_in(text) if cued else None

    def _after_label(self, text: str) -> str | None:
        """The rest of the element after a label for the source, unless that is a picture's."""
        labels = self._labels.find(text)
        lowered = text.lower() if labels else ""
        for label in labels:
            # Only a Chinese label may run straight into the name.
            pattern = _AFTER_HAN_LABEL if has_han(label.term) else _AFTER_LABEL
            labelled = pattern.match(text, label.end)
            if not labelled or lowered.endswith(_PICTURE_WORDS, 0, label.start):
                continue
            if label.term not in self._words.weak_source or self._is_outlet_after_colon(labelled):
                return labelled["name"]
        return None

    def _is_outlet_after_colon(self, labelled: re.Match[str]) -> bool:
        has_colon = labelled[0].lstrip(" |").startswith((":", "："))
        return has_colon and self.is_outlet(self._name_in(labelled["name"]) or "")

    def _agency_in(self, text: str) -> str | None:
        """In another case, a name such as AP or ANSA is an ordinary word."""
        for agency in self._agencies.find(text):
            written = text[agency.start : agency.end]
            if written in self._words.agencies or (" " in written and written.isupper()):
                return written
        return None

    def _unlabelled_han_name(self, text: str, *, cued: bool) -> str | None:
        """Chinese pages often set the bare name of the outlet beside the date."""
        dateline = _DATELINE.match(text)
        if dateline and self.is_outlet(dateline["name"]):
            return self._name_in(dateline["name"])
        if not cued and _OTHER_LABEL.match(text):
            return None
        pieces = _HAN_SEPARATOR.split(without_times_and_contacts(_OTHER_FIELD.sub("|", text), "zh"))
        pieces = list(filter(plain, pieces))
        if not cued and len(pieces) > 1:
            pieces = [piece for piece in pieces if self._outlets.find(piece)]
        name = next(filter(None, map(self._name_in, pieces)), None)
        if name is None or len(name) > _MAX_UNLABELLED_NAME_CHARS or "，" in name or self._desk.search(name):
            return None
        return name

    def _name_in(self, text: str) -> str | None:
        name = self._after_name.sub("", _PLATFORM.sub("", text))
        # A Korean, Hindi or Thai name may have spaces, but a word such as 뉴스 ends it.
        if has_han(name) or name.partition(" ")[0].endswith(self._words.outlets + self._words.agencies):
            name = _AFTER_HAN_NAME.sub("", name)
        name = name.strip(" .:：-–—·")
        letters = plain(name)
        has_label = ":" in name or "：" in name
        if letters in self._words.not_sources or letters in self._words.places:
            return None
        if not letters or letters.isdecimal() or has_label or not 1 < len(name) <= _MAX_NAME_CHARS:
            return None
        return name

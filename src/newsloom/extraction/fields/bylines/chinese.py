"""Reads Chinese credits, where nothing but a cue, a surname and a length marks a name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import filterfalse

from newsloom.extraction.fields.bylines.text import has_han, without_times_and_contacts
from newsloom.text.languages import Vocabulary, any_of

# After a name, these credit a photograph. 图 can also end a name, so it counts only where it stands apart.
_PHOTO_MARKS = ("摄", "攝")
_IMAGE_MARKS = (*_PHOTO_MARKS, "图", "圖")
# Before a name, 图 is a label, as in 文/裴若谷 图/温子衿.
_IMAGE_LABEL = r"(?<=[ |,;、])[图圖][ |]*[/:丨╱](?=[ |]*\w)"
# Newspapers set such a mark before a writer's name.
_BULLETS = "□■○●◎◇◆"
_BRACKETED = re.compile(r"[(\[【〔]([^()\[\]【】〔〕]{2,50})[)\]】〕]")
# Any letter past the European scripts. The range of Chinese characters itself is slow to compile.
_HAN = r"[^\W\x00-\u02ff]"
# A name of two characters is often padded to the width of three: 张 帆.
_PADDED_NAME = re.compile(rf"(?<!{_HAN})({_HAN}) +({_HAN})(?!{_HAN})")
_LATIN_NAME = r"[A-Z][A-Za-z.'-]+(?: [A-Z][A-Za-z.'-]+){1,2}"
# A foreign name in Chinese characters, such as 迈克尔·布朗斯基.
_FOREIGN_NAME = r"[^\W\d]{1,5}(?:[·・‧][^\W\d]{1,7}){1,2}"
_PIECE_AND_SEPARATOR = re.compile(
    rf"({_LATIN_NAME}|{_FOREIGN_NAME}|[^ |、,;/╱(·&]+)([ |、,;/╱(·&]*(?:[{''.join(_IMAGE_MARKS)}](?!\w))?)"
)
# The names that stand before a closing word, as in 體育中心/李明融報導.
_BEFORE_REPORT = re.compile(
    r"(?!綜合|综合)([^\W\d]{2,3}(?:[ 、][^\W\d]{2,3})*?) ?(?:綜合|综合|採訪)?(?:報導|报导|报道|发自|發自)"
)
# Between a cue and such a word stands a name, whatever it looks like, as in 记者秋生综合报导.
_NAME_BEFORE_REPORT = re.compile(r" ?[^\W\d]{2,3} ?(?:綜合|综合|採訪|采访)(?:報導|报导|报道)")
# So it does between a space and the next space, bracket or end, as in (记者 央金).
_NAME_APART = re.compile(rf"\|? \|?{_HAN}{{2,4}}(?:[ 、)/]|$)")
_SPACED_NAMES = re.compile(r"(?:[^\W\d]{2,3}[ |]+)+[^\W\d]*$")
# A bracket with a day in it is the dateline itself, as in (武汉14日讯).
_DAY = re.compile(r"\d日")
_DATELINE_END = ("电", "電", "讯", "訊", "息", "报", "報", "】", "日", ")")
_MAX_USUAL_NAME_CHARS = 4
# Four names, whose spaces were lost.
_MAX_JOINED_CHARS = 12
_MAX_HAN_NAME_CHARS = 7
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
        self._places = words.places
        self._weak_cues = words.weak_by
        # 文 alone is a cue only before a slash or a colon.
        long_cues = any_of(term for term in words.by if len(term) > 1)
        self._by = re.compile(rf"{long_cues}|\bBy\b|報導(?=[/╱])|(?<![^\W版])(?<!/)文(?=[ |]*[/:丨╱|])")
        # Another kind of credit, a sentence, a closing bracket or a date.
        other_credit = any_of([*words.helpers, *words.source])
        self._credit_end = re.compile(rf"{other_credit}|{_IMAGE_LABEL}|[。,;]\D{{8}}|[)】〕\]]|\d\d|\d[月日]")
        # The writer's name may follow the time and the source with no label of its own.
        self._other_field = re.compile(rf"{any_of(words.source)}[ :|]*[^ |/:]+|(?<!\w){any_of(words.published)}+\b")
        name_ends = any_of(words.name_ends)
        self._after_name = re.compile(rf"(?<=\w\w){name_ends}.*|(?<=\w\w)[系为為].{{4}}.*|^{name_ends}.*")
        self._not_name = re.compile(rf"{any_of(word for word in words.not_names if not word.isascii())}|[了呢吗]$")
        self._role_or_outlet = re.compile(f"{any_of([*words.roles, *words.outlets])}$")

    def read(self, text: str, *, cued: bool) -> Iterator[str]:
        """The authors that the text credits. With `cued`, it is known to be a byline."""
        cues = list(self._by.finditer(text))
        if not cues:
            yield from self._names_without_cue(text, cued=cued)
            return
        names = list(self._names_at_cues(text, cues))
        bracket = _BRACKETED.search(text, 0, cues[0].start())
        # The text itself may open with a cue, as in 本报5月14日电(李艳)记者获悉.
        if not names and bracket and bracket.start() and _follows_dateline(text, bracket.start()):
            names += self._names_without_cue(text[: bracket.end()], cued=False)
        yield from names

    def _names_at_cues(self, text: str, cues: list[re.Match[str]]) -> Iterator[str]:
        yield from self._names_before_cue(text[: cues[0].start()], text[cues[0].end() :])
        ends = [*(cue.start() for cue in cues[1:]), len(text)]
        for cue, end in zip(cues, ends, strict=True):
            # A cue that completes a helper's title, as in 摄影记者, names no author.
            helper = self._credit_end.search(text[max(0, cue.start() - 2) : cue.start()])
            if helper and helper[0].isalpha():
                continue
            credit = text[cue.end() : end].removeprefix("】")
            # In an interview, the reporter's label opens each question.
            if credit.startswith(":") and "?" in credit:
                continue
            is_labelled = cue[0] == "By" or credit.lstrip(" |").startswith((":", "/", "丨", "╱"))
            if is_labelled or cue[0] not in self._weak_cues or credit.startswith((" ", "|")):
                is_apart = cue[0] not in self._weak_cues and _NAME_APART.match(credit)
                is_enclosed = bool(is_apart or _NAME_BEFORE_REPORT.match(credit))
                yield from self._listed_names(credit, allow_pen_name=is_labelled or is_enclosed)

    def _names_before_cue(self, before: str, after: str) -> Iterator[str]:
        """The cue may come last, as in (李艳 撰稿), or follow the outside writers, as in 徐静 本报记者 王春."""
        if not after.strip(" )|"):
            yield from self._listed_names(before.rpartition("(")[2], allow_pen_name=False)
        elif _SPACED_NAMES.match(before) and len(before + after) < _MAX_BARE_BYLINE_CHARS:
            names = before.replace("|", " ").rpartition(" ")[0]
            if not names.endswith(_DATELINE_END):
                yield from self._listed_names(names, allow_pen_name=False)

    def _names_without_cue(self, text: str, *, cued: bool) -> Iterator[str]:
        credits = [
            match[1]
            for match in _BRACKETED.finditer(text)
            if _follows_dateline(text, match.start()) or match.end() > len(text) - _MAX_CLOSING_CHARS
        ]
        # After a foreign name, brackets hold its own spelling.
        if re.match(rf"{_FOREIGN_NAME} ?\(", text):
            credits = []
        for credit in filterfalse(_DAY.search, credits):
            yield from self._listed_names(self._other_field.sub("|", credit), allow_pen_name=cued or len(credit) == 2)
        if not credits and len(text) < _MAX_BARE_BYLINE_CHARS:
            text = self._other_field.sub("|", without_times_and_contacts(text, "zh"))
            reporters = _BEFORE_REPORT.search(text.rpartition("/")[2]) or _BEFORE_REPORT.search(text)
            # The report's place may stand there, with the writer before the slash, as in 李明融/台北報導.
            if reporters and reporters[1] not in self._places:
                text = reporters[1]
            yield from self._listed_names(text, allow_pen_name=cued)

    def _listed_names(self, credit: str, *, allow_pen_name: bool) -> Iterator[str]:
        """The names with which a credit begins. A pen name is one that has no known surname."""
        end = self._credit_end.search(credit)
        if end:
            credit = credit[: end.start()]
        credit = _PADDED_NAME.sub(r"\1\2", credit.strip(" |:/丨╱" + _BULLETS))
        for piece, separator in _PIECE_AND_SEPARATOR.findall(credit):
            name = self._after_name.sub("", piece).strip("。.:")
            if separator.endswith(_IMAGE_MARKS) or name.endswith(_PHOTO_MARKS):
                return
            # An outlet's name may begin with its town, which would end a person's.
            if not name and credit.startswith(piece) and self._role_or_outlet.search(piece):
                continue
            name = self._without_outlet(name)
            joined = self._joined_names(name)
            if joined and not (allow_pen_name and _may_be_pen_name(name)):
                yield from joined
                continue
            if self._role_or_outlet.search(name):
                continue
            if self._not_name.search(name):
                return
            is_usual = self.is_usual(name) or re.fullmatch(f"{_LATIN_NAME}|{_FOREIGN_NAME}", name)
            if not is_usual and not (allow_pen_name and _may_be_pen_name(name)):
                return
            yield name
            # A word such as 报道, a slash or a bracket closes the list.
            if not piece.endswith(name) or not set(separator).isdisjoint("/╱("):
                return
            # Only the enumeration comma promises another name.
            allow_pen_name = allow_pen_name and not set(separator).isdisjoint("、&")

    def _without_outlet(self, piece: str) -> str:
        """An outlet or a department may run straight into a name of three characters, as in 新聞中心林又旻."""
        outlet, name = piece[:-3], piece[-3:]
        if len(outlet) > 2 and self._role_or_outlet.search(outlet) and self.is_usual(name):
            return name
        return piece

    def _joined_names(self, piece: str) -> list[str]:
        """The names in a run such as 王骁缪仁义, if it can be cut in just one way."""
        if not _MAX_USUAL_NAME_CHARS < len(piece) <= _MAX_JOINED_CHARS:
            return []
        if self._role_or_outlet.search(piece) or self._not_name.search(piece):
            return []
        cuts = list(self._cuts_into_names(piece))
        return cuts[0] if len(cuts) == 1 else []

    def _cuts_into_names(self, text: str) -> Iterator[list[str]]:
        if not text:
            yield []
        for length in (2, 3):
            if length <= len(text) and self.is_usual(text[:length]):
                yield from ([text[:length], *rest] for rest in self._cuts_into_names(text[length:]))

    def is_usual(self, name: str) -> bool:
        """Whether the name begins with a common surname, and has the usual length."""
        return name[:1] in self._surnames and 1 < len(name) <= _MAX_USUAL_NAME_CHARS and all(map(has_han, name))


def _follows_dateline(text: str, start: int) -> bool:
    before = text[:start].rstrip(" |:")
    return start < _MAX_DATELINE_CHARS and (not before or before.endswith(_DATELINE_END))


def _may_be_pen_name(name: str) -> bool:
    max_chars = _MAX_HAN_NAME_CHARS if has_han(name[:1]) else _MAX_LATIN_NAME_CHARS
    return 1 < len(name) <= max_chars and name.isalnum()

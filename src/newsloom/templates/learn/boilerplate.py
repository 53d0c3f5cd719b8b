"""What only many pages show: the lines that the network took for the story, and that are not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from statistics import fmean

from newsloom.page.arrays import Floats, Mask, where
from newsloom.page.tags import TagRole
from newsloom.templates.learn.lessons import Lesson
from newsloom.templates.matching import is_left_out

MIN_PAGES = 3
_LABEL = re.compile(r"[^:：]{1,16}[:：](?!//)")
_OPENING_CHARS = 100
"""A notice may differ from page to page in a later figure. Formulaic reports share shorter openings than this."""
_EDGE_LINES = 2
_NOTICE_WORDS = 20
_USUAL, _MOSTLY = 0.25, 0.75
_OWN_LINES = TagRole.CODE | TagRole.CELL | TagRole.ITEM
"""Stories may share such lines of their own, as release notes do."""


@dataclass(frozen=True)
class _Line:
    lesson: Lesson
    number: int

    @property
    def text(self) -> str:
        return self.lesson.texts[self.number]

    @property
    def is_kept(self) -> bool:
        return bool(self.lesson.kept[self.number])

    @property
    def is_first(self) -> bool:
        return int(self.lesson.kept[: self.number].sum()) < 1

    @property
    def is_last(self) -> bool:
        return int(self.lesson.kept[self.number + 1 :].sum()) < _EDGE_LINES


def mistaken_boilerplate(lessons: Sequence[Lesson]) -> list[str]:
    """The furniture, anywhere on the pages, that the network sometimes took for the story."""
    return boilerplate_patterns({lesson: lesson.length > 0 for lesson in lessons}, among_kept=True)


def article_weights(lessons: Sequence[Lesson], patterns: Sequence[str]) -> dict[Lesson, Floats]:
    """Each line's weight in the story: the network's lines, less the furniture among them."""
    weights = {lesson: lesson.length * lesson.kept for lesson in lessons}
    for lesson in lessons:
        weights[lesson][[n for n in lesson.draft.body.lines.tolist() if is_left_out(lesson.texts[n], patterns)]] = 0
    return weights


def boilerplate_patterns(lines: dict[Lesson, Mask], *, among_kept: bool = False) -> list[str]:
    """Whole lines, and beginnings with a closing *. `among_kept` spares those that the network never took."""
    groups: dict[tuple[bool, str], list[_Line]] = defaultdict(list)
    for lesson, mask in lines.items():
        graph = lesson.page.graph
        for number in where(mask & ~graph.has(_OWN_LINES)[graph.line_nodes]).tolist():
            line = _Line(lesson, number)
            groups[False, line.text[:_OPENING_CHARS].casefold()].append(line)
            if label := _LABEL.match(line.text):
                groups[True, label[0]].append(line)
    patterns = sorted(set(_patterns(groups, len(lines), among_kept)))
    return [each for each in patterns if not is_left_out(each, [other for other in patterns if other != each])]


def _patterns(groups: dict[tuple[bool, str], list[_Line]], pages: int, among_kept: bool) -> Iterator[str]:
    for (is_label, opening), group in groups.items():
        share = len({line.lesson for line in group}) / pages
        if share * pages < MIN_PAGES or (among_kept and not any(line.is_kept for line in group)):
            continue
        if is_label and _is_credit(group):
            yield f"{opening}*"
        elif not is_label and _is_notice(group, share):
            texts = {line.text for line in group}
            shared = commonprefix([text.casefold() for text in texts])  # noqa: RUF071
            yield group[0].text if len(texts) == 1 else f"{group[0].text[: len(shared)]}*"


def _is_credit(group: list[_Line]) -> bool:
    """A label, such as "Editor:", that opens no sentence of the story: it stands at the ends or under pictures."""
    if fmean(line.is_kept for line in group) < 1 - _MOSTLY:
        return True
    if fmean(line.lesson.under_image[line.number] for line in group) >= _MOSTLY:
        return len({line.text for line in group}) > len(group) / 2
    is_sentence = fmean(line.text.rstrip("”\"’'").endswith((".", "。")) for line in group) > 1 - _MOSTLY
    return not is_sentence and fmean(line.is_first or line.is_last for line in group) >= _MOSTLY


def _is_notice(group: list[_Line], share: float) -> bool:
    """Text that recurs: on nearly every page, where the network doubts it, or as a paragraph that closes the story."""
    if share >= 0.9 or fmean(line.is_kept for line in group) < 1 - _MOSTLY:
        return True
    if share < _USUAL and len({line.text for line in group}) > 1:  # routine reports now and then open a line alike
        return False
    is_closing = fmean(line.is_last and not line.is_first for line in group) >= _MOSTLY
    return is_closing and fmean(line.lesson.length[line.number] for line in group) >= _NOTICE_WORDS

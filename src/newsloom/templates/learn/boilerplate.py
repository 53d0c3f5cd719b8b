"""What only many pages show: the lines that the network took for the article, and that are boilerplate."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from newsloom.page.arrays import Floats, Mask, where
from newsloom.page.tags import TagRole
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.notices import pattern_of
from newsloom.templates.matching import is_left_out

BodyWeights = dict[Example, Floats]
"""For each line of each page: its length if it is body, and otherwise 0."""

MIN_RECURRING_PAGES = 3
"""Two articles may share a line or a box by chance, as a report and its follow-up do."""

_LABEL = re.compile(r"[^:：]{1,16}[:：](?!//)")
# A notice may differ from page to page in a later figure. Formulaic reports share shorter openings than this.
_OPENING_CHARS = 100
# A notice may be followed by one more line, such as a credit.
_CLOSING_LINES = 2
# A shorter closing line that recurs may be the articles' own formula.
_MIN_NOTICE_WORDS = 20
# Shares of the pages, or of a text's occurrences.
_SELDOM = 0.25
_MOSTLY = 0.75
_NEARLY_ALWAYS = 0.9
# Articles may share such lines of their own, as release notes do.
_MAY_RECUR = TagRole.CODE | TagRole.CELL | TagRole.ITEM


class _Line(NamedTuple):
    example: Example
    number: int
    text: str
    is_body: bool

    @property
    def is_opening(self) -> bool:
        return not self.example.is_body[: self.number].any()

    @property
    def is_closing(self) -> bool:
        return int(self.example.is_body[self.number + 1 :].sum()) < _CLOSING_LINES


def mistaken_boilerplate(examples: Sequence[Example]) -> list[str]:
    """Patterns for the boilerplate, anywhere on the pages, that the network sometimes took for body."""
    return boilerplate_patterns({example: example.length > 0 for example in examples}, mistaken_only=True)


def body_weights(examples: Sequence[Example], boilerplate: Sequence[str]) -> BodyWeights:
    """The network's bodies, less the boilerplate in them."""
    weights = {}
    for example in examples:
        weights[example] = example.length * example.is_body
        for line in example.draft.body.lines.tolist():
            if is_left_out(example.texts[line], boilerplate):
                weights[example][line] = 0
    return weights


def boilerplate_patterns(lines: dict[Example, Mask], *, mistaken_only: bool = False) -> list[str]:
    """Whole lines, and beginnings with a closing *. `mistaken_only` spares those that the network never took."""
    by_opening: dict[str, list[_Line]] = defaultdict(list)
    by_label: dict[str, list[_Line]] = defaultdict(list)
    for example, is_given in lines.items():
        graph = example.page.graph
        is_body = example.is_body.tolist()
        for number in where(is_given & ~graph.has(_MAY_RECUR)[graph.line_nodes]).tolist():
            line = _Line(example, number, example.texts[number], is_body[number])
            by_opening[line.text[:_OPENING_CHARS].casefold()].append(line)
            label = _LABEL.match(line.text)
            if label:
                by_label[label[0]].append(line)

    patterns = set()
    for group in by_opening.values():
        if _is_suspect(group, mistaken_only) and _is_notice(group, _count_pages(group) / len(lines)):
            patterns.add(pattern_of([line.text for line in group]))
    for label_text, group in by_label.items():
        if _is_suspect(group, mistaken_only) and _is_credit(group):
            patterns.add(f"{label_text}*")
    ordered = sorted(patterns)
    # A pattern that another covers is not needed.
    return [pattern for pattern in ordered if not is_left_out(pattern, [each for each in ordered if each != pattern])]


def _count_pages(group: list[_Line]) -> int:
    return len({line.example for line in group})


def _is_suspect(group: list[_Line], mistaken_only: bool) -> bool:
    if mistaken_only and not any(line.is_body for line in group):
        return False
    return _count_pages(group) >= MIN_RECURRING_PAGES


def _is_credit(group: list[_Line]) -> bool:
    """A label, such as "Editor:", that opens no sentence of the article: it stands at the ends or under images."""
    if fmean(line.is_body for line in group) < _SELDOM:
        return True
    if fmean(line.example.is_under_image[line.number] for line in group) >= _MOSTLY:
        # Captions differ from image to image.
        return len({line.text for line in group}) > len(group) / 2
    if fmean(line.text.rstrip("”\"’'").endswith((".", "。")) for line in group) > _SELDOM:
        return False
    return fmean(line.is_opening or line.is_closing for line in group) >= _MOSTLY


def _is_notice(group: list[_Line], page_share: float) -> bool:
    """Text that recurs: on nearly every page, where the network doubts it, or as a paragraph that closes articles."""
    if page_share >= _NEARLY_ALWAYS or fmean(line.is_body for line in group) < _SELDOM:
        return True
    # Routine reports now and then open a line alike.
    if page_share < _SELDOM and len({line.text for line in group}) > 1:
        return False
    is_closing = fmean(line.is_closing and not line.is_opening for line in group) >= _MOSTLY
    return is_closing and fmean(line.example.length[line.number] for line in group) >= _MIN_NOTICE_WORDS

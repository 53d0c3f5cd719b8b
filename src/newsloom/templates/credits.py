"""Finds an article's credits by their labels, for sites that give them no markup of their own."""

from __future__ import annotations

from newsloom.extraction.fields.bylines import UNSPACED_LANGUAGES, has_byline_label, has_source_label
from newsloom.extraction.fields.values import ValueReader
from newsloom.page.tags import TagRole

CREDIT_CUES = {"authors": ("by", "roles"), "source": ("source", "agencies", "outlets")}
"""The kinds of words that announce each credit."""

MAX_CREDIT_WORDS = 25
"""A longer line is a paragraph. Only in Chinese and the like does one open or close with a credit."""

_HAS_LABEL = {"authors": has_byline_label, "source": has_source_label}
# Credits stand in the body's first or last lines, or just outside them.
_LINES_INSIDE = 2
_LINES_OUTSIDE = 4
_NO_CREDIT = (TagRole.FACT | TagRole.H1 | TagRole.CAPTION | TagRole.CODE | TagRole.NAV).value


def labelled_credit(field: str, values: ValueReader) -> int | None:
    """The first line at an end of the body in which a word such as "by" or 来源 introduces a name."""
    body_lines, graph, features = values.body_lines, values.page.graph, values.page.features
    if field not in _HAS_LABEL or not len(body_lines):
        return None
    first, last = body_lines.item(0), body_lines.item(-1)
    opening = graph.line_nodes[max(0, first - _LINES_OUTSIDE) : first + _LINES_INSIDE].tolist()
    closing = graph.line_nodes[max(0, last + 1 - _LINES_INSIDE) : last + 1 + _LINES_OUTSIDE].tolist()
    cues = [features.cues[cue] for cue in CREDIT_CUES[field]]
    for node in [*opening, *closing]:
        if not any(cue.item(node) for cue in cues) or graph.roles.item(node) & _NO_CREDIT:
            continue
        if features.length.item(node) > MAX_CREDIT_WORDS and values.language not in UNSPACED_LANGUAGES:
            continue
        if _HAS_LABEL[field](values.credit_text(node), values.language) and values.value(field, node):
            return int(node)
    return None

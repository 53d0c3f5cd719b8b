"""What the commands say of a correction before they save it."""

from __future__ import annotations

from collections import Counter
from difflib import ndiff
from typing import TYPE_CHECKING

from newsloom.cli.label_report import brief
from newsloom.cli.lines import tell
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.maintenance.template_editing import Preview

_MAX_SHOWN_LINES = 3


def show_preview(preview: Preview) -> None:
    """Prints what would change in each article, and raises if the correction is refused."""
    if preview.refusal:
        raise InputError(preview.refusal)
    for article in preview.articles:
        for name, change in article.changes.items():
            tell(f"{article.url}: {name}: {_described(name, change['old'], change['new'])}")
        for part in article.failed:
            tell(f"{article.url}: {part}: the selector fails here")
    fields = Counter(name for article in preview.articles for name in article.changes)
    which = "".join(f", {name} {count}" for name, count in fields.most_common())
    changed = sum(bool(article.changes) for article in preview.articles)
    tell(f"{changed} of {len(preview.articles)} stories would change{which}")


def _described(name: str, old: object, new: object) -> str:
    if name == "body":
        lines = [line for line in ndiff(str(old).split("\n\n"), str(new).split("\n\n")) if line[0] in "+-"]
        more = f"; and {len(lines) - _MAX_SHOWN_LINES} more" if len(lines) > _MAX_SHOWN_LINES else ""
        return "; ".join(map(brief, lines[:_MAX_SHOWN_LINES])) + more
    if name in ("images", "embeds") and isinstance(old, list) and isinstance(new, list):
        return f"{len(old)} → {len(new)}"
    return f"{brief(old or '(none)')} → {brief(new or '(none)')}"

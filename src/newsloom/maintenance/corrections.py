"""What the sites have corrected or taken down lately, with the words that differ."""

from __future__ import annotations

from dataclasses import dataclass

from newsloom.records import Article
from newsloom.records.changes import Cause, Change
from newsloom.store import Store
from newsloom.text.differences import Piece, difference


@dataclass(frozen=True)
class Correction:
    change: Change
    differences: dict[str, list[Piece]]
    """For each of title, body, authors, source and published that differs. A removal has none."""


def recent_corrections(
    store: Store, limit: int = 50, site: str | None = None, before: int | None = None
) -> list[Correction]:
    """The sites' own edits and removals, the newest first. `before` is a change's cursor."""
    corrections = []
    for change in store.changes.latest([Cause.EDITED, Cause.TAKEN_DOWN], limit, site, before):
        differences = {}
        if change.cause is Cause.EDITED:
            differences = differences_between(*store.changes.versions_around(change))
        corrections.append(Correction(change, differences))
    return corrections


def differences_between(before: Article, after: Article) -> dict[str, list[Piece]]:
    old = _texts(before)
    new = _texts(after)
    return {name: difference(old[name], new[name]) for name in old if old[name] != new[name]}


def _texts(article: Article) -> dict[str, str]:
    return {
        "title": article.title or "",
        "body": article.body,
        "authors": ", ".join(article.authors),
        "source": article.source or "",
        "published": article.published or "",
    }

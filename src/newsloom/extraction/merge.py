"""Joins the pages of one story."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from newsloom.extraction.fields.bylines import plain
from newsloom.records import Article, Block

_SAME_HEADLINE = 0.75


def continues(first: Article, page: Article) -> bool:
    """A later page repeats the headline, perhaps with its number, or has none. Another story has its own."""
    one, other = (plain(article.title or "")[:300] for article in (first, page))
    if not (one and other) or one in other or other in one:
        return True
    same_time = first.published is not None and first.published == page.published
    return SequenceMatcher(None, one, other).ratio() >= _SAME_HEADLINE or (same_time and first.authors == page.authors)


def new_blocks(earlier: Sequence[Article], page: Article) -> list[Block]:
    """What the page adds: pages repeat the headline, the standfirst and the lead picture."""
    seen = {_identity(block) for article in earlier for block in article.blocks} | {plain(earlier[0].title or "")}
    return [block for block in page.blocks if _identity(block) not in seen]


def merge(pages: Sequence[Article], *, incomplete: bool) -> Article:
    first = pages[0]
    added = (block for number in range(1, len(pages)) for block in new_blocks(pages[:number], pages[number]))
    # A Chinese story is often signed only at the end of its last page.
    signed, credited = next((p for p in pages if p.authors), first), next((p for p in pages if p.source), first)
    later = {
        name: page.evidence[name] for name, page in (("authors", signed), ("source", credited)) if name in page.evidence
    }
    return replace(
        first.with_blocks([*first.blocks, *added]),
        authors=signed.authors,
        source=credited.source,
        next_page=pages[-1].next_page if incomplete else None,
        incomplete=incomplete,
        evidence={**first.evidence, **later},
    )


def _identity(block: Block) -> str:
    return block.picture.url if block.picture else plain(block.text) or block.text

"""Joins the pages of one article."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from newsloom.extraction.fields.bylines import plain
from newsloom.records import Article, Block

# A later page's headline differs from the first page's by a number or a short subtitle.
_MIN_HEADLINE_SIMILARITY = 0.75
# Comparing takes quadratic time, and no real headline is longer.
_MAX_HEADLINE_CHARS = 300


def continues(first: Article, page: Article) -> bool:
    """Whether `page` is a later page of `first`. It then repeats the headline or has none."""
    first_title = plain(first.title or "")[:_MAX_HEADLINE_CHARS]
    title = plain(page.title or "")[:_MAX_HEADLINE_CHARS]
    if first_title in title or title in first_title:
        return True
    # Some sites give each page a headline of its own.
    if first.published is not None and first.published == page.published and first.authors == page.authors:
        return True
    return SequenceMatcher(None, first_title, title).ratio() >= _MIN_HEADLINE_SIMILARITY


def new_blocks(earlier: Sequence[Article], page: Article) -> list[Block]:
    """What the page adds to the earlier ones. Pages repeat the headline, the standfirst and the lead image."""
    seen = {_identity(block) for article in earlier for block in article.blocks}
    seen.add(plain(earlier[0].title or ""))
    return [block for block in page.blocks if _identity(block) not in seen]


def merge(pages: Sequence[Article], *, incomplete: bool) -> Article:
    """One article of its pages, in order. `incomplete` says that further pages could not be had."""
    first = pages[0]
    blocks = list(first.blocks)
    for number in range(1, len(pages)):
        blocks += new_blocks(pages[:number], pages[number])
    # A Chinese article is often signed only at the end of its last page.
    signed = next((page for page in pages if page.authors), first)
    credited = next((page for page in pages if page.source), first)
    evidence = dict(first.evidence)
    for field, page in (("authors", signed), ("source", credited)):
        if field in page.evidence:
            evidence[field] = page.evidence[field]
    return replace(
        first.with_blocks(blocks),
        authors=signed.authors,
        source=credited.source,
        next_page=pages[-1].next_page if incomplete else None,
        incomplete=incomplete,
        evidence=evidence,
        summary=next((page.summary for page in pages if page.summary), None),
        site_name=next((page.site_name for page in pages if page.site_name), None),
        tags=tuple(dict.fromkeys(tag for page in pages for tag in page.tags)),
        embeds=tuple(dict.fromkeys(embed for page in pages for embed in page.embeds)),
        other_blocks=tuple(dict.fromkeys(block for page in pages for block in page.other_blocks)),
    )


def _identity(block: Block) -> str:
    if block.picture:
        return block.picture.url
    return plain(block.text) or block.text

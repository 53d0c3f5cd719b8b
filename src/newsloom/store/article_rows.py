"""Turns articles into rows of the articles table, and back."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from newsloom.records import Article, Block, BlockKind, Embed, Evidence, Kind

# These columns hold the attribute of the same name as it is.
_PLAIN_COLUMNS = (
    "site",
    "url",
    "canonical_url",
    "title",
    "source",
    "section",
    "language",
    "next_page",
    "published",
    "modified",
    "paywalled",
    "incomplete",
    "near_duplicate_of",
    "read_by",
    "fetched_at",
    "removed_at",
    "summary",
    "site_name",
)
_TIME_COLUMNS = ("fetched_at", "removed_at")


def row_of(article: Article) -> dict[str, Any]:
    """Without the id, which the store gives."""
    row = {name: getattr(article, name) for name in (*_PLAIN_COLUMNS, "body", "content_hash")}
    for name, value in row.items():
        # PostgreSQL's text cannot hold NUL, which a page's JSON can spell.
        if isinstance(value, str) and "\0" in value:
            row[name] = value.replace("\0", "")
    row["authors"] = article.authors
    row["blocks"] = [block.to_dict() for block in article.blocks]
    row["tags"] = article.tags
    row["embeds"] = [embed.to_dict() for embed in article.embeds]
    row["other_blocks"] = [block.to_dict() for block in article.other_blocks]
    row["evidence"] = {name: evidence.to_dict() for name, evidence in article.evidence.items()}
    return row


def article_of(row: Mapping[Any, Any]) -> Article:
    """A row that was saved as JSON lacks the columns that were added since."""
    plain: dict[str, Any] = {name: row.get(name) for name in _PLAIN_COLUMNS}
    return Article(
        **plain,
        id=row.get("id"),
        authors=tuple(row["authors"]),
        blocks=tuple(map(Block.from_dict, row["blocks"])),
        tags=tuple(row.get("tags") or ()),
        embeds=tuple(map(Embed.from_dict, row.get("embeds") or ())),
        other_blocks=tuple(map(Block.from_dict, row.get("other_blocks") or ())),
        kind=Kind.NEWS,
        evidence={name: Evidence.from_dict(evidence) for name, evidence in row["evidence"].items()},
    )


def texts_of(blocks: list[dict[str, Any]], kind: BlockKind | None = None) -> list[str]:
    """From the value of the `blocks` column: the texts of all blocks, or of those of one kind."""
    return [block["text"] for block in blocks if "text" in block and kind in (None, block["kind"])]


def row_to_json(row: Mapping[Any, Any]) -> dict[str, Any]:
    """For the tables that hold a whole row in one JSON column."""
    return {str(name): value for name, value in row.items()}


def row_from_json(data: Mapping[str, Any]) -> dict[str, Any]:
    times = {name: datetime.fromisoformat(data[name]) for name in _TIME_COLUMNS if data.get(name)}
    return {**data, **times}

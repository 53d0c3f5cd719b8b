"""The forms in which `newsloom extract` writes an article."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

from newsloom.cli.terminal import json_line, text_line

if TYPE_CHECKING:
    from newsloom.records import Article


class Format(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    TEXT = "text"
    HTML = "html"


def written(article: Article, format: Format) -> bytes:
    """One record, with the line end that follows it."""
    match format:
        case Format.JSONL:
            return json_line(article.to_dict())
        case Format.MARKDOWN:
            return text_line(f"{article.to_markdown()}\n")
        case Format.TEXT:
            return text_line("\n\n".join(filter(None, [article.title, article.body])) + "\n")
        case Format.HTML:
            return text_line(f"<article>\n{article.to_html()}\n</article>")

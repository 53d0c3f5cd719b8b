"""The forms in which `newsloom extract` writes an article."""

from __future__ import annotations

import sys
from enum import StrEnum
from typing import TYPE_CHECKING

from newsloom.cli.lines import complain, json_line, text_line

if TYPE_CHECKING:
    from pathlib import Path

    from newsloom.bulk.captures import Capture, Damage
    from newsloom.records import Article
    from newsloom.templates.schema import Template


class Format(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    TEXT = "text"
    HTML = "html"


def default_format() -> Format:
    """People read Markdown, and programs JSON."""
    return Format.MARKDOWN if sys.stdout.isatty() else Format.JSONL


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


def read_and_format(
    item: Capture | Damage | Path,
    format: Format,
    url: str | None = None,
    template: Template | None = None,
    models: Path | None = None,
) -> bytes | str:
    """A record, or a message."""
    from newsloom.bulk.reading import ExtractedPage, read_saved

    result = read_saved(item, url, template, models)
    return written(result.article, format) if isinstance(result, ExtractedPage) else result.message


def emit(result: bytes | str) -> bool:
    """Writes a record or shows a message, and says whether it was a record."""
    if isinstance(result, str):
        complain(result)
        return False
    sys.stdout.buffer.write(result)
    return True

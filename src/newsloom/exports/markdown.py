"""Articles as a folder of Markdown files."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from newsloom.records import Article

_FRONT_MATTER = (
    *("title", "url", "site", "published", "modified", "authors", "source", "section", "language"),
    *("id", "removed_at", "summary", "tags", "site_name", "embeds"),
)
# What JSON leaves bare and YAML does not take, and what a reader that knows no front matter would take for markup.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff<>]|(?<=\\])\\(")
# A file name may have 255 bytes, and a character takes up to four.
_MAX_SLUG_CHARS = 50


def write_folder(articles: Iterable[Article], folder: Path) -> int:
    """Writes a file for each article, in a folder for its site. Gives the number of files."""
    count = 0
    folder.mkdir(parents=True, exist_ok=True)
    for article in articles:
        site = folder / _slug(article.site or "", keep=".").strip(".")
        name = "-".join(filter(None, [str(article.day or "undated"), _slug(article.title or "")]))
        row = article.to_dict()
        front = "".join(f"{key}: {_yaml(row[key])}\n" for key in _FRONT_MATTER if row[key])
        site.mkdir(exist_ok=True)
        path = site / f"{name}-{hashlib.sha256((article.url or '').encode()).hexdigest()[:8]}.md"
        path.write_text(f"---\n{front}---\n\n{article.to_markdown()}\n", "utf-8")
        count += 1
    return count


def _slug(text: str, keep: str = "") -> str:
    return re.sub(rf"[^\w{keep}]+", "-", text.lower())[:_MAX_SLUG_CHARS].strip("-")


def _yaml(value: object) -> str:
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))

"""A story's content as one sequence of blocks, from which its text, HTML and Markdown are all made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from html import escape
from itertools import groupby
from typing import Any

import turbohtml


class BlockKind(StrEnum):
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    BULLET = "bullet"
    NUMBERED = "numbered"
    QUOTE = "quote"
    CODE = "code"
    TABLE = "table"
    PICTURE = "picture"


class LineRole(StrEnum):
    """What a line of a page is to its article."""

    TEXT = "text"
    SUBHEADING = "subheading"
    STANDFIRST = "standfirst"
    EMBED = "embed"
    """The text of a quoted post, or of a player."""
    NOTE = "note"
    """A footnote, a correction or an editor's note."""
    HEADLINE = "headline"
    BYLINE = "byline"
    CAPTION = "caption"
    PROMO = "promo"
    """A call to read something else, to subscribe or to follow."""
    ADVERT = "advert"
    BIO = "bio"
    LEGAL = "legal"
    COMMENT = "comment"
    HIDDEN = "hidden"
    BOILERPLATE = "boilerplate"


_LINK_SCHEMES = ("http://", "https://", "mailto:")
_LIST_TAGS = {BlockKind.BULLET: "ul", BlockKind.NUMBERED: "ol"}


@dataclass(frozen=True, slots=True)
class Picture:
    url: str
    caption: str | None = None
    alt: str | None = None
    width: int | None = None
    height: int | None = None
    lead: bool = False
    """Whether it is the picture that stands for the story."""
    file: str | None = None
    """Where it was saved, if it was."""

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a block's text that is a link, or is emphasised. A block's spans are in order and never overlap."""

    start: int
    end: int
    url: str | None = None
    strong: bool = False
    emphasis: bool = False

    def to_dict(self) -> dict[str, Any]:
        data = {"url": self.url, "strong": self.strong, "emphasis": self.emphasis}
        return {"start": self.start, "end": self.end} | {key: value for key, value in data.items() if value}


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str = ""
    """A table has a line for each row, and tabs between its cells."""
    level: int = 0
    """A heading's rank, or how many lists an item is in."""
    picture: Picture | None = None
    role: LineRole = LineRole.TEXT
    spans: tuple[Span, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        data = {
            "kind": self.kind,
            "text": self.text,
            "level": self.level,
            "picture": self.picture and self.picture.to_dict(),
            "spans": [span.to_dict() for span in self.spans],
        }
        if self.role is not LineRole.TEXT:
            data["role"] = self.role
        return {key: value for key, value in data.items() if value}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Block:
        picture = Picture(**data["picture"]) if "picture" in data else None
        role = LineRole(data.get("role", LineRole.TEXT))
        spans = tuple(Span(**span) for span in data.get("spans", ()))
        return cls(BlockKind(data["kind"]), data.get("text", ""), data.get("level", 0), picture, role, spans)


def as_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join([block.text for block in blocks if block.text])


def as_html(blocks: Sequence[Block]) -> str:
    """Made of escaped text and our own tags alone, so nothing of the page's markup can get through."""
    return "\n".join(_html_parts(blocks))


def as_markdown(blocks: Sequence[Block]) -> str:
    """Markdown has no captions, so one is a line in italics under its picture."""
    document = turbohtml.parse(as_html(blocks))
    for caption in document.select("figcaption"):
        caption.wrap_children(turbohtml.Element("em"))
    return document.to_markdown()


def _html_parts(blocks: Sequence[Block]) -> Iterator[str]:
    for group, run in groupby(blocks, lambda block: "list" if block.kind in _LIST_TAGS else block.kind):
        if group == "list":
            yield _list_html(list(run))
        elif group is BlockKind.QUOTE:
            yield f"<blockquote>{''.join(map(_block_html, run))}</blockquote>"
        else:
            yield from map(_block_html, run)


def _block_html(block: Block) -> str:
    text = _inline_html(block)
    if picture := block.picture:
        caption = f"<figcaption>{escape(picture.caption)}</figcaption>" if picture.caption else ""
        return f'<figure><img src="{escape(picture.url)}" alt="{escape(picture.alt or "")}">{caption}</figure>'
    if block.kind is BlockKind.HEADING:
        return f"<h{block.level}>{text}</h{block.level}>"
    if block.kind is BlockKind.CODE:
        return f"<pre><code>{text}</code></pre>"
    if block.kind is BlockKind.TABLE:
        rows = "".join("<tr><td>" + row.replace("\t", "</td><td>") + "</td></tr>" for row in text.split("\n"))
        return f"<table>{rows}</table>"
    return f"<p>{text}</p>"


def _inline_html(block: Block) -> str:
    parts = []
    end = 0
    for span in block.spans:
        inner = escape(block.text[span.start : span.end], quote=False)
        if span.emphasis:
            inner = f"<em>{inner}</em>"
        if span.strong:
            inner = f"<strong>{inner}</strong>"
        if span.url and span.url.startswith(_LINK_SCHEMES):
            inner = f'<a href="{escape(span.url)}">{inner}</a>'
        parts += [escape(block.text[end : span.start], quote=False), inner]
        end = span.end
    parts.append(escape(block.text[end:], quote=False))
    return "".join(parts)


def _list_html(items: Sequence[Block]) -> str:
    parts: list[str] = []
    open_tags: list[str] = []
    for item in items:
        tag = _LIST_TAGS[item.kind]
        level = min(max(item.level, 1), len(open_tags) + 1)
        while len(open_tags) > level or (len(open_tags) == level and open_tags[-1] != tag):
            parts.append(f"</li></{open_tags.pop()}>")
        if len(open_tags) == level:
            parts.append("</li>")
        else:
            open_tags.append(tag)
            parts.append(f"<{tag}>")
        parts.append(f"<li>{_inline_html(item)}")
    return "".join([*parts, *(f"</li></{tag}>" for tag in reversed(open_tags))])

"""Splits a saved page into the blocks that line roles are labelled on, and reads those labels.

This is deliberately not the page graph's own splitting: the labels name blocks by hash, so it must never change.
"""

from __future__ import annotations

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

from newsloom.evaluation.corpus import Row, read_index
from newsloom.evaluation.metrics import squashed
from newsloom.records.blocks import LineRole

NEEDED = frozenset({LineRole.TEXT, LineRole.SUBHEADING})
"""A body must hold the blocks with these roles."""
OPTIONAL = frozenset({LineRole.STANDFIRST, LineRole.EMBED, LineRole.NOTE})
"""It may hold these, and no others."""

_BLOCKS = (
    "address article aside blockquote body br button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr iframe label legend li main menu nav "
    "noscript ol option p pre section select summary table td template textarea th title tr ul video"
)
_BLOCK_TAGS = frozenset(_BLOCKS.split())
_VOIDS = "area base col embed img input link meta param source track wbr"
_VOID_TAGS = frozenset(_VOIDS.split())
_UNSEEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden|sr-only|screen-?reader|visually-?hidden", re.I)
_DECLARED_CHARSET = re.compile(rb"<meta[^>]+charset=[\"']?([\w-]+)", re.IGNORECASE)
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252"}
_MAX_BROKEN_SHARE = 0.1
"""A page is UTF-8, whatever it declares, unless more than this share of its non-ASCII characters are invalid."""


@dataclass(frozen=True)
class LabelledPage:
    row: Row
    roles: list[tuple[str, LineRole]]
    """The hash and role of each block, in the page's order. A block that is not listed is boilerplate."""


def read_labelled_pages(corpus: Path, labels: Path, default_folder: str = "articles/dev") -> list[LabelledPage]:
    """The pages of a file of line roles. `default_folder` is for rows that name none."""
    rows: dict[str, dict[str, Row]] = {}
    pages = []
    for record in map(json.loads, labels.read_text("utf-8").splitlines()):
        folder = record.get("folder", default_folder)
        if folder not in rows:
            rows[folder] = {row.id: row for row in read_index(corpus / folder)}
        roles = [(key, LineRole(role)) for key, role in record["blocks"]]
        pages.append(LabelledPage(rows[folder][record["id"]], roles))
    return pages


def block_hash(text: str) -> str:
    """The name of a block in the labels. Case, spacing and punctuation play no part in it."""
    return hashlib.sha256(squashed(text).encode()).hexdigest()[:8]


def block_texts(html: bytes) -> dict[str, str]:
    """The text of each block that has a word, by its hash."""
    splitter = _BlockSplitter()
    # Python's parser takes a stray <![endif]--> for a section that runs to the next ]]>.
    splitter.feed(_decoded(html).replace("<![", "<! ["))
    splitter.close()
    splitter.end_block()
    return {block_hash(text): text for text in reversed(splitter.blocks) if squashed(text)}


def _decoded(html: bytes) -> str:
    text = html.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if text.count("\ufffd") <= _MAX_BROKEN_SHARE * non_ascii:
        return text
    declared = _DECLARED_CHARSET.search(html)
    charset = declared[1].decode().lower() if declared else "cp1252"
    with suppress(LookupError):
        return html.decode(_SUPERSETS.get(charset, charset), errors="replace")
    return text


class _BlockSplitter(HTMLParser):
    """Unseen text within a block, such as a link's hint for screen readers, becomes a block of its own."""

    # Later Pythons add elements to both, which would change the hashes.
    CDATA_CONTENT_ELEMENTS = ("script", "style")  # type: ignore[misc]
    RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[str] = []
        self._shown: list[str] = []
        self._unseen: list[str] = []
        self._open_tags: list[str] = []
        self._hides: list[bool] = []

    def end_block(self) -> None:
        for text in ("".join(self._shown), " ".join(self._unseen)):
            if text.strip():
                self.blocks.append(" ".join(text.split()))
        self._shown, self._unseen, self._open_tags, self._hides = [], [], [], []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCK_TAGS:
            self.end_block()
        elif tag not in _VOID_TAGS:
            styling = " ".join(value or "" for name, value in attrs if name in {"class", "style"})
            self._open_tags.append(tag)
            self._hides.append(tag in {"svg", "rt"} or "hidden" in dict(attrs) or bool(_UNSEEN_STYLE.search(styling)))

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCK_TAGS:
            self.end_block()
        elif tag in self._open_tags:
            innermost = len(self._open_tags) - 1 - self._open_tags[::-1].index(tag)
            del self._open_tags[innermost:], self._hides[innermost:]

    def handle_data(self, data: str) -> None:
        if self.cdata_elem:
            return
        if any(self._hides):
            self._unseen.append(data)
        else:
            self._shown.append(data)

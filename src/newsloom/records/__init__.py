"""The frozen records that newsloom gives."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from newsloom.errors import InputError
from newsloom.records.blocks import Block, BlockKind, LineRole, Picture, as_html, as_markdown, as_text

__all__ = [
    "Article",
    "Block",
    "BlockKind",
    "Embed",
    "EmbedKind",
    "Evidence",
    "Kind",
    "LineRole",
    "Links",
    "Picture",
    "Supplier",
    "Verdict",
]

# Further line breaks are a code block's own.
_PARAGRAPH_BREAK = re.compile(r"(?<=[^\n])\n\n(?=[^\n])")
_PLAIN_KEYS = (
    *("id", "url", "canonical_url", "title", "source", "section", "language", "next_page", "published", "modified"),
    *("paywalled", "incomplete", "site", "near_duplicate_of", "read_by", "summary", "site_name"),
)


class Kind(StrEnum):
    NEWS = "news"
    RECRUITMENT = "recruitment"
    ADVERT = "advert"
    ABOUT = "about"
    OTHER = "other"


class Supplier(StrEnum):
    TEMPLATE = "template"
    NETWORK = "network"
    """A node that the page shows, chosen by the network."""
    METADATA = "metadata"
    """A meta tag, JSON-LD, script state or the address."""
    FEED = "feed"
    """The site's feed, for a date that the page lacks."""
    CLASSIFIER = "classifier"


@dataclass(frozen=True, slots=True)
class Evidence:
    supplier: Supplier
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        return {"supplier": self.supplier.value, "confidence": round(self.confidence, 3)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Evidence:
        return cls(Supplier(data["supplier"]), data["confidence"])


class EmbedKind(StrEnum):
    VIDEO = "video"
    AUDIO = "audio"
    POST = "post"
    """A quoted post from a social network."""


@dataclass(frozen=True, slots=True)
class Embed:
    """A video, a recording or a quoted post within an article."""

    kind: EmbedKind
    url: str

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind.value, "url": self.url}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Embed:
        return cls(EmbedKind(data["kind"]), data["url"])


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Kind
    confidence: float


@dataclass(frozen=True, slots=True)
class Links:
    articles: tuple[str, ...]
    sections: tuple[str, ...]
    next_page: str | None


@dataclass(frozen=True, slots=True)
class Article:
    url: str | None = None
    """The URL that was read."""
    canonical_url: str | None = None
    """The URL that the page declares as its own."""
    title: str | None = None
    """The headline as it is shown, without the site's name."""
    source: str | None = None
    """The outlet that is credited as the origin, as after 来源, or an agency in the byline."""
    section: str | None = None
    """The section, as the page's metadata gives it."""
    language: str | None = None
    """An ISO 639 code. It comes from the text, or from the page's declaration where the text leaves doubt."""
    next_page: str | None = None
    """The URL of the next page of the story or list, if that has not been merged."""
    published: str | None = None
    """The time of publication in ISO 8601, as exact as the page: a day, a local time, or a time with its offset."""
    modified: str | None = None
    """The time of the last change, in the same form."""
    authors: tuple[str, ...] = ()
    """The writers' names, without roles, editors, photographers, translators and agencies. A 通讯员 is a writer."""
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    paywalled: bool = False
    """Whether the body is only a teaser: it is short, and the page says that it withholds the rest."""
    incomplete: bool = False
    """Whether a page of the story is missing. `extract` reads one page, so it sets this with `next_page`."""
    site: str | None = None
    """The registrable domain, such as `example.co.uk`."""
    fetched_at: datetime | None = None
    """When the page was fetched."""
    near_duplicate_of: str | None = None
    """For a stored story that is a reprint, the URL of its original."""
    read_by: str | None = None
    """What read the page: a model with its checksum, as in `model 3fa2c1d0`, or a version, as in `template 2`."""
    kind: Kind = Kind.OTHER
    """`news`, `recruitment`, `advert`, `about`, or `other` for a list, an error page or a legal text."""
    evidence: Mapping[str, Evidence] = field(default_factory=dict, repr=False, hash=False)
    """For each main field, its `supplier` and a `confidence` from 0 to 1."""
    id: int | None = None
    """For a stored story, its number in the store, which never changes and is never given again."""
    removed_at: datetime | None = None
    """For a stored story, when its site was found to have taken it down."""
    summary: str | None = None
    """The standfirst, or else the description that the page declares."""
    tags: tuple[str, ...] = ()
    """The tags under which the site files the story, from its metadata or its `rel="tag"` links."""
    site_name: str | None = None
    """The site's name, if the page declares it."""
    embeds: tuple[Embed, ...] = ()
    """The videos, recordings and quoted posts, in order. Each has a `kind` (`video`, `audio` or `post`) and a `url`."""
    other_blocks: tuple[Block, ...] = field(default=(), repr=False)
    """The lines that are no part of the body, such as promotions and biographies, each with its `role` and `text`."""

    @property
    def body(self) -> str:
        """Plain text, with a blank line between paragraphs. A table has a line for each row, and tabs between cells."""
        return as_text(self.blocks)

    @property
    def day(self) -> date | None:
        """The day of publication, as the page writes it."""
        return date.fromisoformat(self.published[:10]) if self.published else None

    @property
    def images(self) -> tuple[Picture, ...]:
        """The pictures in order, each with `url`, `caption`, `alt`, `width`, `height`, `lead`, and `file` if saved."""
        return tuple(block.picture for block in self.blocks if block.picture)

    @property
    def content_hash(self) -> str:
        """The SHA-256 of the headline and the body."""
        return hashlib.sha256(f"{self.title or ''}\n\n{self.body}".encode(errors="replace")).hexdigest()

    def blocks_of(self, *roles: str) -> tuple[Block, ...]:
        """The blocks with these roles, such as "text" and "caption": those of the body, and then the others."""
        for role in roles:
            if role not in tuple(LineRole):
                raise InputError("{role!r} is not a role; the roles are {roles}", role=role, roles=", ".join(LineRole))
        return tuple(block for block in (*self.blocks, *self.other_blocks) if block.role in roles)

    def with_blocks(self, blocks: Iterable[Block]) -> Article:
        """A copy with this content, whose first picture is the lead."""
        marked = []
        is_first_picture = True
        for block in blocks:
            if block.picture:
                if block.picture.lead != is_first_picture:
                    block = replace(block, picture=replace(block.picture, lead=is_first_picture))
                is_first_picture = False
            marked.append(block)
        return replace(self, blocks=tuple(marked))

    def to_markdown(self) -> str:
        """The headline and the body, with the pictures in place."""
        return as_markdown(self._with_headline())

    def to_html(self) -> str:
        """The headline and the body, with the pictures in place, as a fragment that is safe to embed."""
        return as_html(self._with_headline())

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "url": self.url,
            "canonical_url": self.canonical_url,
            "title": self.title,
            "source": self.source,
            "section": self.section,
            "language": self.language,
            "next_page": self.next_page,
            "published": self.published,
            "modified": self.modified,
            "authors": list(self.authors),
            "body": self.body,
            "images": [picture.to_dict() for picture in self.images],
            "paywalled": self.paywalled,
            "incomplete": self.incomplete,
            "site": self.site,
            "fetched_at": self.fetched_at and self.fetched_at.isoformat(timespec="seconds"),
            "removed_at": self.removed_at and self.removed_at.isoformat(timespec="seconds"),
            "content_hash": self.content_hash,
            "near_duplicate_of": self.near_duplicate_of,
            "read_by": self.read_by,
            "kind": self.kind.value,
            "evidence": {name: evidence.to_dict() for name, evidence in self.evidence.items()},
            "summary": self.summary,
            "tags": list(self.tags),
            "site_name": self.site_name,
            "embeds": [embed.to_dict() for embed in self.embeds],
            "other_blocks": [{"role": block.role.value, "text": block.text} for block in self.other_blocks],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Article:
        """The article whose `to_dict()` this is. That has no structure, so the blocks are pictures, then paragraphs."""
        if not isinstance(data, Mapping):
            raise InputError("an article's record must be a mapping, not {type}", type=type(data).__name__)
        values = {key: data[key] for key in _PLAIN_KEYS if data.get(key) is not None}
        for key, read in _KEY_READERS.items():
            try:
                if data.get(key):
                    values[key] = read(data[key])
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise InputError("this record's {key} is not in the form that newsloom writes", key=key) from error
        blocks = values.pop("images", ()) + values.pop("body", ())
        return cls(**values, blocks=blocks)

    def _with_headline(self) -> tuple[Block, ...]:
        return (Block(BlockKind.HEADING, self.title, 1), *self.blocks) if self.title else self.blocks


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise TypeError  # or each letter would be a value
    return tuple(values)


def _paragraphs(body: str) -> tuple[Block, ...]:
    return tuple(Block(BlockKind.PARAGRAPH, text) for text in _PARAGRAPH_BREAK.split(body))


def _pictures(images: Iterable[Mapping[str, Any]]) -> tuple[Block, ...]:
    return tuple(Block(BlockKind.PICTURE, picture=Picture(**image)) for image in images)


def _other_blocks(blocks: Iterable[Mapping[str, Any]]) -> tuple[Block, ...]:
    return tuple(Block(BlockKind.PARAGRAPH, block["text"], role=LineRole(block["role"])) for block in blocks)


_KEY_READERS: dict[str, Callable[[Any], Any]] = {
    "authors": _texts,
    "tags": _texts,
    "body": _paragraphs,
    "images": _pictures,
    "other_blocks": _other_blocks,
    "embeds": lambda embeds: tuple(map(Embed.from_dict, embeds)),
    "evidence": lambda evidence: {name: Evidence.from_dict(each) for name, each in evidence.items()},
    "fetched_at": datetime.fromisoformat,
    "removed_at": datetime.fromisoformat,
    "kind": Kind,
}

"""From bytes to a parsed document with its metadata, less what is never shown."""

from __future__ import annotations

import re
from dataclasses import dataclass

import turbohtml
from turbohtml import Element

from newsloom.errors import InputError
from newsloom.page.metadata import Metadata, read_metadata
from newsloom.page.saved import noted_url, unpacked
from newsloom.page.tags import FACT, FACTS
from newsloom.reasons import Reason
from newsloom.text.encoding import decode
from newsloom.urls import resolve

MAX_PAGE_BYTES = 20_000_000
MAX_TAGS = 300_000

_UNSHOWN = f"{FACTS},{FACT},head,script,style,template,svg,select,textarea,iframe,noframes,noembed,datalist,title,rp,rt"
_SIGNATURES = {
    b"%PDF-": Reason.PDF_FILE,
    b"PK\x03\x04": Reason.ZIP_FILE,
    b"\x1f\x8b": Reason.GZIP_FILE,
    b"\x89PNG": Reason.IMAGE_FILE,
    b"\xff\xd8\xff": Reason.IMAGE_FILE,
    b"GIF8": Reason.IMAGE_FILE,
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class Source:
    root: Element
    """The shown elements, followed by one element for each of the metadata's facts."""
    url: str | None
    """The address given, or else the one that the page declares."""
    base: str | None
    """What relative addresses are resolved against."""
    metadata: Metadata
    scripts: tuple[Element, ...]
    facts: Element
    """Holds the facts' elements, in the order of `metadata.facts`."""


def parse(html: bytes | str, url: str | None = None, content_type: str | None = None) -> Source:
    if isinstance(html, bytes) and len(html) <= MAX_PAGE_BYTES and (packed := unpacked(html)):
        html, url, content_type = packed.html, url or packed.url, packed.content_type
    document = turbohtml.parse(
        text := _checked(html, content_type), positions=False, allow_declarative_shadow_roots=False
    )
    root = document.root
    assert root is not None  # the HTML standard's parser always makes one
    declared = next(filter(None, (base.attr("href") for base in root.iter_elements("base"))), "")
    base = resolve(declared, url) or url
    scripts = tuple(root.iter_elements("script"))
    metadata = read_metadata(root, scripts, url, base)
    root.remove(_UNSHOWN)
    # As elements, the facts become nodes that the network weighs against what the page shows.
    facts = [
        Element(FACT, {"class": fact.name, "id": fact.topic.value}, [turbohtml.Text(fact.value)])
        for fact in metadata.facts
    ]
    root.append(holder := Element(FACTS, None, [*facts, Element("img")]))
    own = url or metadata.canonical_url or noted_url(text)
    # A browser that saves a page's pictures points it at the copies, which have no address on the site.
    base = base or (None if root.select_one('img[src*="_files/"]:not([src*="//"],[src^="/"])') else own)
    return Source(root, own, base, metadata, scripts, holder)


def _checked(html: bytes | str, content_type: str | None) -> str:
    if not isinstance(html, bytes | str):
        raise InputError("a page must be bytes or str, not {type}", type=type(html).__name__)
    if len(html) > MAX_PAGE_BYTES:
        raise InputError(Reason.PAGE_TOO_LARGE, megabytes=MAX_PAGE_BYTES // 10**6)
    if isinstance(html, bytes):
        for signature, reason in _SIGNATURES.items():
            if html.startswith(signature):
                raise InputError(reason)
        html = decode(html, content_type)
    elif not html.isascii():
        html = html.encode(errors="ignore").decode()  # half of a surrogate pair can be neither stored nor written
    if not html or html.isspace():
        raise InputError(Reason.EMPTY_PAGE)
    if len(html) > len("<a>") * MAX_TAGS and html.count("<") > MAX_TAGS:
        raise InputError(Reason.TOO_MANY_TAGS, tags=MAX_TAGS)
    opening = html[:1000]
    if len(_CONTROL.findall(opening)) > 0.05 * len(opening):
        raise InputError(Reason.BINARY_DATA)
    return html

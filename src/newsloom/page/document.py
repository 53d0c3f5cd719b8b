"""From bytes to a parsed document with its metadata, less what is never shown."""

from __future__ import annotations

import re
from dataclasses import dataclass

import turbohtml.detect  # registers the whatwg-* codecs
from frostwork.encoding import detect_encoding
from resiliparse.parse.encoding import bytes_to_str
from turbohtml import Element
from w3lib.encoding import http_content_type_encoding

from newsloom.addresses import resolve
from newsloom.errors import InputError
from newsloom.page.metadata import Metadata, read_metadata
from newsloom.page.saved import noted_address, unpacked
from newsloom.page.tags import FACT, FACTS

MAX_PAGE_BYTES = 20_000_000
MAX_TAGS = 300_000

_UNSHOWN = f"{FACTS},{FACT},head,script,style,template,svg,select,textarea,iframe,noframes,noembed,datalist,title,rp,rt"
_SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a ZIP archive or an office document",
    b"\x1f\x8b": "a gzip file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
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


def decode(data: bytes, content_type: str | None = None) -> str:
    """Valid UTF-8 is UTF-8 whatever the page declares. Anything else is read as a browser reads it."""
    declared = detect_encoding(data, http_content_type_encoding(content_type))
    return bytes_to_str(data, "utf-8", fallback_encodings=[f"whatwg-{declared}"]).removeprefix("\ufeff")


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
    own = url or metadata.canonical_url or noted_address(text)
    # A browser that saves a page's pictures points it at the copies, which have no address on the site.
    base = base or (None if root.select_one('img[src*="_files/"]:not([src*="//"],[src^="/"])') else own)
    return Source(root, own, base, metadata, scripts, holder)


def _checked(html: bytes | str, content_type: str | None) -> str:
    if not isinstance(html, bytes | str):
        raise InputError(f"a page must be bytes or str, not {type(html).__name__}")
    if len(html) > MAX_PAGE_BYTES:
        raise InputError(f"the page is larger than the limit of {MAX_PAGE_BYTES // 10**6} MB")
    if isinstance(html, bytes):
        for signature, what in _SIGNATURES.items():
            if html.startswith(signature):
                raise InputError(f"this is {what}, not an HTML page")
        html = decode(html, content_type)
    elif not html.isascii():
        html = html.encode(errors="ignore").decode()  # half of a surrogate pair can be neither stored nor written
    if not html or html.isspace():
        raise InputError("the page is empty")
    if len(html) > len("<a>") * MAX_TAGS and html.count("<") > MAX_TAGS:
        raise InputError(f"the page has more than the limit of {MAX_TAGS:,} tags")
    opening = html[:1000]
    if len(_CONTROL.findall(opening)) > 0.05 * len(opening):
        raise InputError("this is binary data, not an HTML page")
    return html

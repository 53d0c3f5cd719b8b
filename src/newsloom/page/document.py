"""From bytes to a parsed document with its metadata, less what is never shown."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from newsloom.errors import InputError
from newsloom.page.composed import compose
from newsloom.page.formulas import keep_one_copy
from newsloom.page.hiding import hidden_classes
from newsloom.page.line_numbers import drop_line_numbers
from newsloom.page.metadata import Metadata, read_metadata
from newsloom.page.panels import unfold_panels
from newsloom.page.saved import noted_url, unpacked
from newsloom.page.tags import FACT, FACTS
from newsloom.page.visibility import clear_sentences, join_buttons
from newsloom.reasons import Reason
from newsloom.text.encoding import decode, query_encoding
from newsloom.urls import resolve
from newsloom.urls.parsing import with_encoded_query

MAX_PAGE_BYTES = 20_000_000
MAX_TAGS = 300_000

_UNSHOWN = f"{FACTS},{FACT},head,script,style,template,svg,select,textarea,iframe,noframes,noembed,datalist,title,rp,rt"
_UNSHOWN_TAGS = frozenset(_UNSHOWN.split(","))
# This bounds the work on a page of nothing but frames.
_MAX_UNSHOWN_SIBLINGS = 20
_EMBEDDING_TAGS = ("iframe", "object", "embed", "video", "audio", "blockquote")
_NOTED_TAGS = ("script", "meta", "link", "title", "base", "template", "math", "pre", "button", "summary", "style")
_SIGNATURES = {
    b"%PDF-": Reason.PDF_FILE,
    b"PK\x03\x04": Reason.ZIP_FILE,
    b"\x1f\x8b": Reason.GZIP_FILE,
    b"\x89PNG": Reason.IMAGE_FILE,
    b"\xff\xd8\xff": Reason.IMAGE_FILE,
    b"GIF8": Reason.IMAGE_FILE,
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SNIFFED_CHARS = 1000
_MAX_CONTROL_SHARE = 0.05
"""A tenth of random bytes are control characters, and next to none of any text."""
_UTF8_SAMPLE_CHARS = 20_000
_SAVED_IMAGE = 'img[src*="_files/"]:not([src*="//"],[src^="/"])'


class Embedding(NamedTuple):
    """A frame, a player or a quote, with its place: a frame itself is taken out of the document."""

    element: Element
    parent: Element
    previous: Element | None
    """The shown element before it in its parent."""


@dataclass(frozen=True)
class Source:
    root: Element
    """The shown elements, followed by one element for each of the metadata's facts."""
    url: str | None
    """The URL given, or else the one that the page declares."""
    base: str | None
    """What relative URLs are resolved against."""
    metadata: Metadata
    scripts: tuple[Element, ...]
    facts: Element
    """Holds the facts' elements, in the order of `metadata.facts`."""
    embeddings: tuple[Embedding, ...] = ()


def parse(html: bytes | str, url: str | None = None, content_type: str | None = None) -> Source:
    """Parses a page, or a browser's archive of one. What is no page, or is past a limit, is an `InputError`."""
    if isinstance(html, bytes) and len(html) <= MAX_PAGE_BYTES:
        packed = unpacked(html)
        if packed:
            html = packed.html
            url = url or packed.url
            content_type = packed.content_type
    text = _checked(html, content_type)
    root = turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False).root
    assert root is not None  # the HTML standard's parser always makes one
    noted = _noted_elements(root)
    compose(root, noted["template"])
    if isinstance(html, bytes) and not _is_plainly_utf8(html, text):
        _encode_queries(root, html, content_type)
    base = resolve(_declared_base(noted["base"]), url) or url
    scripts = tuple(noted["script"])
    metadata = read_metadata(root, noted, url, base)
    unfold_panels(root, [*noted["button"], *noted["summary"]])
    embeddings = _embeddings(noted["embedding"])
    _show_as_read(root, noted)
    facts = _fact_elements(metadata)
    root.append(facts)
    own_url = url or metadata.canonical_url or noted_url(text)
    # A browser that saves a page's images points it at the copies, which have no URL on the site.
    if not base and not root.select_one(_SAVED_IMAGE):
        base = own_url
    return Source(root, own_url, base, metadata, scripts, facts, embeddings)


def _is_plainly_utf8(data: bytes, text: str) -> bool:
    """A quick test that most pages pass: their opening has more than ASCII, and has it in UTF-8."""
    opening = text[:_UTF8_SAMPLE_CHARS]
    return not opening.isascii() and data.startswith(opening.encode())


def _encode_queries(root: Element, data: bytes, content_type: str | None) -> None:
    """Writes each URL's query as a browser would send it, since only here is the page's encoding known."""
    encoding = None
    for element in root.select('a[href*="?"],link[href*="?"],img[src*="?"]'):
        name = "src" if element.tag == "img" else "href"
        written = element.attr(name) or ""
        if not written.isascii():
            encoding = encoding or query_encoding(data, content_type)
            element.attrs[name] = with_encoded_query(written, encoding)


def _noted_elements(root: Element) -> dict[str, list[Element]]:
    """The elements that need a closer look, by tag, from one pass. The embedding ones share a list, for their order."""
    noted = defaultdict(list)
    for element in root.iter_elements(_NOTED_TAGS + _EMBEDDING_TAGS):
        tag = element.tag
        noted["embedding" if tag in _EMBEDDING_TAGS else tag].append(element)
    return noted


def _show_as_read(root: Element, noted: dict[str, list[Element]]) -> None:
    """Leaves in the document only what a reader sees."""
    keep_one_copy(noted["math"], noted["script"])
    root.remove(_UNSHOWN)
    drop_line_numbers(noted["pre"])
    join_buttons(noted["button"])
    clear_sentences(root, hidden_classes(root, noted["style"]))


def _embeddings(elements: Sequence[Element]) -> tuple[Embedding, ...]:
    found = []
    for element in elements:
        parent = element.parent
        if not isinstance(parent, Element):
            continue
        siblings = islice(element.previous_siblings, _MAX_UNSHOWN_SIBLINGS)
        shown = (each for each in siblings if isinstance(each, Element) and each.tag not in _UNSHOWN_TAGS)
        found.append(Embedding(element, parent, next(shown, None)))
    return tuple(found)


def _declared_base(bases: Sequence[Element]) -> str:
    for base in bases:
        if href := base.attr("href"):
            return href
    return ""


def _fact_elements(metadata: Metadata) -> Element:
    """As elements, the facts become nodes that the network weighs against what the page shows."""
    facts = [
        Element(FACT, {"class": fact.name, "id": fact.topic.value}, [turbohtml.Text(fact.value)])
        for fact in metadata.facts
    ]
    # The closing image gives even an empty page one atom, and so a root node.
    return Element(FACTS, None, [*facts, Element("img")])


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
    opening = html[:_SNIFFED_CHARS]
    if len(_CONTROL.findall(opening)) > _MAX_CONTROL_SHARE * len(opening):
        raise InputError(Reason.BINARY_DATA)
    return html

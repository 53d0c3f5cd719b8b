"""The language of a story."""

import re

from babel.core import get_global
from turbohtml.detect import detect_language

_SAMPLE_CHARS = 300
_SURE = 0.9
_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?(?![a-z])", re.IGNORECASE)


def language_of(text: str, declared: str | None) -> str | None:
    """An ISO 639 code. The text outweighs what the page declares, since themes leave "en" on any site."""
    found = detect_language(text[:_SAMPLE_CHARS])
    detected = get_global("language_aliases").get(found.language, found.language) if found.language else None
    tag = _TAG.match(declared or "")
    if tag and (found.confidence < _SURE and (found.script or "Latin") == "Latin"):
        return tag[1].lower()
    return str(detected).partition("_")[0] if detected and found.confidence > 0.2 else None


def region_of(declared: str | None, host: str) -> str | None:
    """The country, which decides whether English dates have the day or the month first."""
    tag, suffix = _TAG.match(declared or ""), host.rpartition(".")[2].upper()
    if suffix in {"UK", "IE", "AU", "NZ", "IN", "ZA", "SG", "HK", "MY", "PK", "NG", "KE", "EU"}:
        return suffix
    return tag[2].upper() if tag and tag[2] else None

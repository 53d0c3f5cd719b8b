"""The language of an article, and the region whose order of day and month it follows."""

import re
from functools import lru_cache

from turbohtml.detect import detect_language

from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.text.languages import own_terms

# Detection takes longer with each character, and a few sentences settle it.
_SAMPLE_CHARS = 300
_SAMPLE_BODY_LINES = 4
# A page with no body has only short lines, such as its menus.
_SAMPLE_PAGE_LINES = 40
# Languages in the Latin script are easily confused, so there the text must be clear to overrule the page.
_MIN_OVERRULING_CONFIDENCE = 0.9
# Below this the detector is guessing, and an unknown value stays empty.
_MIN_CONFIDENCE = 0.2
# A quoted title or name may have two common words of another language, but seldom more.
_MIN_COMMON_WORDS = 3
# Room for accents and curly quotes. Other scripts take two or three bytes for each letter.
_MAX_LATIN_BYTES_PER_CHAR = 1.1
# The detector's codes have three letters. Babel knows their usual ones, but loads as slowly as ten pages are read.
_USUAL_CODES = {
    "afr": "af", "aka": "ak", "amh": "am", "ara": "ar", "aze": "az", "bel": "be", "ben": "bn", "bul": "bg", "cat": "ca",
    "ces": "cs", "cmn": "zh", "cym": "cy", "dan": "da", "deu": "de", "ell": "el", "eng": "en", "epo": "eo", "est": "et",
    "fin": "fi", "fra": "fr", "guj": "gu", "heb": "he", "hin": "hi", "hrv": "hr", "hun": "hu", "hye": "hy", "ind": "id",
    "ita": "it", "jav": "jv", "jpn": "ja", "kan": "kn", "kat": "ka", "khm": "km", "kor": "ko", "lat": "la", "lav": "lv",
    "lit": "lt", "mal": "ml", "mar": "mr", "mkd": "mk", "mya": "my", "nep": "ne", "nld": "nl", "nob": "nb", "ori": "or",
    "pan": "pa", "pes": "fa", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru", "sin": "si", "slk": "sk", "slv": "sl",
    "sna": "sn", "spa": "es", "srp": "sr", "swe": "sv", "tam": "ta", "tel": "te", "tgl": "fil", "tha": "th",
    "tuk": "tk", "tur": "tr", "ukr": "uk", "urd": "ur", "uzb": "uz", "vie": "vi", "yid": "yi", "zul": "zu",
}  # fmt: skip
_LANGUAGE_TAG = re.compile(
    r"\s*(?P<language>[a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?P<region>[a-z]{2}))?(?![a-z])", re.IGNORECASE
)
# English sites under these domains put the day first, also where their theme declares en-US.
_DAY_FIRST_DOMAINS = {"UK", "IE", "AU", "NZ", "IN", "ZA", "SG", "HK", "MY", "PK", "NG", "KE", "EU"}


def language_of_body(page: Page, body_lines: Ints) -> str | None:
    """The language of the body's opening or, where there is no body, of the page's."""
    graph = page.graph
    nodes = graph.line_nodes[:_SAMPLE_PAGE_LINES]
    if len(body_lines):
        nodes = graph.line_nodes[body_lines[:_SAMPLE_BODY_LINES]]
    sample = ""
    for node in nodes.tolist():
        sample += graph.text(node) + " "
        if len(sample) > _SAMPLE_CHARS:
            break
    return language_of(sample, page.source.metadata.language)


def language_of(text: str, declared: str | None) -> str | None:
    """An ISO 639 code. The text outweighs what the page declares, since themes leave "en" on any site."""
    sample = text[:_SAMPLE_CHARS]
    tag = _LANGUAGE_TAG.match(declared or "")
    expected = tag["language"].lower() if tag else "en"
    if _is_plainly_in(expected, sample):
        return expected
    detected = detect_language(sample)
    is_unclear = detected.confidence < _MIN_OVERRULING_CONFIDENCE and (detected.script or "Latin") == "Latin"
    if tag and is_unclear:
        return expected
    if not detected.language or detected.confidence <= _MIN_CONFIDENCE:
        return None
    return _USUAL_CODES.get(detected.language, detected.language)


def _is_plainly_in(language: str, text: str) -> bool:
    """Counting a few common words takes a tenth of the detector's time."""
    is_latin = len(text.encode(errors="replace")) < _MAX_LATIN_BYTES_PER_CHAR * len(text)
    return is_latin and len(_common_words(language).intersection(text.split())) >= _MIN_COMMON_WORDS


@lru_cache(maxsize=256)
def _common_words(language: str) -> frozenset[str]:
    return frozenset(own_terms(language, "common_words"))


def region_of(declared: str | None, host: str) -> str | None:
    """The country, which decides whether English dates have the day or the month first."""
    domain = host.rpartition(".")[2].upper()
    if domain in _DAY_FIRST_DOMAINS:
        return domain
    tag = _LANGUAGE_TAG.match(declared or "")
    if tag and tag["region"]:
        return tag["region"].upper()
    return None

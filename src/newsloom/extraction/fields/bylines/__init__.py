"""Reads authors' names and the credited outlet from a byline. In its text, `|` marks where an element ends."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from newsloom.extraction.fields.bylines.korean import KoreanNameReader
from newsloom.extraction.fields.bylines.sources import SourceReader
from newsloom.extraction.fields.bylines.spaced import SpacedNameReader
from newsloom.extraction.fields.bylines.text import DATE_MARK, has_han, plain, tidy, without_times_and_contacts
from newsloom.text.languages import any_of, given_names, vocabulary

if TYPE_CHECKING:
    from newsloom.extraction.fields.bylines.chinese import ChineseNameReader
    from newsloom.extraction.fields.bylines.japanese import JapaneseNameReader

__all__ = [
    "MAX_BYLINE_CHARS",
    "UNSPACED_LANGUAGES",
    "ends_list_of_names",
    "ends_with_helper_label",
    "has_byline_label",
    "has_conjunction",
    "has_given_name",
    "has_source_label",
    "is_masthead",
    "is_outlet",
    "is_usual_chinese_name",
    "plain",
    "read_names",
    "read_source",
]

MAX_BYLINE_CHARS = 200
"""A longer text is a paragraph, where only its two ends can hold a credit."""
# How much of each end is read. A list of authors is longer than an outlet's name.
_NAMES_END_CHARS = 100
_SOURCE_END_CHARS = 60

_MAX_OUTLET_CHARS = 10
# A shorter name of a site may begin a person's by chance.
_MIN_SITE_CHARS = 7
# A box that opens with a byline has its label and its name first, and goes on with a biography or teasers.
_OPENING_PIECES = 2

UNSPACED_LANGUAGES = {"zh", "ja", "ko"}
"""In these, a credit often stands within the first or the last paragraph."""

# 文/某某, 某某/文, 某某報導, 【某地=某某】, a name in brackets after the last sentence or after a dateline, and
# 某某新聞／某某.
_UNSPACED_CREDIT_FORMS = (
    r"[文访訪][ |]*[/:：／╱丨｜●=＝]|[/／]文|報導|^【[^】]+[=＝]|[。！？][”」]?[ |]*[（(][^）)]{2,12}[）)]\W?$"
    r"|(?:[网網报報闻聞]|中心)[ |]*[/／╱][ |]*\w{2,3}[】）)]?$"
    r"|^.{2,25}[电電讯訊][ |]*[（(]\w{2,3}(?:[ 、]\w{2,3})*[）)]"
)

_LETTERS = re.compile(r"[^\W\d_]+")

# One reader for each vocabulary, since each compiles its patterns.
_spaced_reader = cache(SpacedNameReader)
_source_reader = cache(SourceReader)


def read_names(text: str, language: str | None, site_names: Sequence[str] = (), *, cued: bool = False) -> list[str]:
    """The authors, less roles, helpers, agencies, places and the site. With `cued`, the text may be a pen name."""
    found = _names_in(_shortened(text, language), language, cued)
    if not found:
        return []
    names = {plain(name): name for name in found}
    for site in map(plain, site_names):
        if site in names and (len(found) > 1 or not _may_be_person(names[site], language)):
            del names[site]
        # After a writer's name, the outlet's may have more or less than the site declares, such as its town.
        for key in list(names)[1:]:
            if len(site) >= _MIN_SITE_CHARS and (key.startswith(site) or site.startswith(key)):
                del names[key]
    not_authors = _not_authors(language)
    return [name for key, name in names.items() if key and key not in not_authors]


def ends_list_of_names(text: str, name: str, language: str | None) -> bool:
    """Whether a word such as "and" brings in the name, as the last of several."""
    return _spaced_reader(vocabulary(language)).ends_list(text, name)


def has_conjunction(text: str, language: str | None) -> bool:
    """Whether the text has a word such as "and"."""
    return _spaced_reader(vocabulary(language)).has_conjunction(text)


def has_byline_label(text: str, language: str | None) -> bool:
    """Whether the text says that it names a writer, by a word such as "by" or 记者."""
    text = _shortened(text, language)
    if language in UNSPACED_LANGUAGES and not text.isascii():
        return bool(_unspaced_label(language).search(text))
    return _spaced_reader(vocabulary(language)).labels.has_writer_label(text)


def has_given_name(text: str) -> bool:
    """Whether a word of the text is a common given name."""
    return not given_names().isdisjoint(_LETTERS.findall(text.lower()))


def is_usual_chinese_name(name: str) -> bool:
    """Whether the name is a common surname with a character or two after it."""
    return _chinese_reader().is_usual(name)


def ends_with_helper_label(text: str, language: str | None) -> bool:
    """Whether what follows the text is the name of an editor, a photographer or the like."""
    return text.lower().rstrip(" :：/").endswith(vocabulary(language).helpers)


def is_outlet(name: str, language: str | None) -> bool:
    """Whether the name has a word such as "News" or 日报."""
    return _source_reader(vocabulary(language)).is_outlet(name)


def is_masthead(text: str, language: str | None) -> bool:
    """Whether the text is a Chinese or Japanese outlet's name, perhaps with the day of its issue."""
    if not has_han(text):
        return False
    name = without_times_and_contacts(text, language).partition("|")[0].strip()
    return len(name) <= _MAX_OUTLET_CHARS and name.isalnum() and name.endswith(vocabulary(language).mastheads)


def has_source_label(text: str, language: str | None) -> bool:
    """Whether the text says that it names a source."""
    return _source_reader(vocabulary(language)).has_label(text)


@lru_cache(maxsize=2048)
def read_source(text: str, language: str | None, *, cued: bool = False) -> str | None:
    """The outlet that the text credits. With `cued`, the text is known to name one."""
    if len(text) > MAX_BYLINE_CHARS:
        text = f"{text[:_SOURCE_END_CHARS]}|{text[-_SOURCE_END_CHARS:]}"
    return _source_reader(vocabulary(language)).read(tidy(text), cued=cued)


def _shortened(text: str, language: str | None) -> str:
    """The parts of a long text that can hold a credit."""
    if len(text) <= MAX_BYLINE_CHARS:
        return text
    if language in UNSPACED_LANGUAGES:
        return f"{text[:_NAMES_END_CHARS]}。{text[-_NAMES_END_CHARS:]}"
    opening = text[:MAX_BYLINE_CHARS].split("|")[:_OPENING_PIECES]
    return "|".join(opening) if opening[0].lower() in vocabulary(language).by else ""


@lru_cache(maxsize=2048)
def _names_in(text: str, language: str | None, cued: bool) -> tuple[str, ...]:
    """Remembered, since a site's pages share their bylines, and learning a template tries the same lines on each."""
    words = vocabulary(language)
    if text.isascii() and _spaced_reader(words).is_bare_name(text):
        return (text,)
    is_paragraph = len(text) > MAX_BYLINE_CHARS
    text = tidy(unicodedata.normalize("NFKC", text))
    if not text.isascii() and not is_paragraph and "by" in text.lower():
        # A Western theme's byline may have nothing of the page's script but its date.
        undated = without_times_and_contacts(text, language)
        text = undated if undated.isascii() else text
    # A Chinese page with a short or mixed text may be taken for one in another language.
    if language not in {"ja", "ko"} and has_han(text):
        return tuple(_chinese_reader().read(text, cued=cued))
    if language == "ja" and not text.isascii():
        return tuple(_japanese_reader().read(without_times_and_contacts(text, language)))
    if language == "ko" and not text.isascii():
        return tuple(KoreanNameReader(words).read(without_times_and_contacts(text, language)))
    if is_paragraph:
        return ()
    return tuple(_spaced_reader(words).read(without_times_and_contacts(text, language, DATE_MARK)))


def _may_be_person(site_name: str, language: str | None) -> bool:
    """A blog is often named after its one author, so a site's name of several plain words may be a person's."""
    return " " in site_name and not _spaced_reader(vocabulary(language)).is_outlet(site_name)


@cache
def _not_authors(language: str | None) -> frozenset[str]:
    words = vocabulary(language)
    return frozenset(map(plain, [*words.agencies, *words.places, *words.weekdays]))


@cache
def _unspaced_label(language: str) -> re.Pattern[str]:
    words = vocabulary(language)
    if language == "ko":
        return re.compile("|".join(role for role in words.roles if not role.isascii()))
    labels = any_of(term for term in words.by if len(term) > 1 and not term.isascii() and term not in words.weak_by)
    return re.compile(rf"{labels}|By\b|{_UNSPACED_CREDIT_FORMS}")


@cache
def _chinese_reader() -> ChineseNameReader:
    """Imported at its first use, since its patterns are slow to compile and most runs need none."""
    from newsloom.extraction.fields.bylines.chinese import ChineseNameReader

    return ChineseNameReader(vocabulary("zh"))


@cache
def _japanese_reader() -> JapaneseNameReader:
    from newsloom.extraction.fields.bylines.japanese import JapaneseNameReader

    return JapaneseNameReader(vocabulary("ja"))

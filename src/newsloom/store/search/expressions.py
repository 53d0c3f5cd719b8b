"""Spells a query as the terms to ask the index for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from newsloom.store.search.query import Phrase, Query
from newsloom.store.search.terms import MAX_WORD_CHARS, OVERSIZED, Place, fact, pair_terms, word_term

# Of one phrase. More would narrow nothing further, and the text is checked anyway.
_MAX_WORDS = 8


class Syntax(NamedTuple):
    """How a database spells a search."""

    both: str
    either: str
    without: str
    prefix: str

    def all_of(self, parts: Iterable[str]) -> str:
        return f"({self.both.join(parts)})"

    def any_of(self, parts: Iterable[str]) -> str:
        return f"({self.either.join(parts)})"


def is_exact(query: Query) -> bool:
    """Whether the expression names just the articles that match, and besides them only oversized ones."""
    if query.unwanted or query.author or query.source or query.originals:
        return False
    phrases = [phrase for group in query.wanted for phrase in group]
    words = [word for phrase in phrases for word in (*phrase.words, *phrase.forms)]
    return all(len(phrase.words) == 1 for phrase in phrases) and all(len(word) < MAX_WORD_CHARS for word in words)


def expression_of(query: Query, rank: Place | None, syntax: Syntax) -> str:
    """Unwanted words are left to the check of the text: here, a hash that two pairs share would hide an article."""
    wanted = []
    if rank in (Place.HEADLINE, Place.PROMINENT):
        wanted.append(_words(query, rank, syntax))
    elif query.wanted:
        wanted.append(syntax.any_of([_words(query, Place.TEXT, syntax), OVERSIZED]))
    for name, place in ((query.author, Place.AUTHOR), (query.source, Place.SOURCE)):
        if name:
            terms = [word_term(word, place) for word in name.words[:_MAX_WORDS]]
            wanted.append(syntax.any_of([syntax.all_of(terms), OVERSIZED]))
    if query.sites:
        wanted.append(syntax.any_of(fact("site", site) for site in query.sites))
    if query.language:
        wanted.append(fact("language", query.language))
    if query.is_dated:
        wanted.append(fact("dated"))
    if not wanted:
        return ""
    if rank in (Place.PROMINENT, Place.TEXT):
        return syntax.all_of(wanted) + syntax.without + _words(query, Place(rank - 1), syntax)
    return syntax.all_of(wanted)


def _words(query: Query, place: Place, syntax: Syntax) -> str:
    return syntax.all_of(syntax.any_of(_phrase(each, place, syntax) for each in group) for group in query.wanted)


def _phrase(phrase: Phrase, place: Place, syntax: Syntax) -> str:
    if phrase.in_title:
        place = Place.HEADLINE
    if phrase.forms:
        return syntax.any_of(word_term(form, place) for form in phrase.forms)
    words = phrase.words
    terms = []
    if phrase.is_prefix:
        terms.append(word_term(words[-1], place) + syntax.prefix)
        words = words[:-1]
    words = words[:_MAX_WORDS]
    return syntax.all_of([*terms, *(word_term(word, place) for word in words), *pair_terms(words, place)])

"""The noise classifier: linear models over a text's hashed words and word pairs, and over a page's tokens."""

from __future__ import annotations

import numpy as np

from newsloom.models.network import Weights, softmax
from newsloom.page.arrays import Floats, Ints, sorted_set, where
from newsloom.page.words import Hashes, split_words
from newsloom.records import Kind

KINDS = tuple(Kind)
READ_CHARS = 2000


def text_features(text: str, title: str | None) -> Hashes:
    """The distinct features of the text's opening, sorted. A title's words count as the text's and as a title's."""
    words = split_words([(title or "")[:200], text[:READ_CHARS]])
    return sorted_set(np.concatenate([words.hashes, words.pairs, words.hashes[: words.offsets[1]] * np.uint32(31)]))


def known_rows(vocabulary: Hashes, features: Hashes) -> Ints:
    places = vocabulary.searchsorted(features)
    return np.asarray(places[vocabulary.take(places, mode="clip") == features])


def scale(features: int) -> float:
    """Evidence grows with length, but slowly."""
    return float((features + 20) ** -0.5)


def kind_probabilities(weights: Weights, text: str, title: str | None) -> Floats:
    """The chance of each of `KINDS`. In an unknown language no feature is known, and the lean to news decides."""
    features = text_features(text, title)
    evidence = weights["features"].take(known_rows(weights["vocabulary"], features), axis=0).sum(axis=0)
    return softmax(evidence * scale(len(features)) + weights["lean"])


def own_logit(weights: Weights, text: str, title: str | None) -> float:
    """What a user's labels add to the logit of news."""
    if "own_features" not in weights:
        return 0.0
    features = text_features(text, title)
    return float(weights["own_features"].take(known_rows(weights["own_vocabulary"], features)).sum()) * scale(
        len(features)
    )


def markup_rows(vocabulary: Ints, tokens: Ints) -> Ints:
    """The distinct rows of the tokens that were learned."""
    return where(np.bincount(vocabulary.take(tokens[tokens > 0]))[1:] > 0) + 1


def article_logit(weights: Weights, tokens: Ints) -> float:
    """How much the page's class names and opening words are a story's, and not a shop's, a forum's or a manual's."""
    rows = markup_rows(weights["markup_vocabulary"], tokens)
    return float(weights["markup"].take(rows).sum()) * scale(len(rows))

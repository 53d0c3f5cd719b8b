"""The noise classifier: linear models over a text's hashed words and word pairs, and over a page's tokens."""

from __future__ import annotations

import re

import numpy as np

from newsloom.models.network import Weights, softmax
from newsloom.page.arrays import Floats, Ints, sorted_set, where
from newsloom.page.words import Hashes, split_words
from newsloom.records import Kind

KINDS = tuple(Kind)
READ_CHARS = 2000
"""A text shows its kind in its opening, and the model was trained on no more."""
ENCODER_FOLDER = "noise-encoder"
"""Where a user's fine-tuned encoder lies, beside the noise model's file."""
ENCODER_KEY = "has_encoder"
"""Marks a noise model that was trained with an encoder, so that one left from an earlier training is not used."""
_TITLE_CHARS = 200
_TITLE_MULTIPLIER = np.uint32(31)
"""Gives a title's word a hash of its own."""
_THAI = re.compile("[\u0e00-\u0e7f]+")
"""Thai is split into single letters, which say nothing of a text's kind. A few adverts would speak for all of it."""


def text_features(text: str, title: str | None) -> Hashes:
    """The distinct features of the text's opening, sorted. A title's words count as the text's and as a title's."""
    words = split_words([_THAI.sub(" ", part) for part in ((title or "")[:_TITLE_CHARS], text[:READ_CHARS])])
    title_words = words.hashes[: words.offsets[1]] * _TITLE_MULTIPLIER
    return sorted_set(np.concatenate([words.hashes, words.pairs, title_words]))


def known_rows(vocabulary: Hashes, features: Hashes) -> Ints:
    """The places in the sorted vocabulary of those features that it has."""
    places = vocabulary.searchsorted(features)
    return np.asarray(places[vocabulary.take(places, mode="clip") == features])


def scale(features: int) -> float:
    """Evidence grows with length, but slowly."""
    return float((features + 20) ** -0.5)


def kind_probabilities(weights: Weights, text: str, title: str | None) -> Floats:
    """The probability of each of `KINDS`. In an unknown language no feature is known, and the lean to news decides."""
    features = text_features(text, title)
    rows = known_rows(weights["vocabulary"], features)
    evidence = np.ones(len(rows), np.float32) @ weights["features"].take(rows, axis=0)  # a sum, but quicker
    return softmax(evidence * scale(len(features)) + weights["lean"])


def own_logit(weights: Weights, text: str, title: str | None) -> float:
    """What a user's labels add to the logit of news."""
    if "own_features" not in weights:
        return 0.0
    features = text_features(text, title)
    rows = known_rows(weights["own_vocabulary"], features)
    return float(weights["own_features"].take(rows).sum()) * scale(len(features))


def markup_rows(vocabulary: Ints, tokens: Ints) -> Ints:
    """The distinct rows of the tokens that were learned."""
    is_present = np.bincount(vocabulary.take(tokens.ravel())) > 0
    return where(is_present[1:]) + 1


def article_logit(weights: Weights, tokens: Ints) -> float:
    """How much the page's class names and opening words are an article's, and not a shop's or a forum's."""
    rows = markup_rows(weights["markup_vocabulary"], tokens)
    return float(weights["markup"].take(rows).sum()) * scale(len(rows))

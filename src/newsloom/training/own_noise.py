"""Teaches the noise classifier a user's own idea of noise. The shipped weights stay, and a correction is added."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row
from newsloom.extraction.by_network import read_article
from newsloom.extraction.classify import classify_text
from newsloom.models import Models
from newsloom.models.network import Weights, sigmoid
from newsloom.models.noise import known_rows, scale, text_features
from newsloom.page import Page
from newsloom.page.arrays import Floats
from newsloom.page.words import Hashes
from newsloom.records import Kind

log = logging.getLogger(__name__)

# An epoch is cheap, so both are generous. Training stops when the held-out loss has not fallen for _PATIENCE epochs.
_MAX_EPOCHS = 60
_PATIENCE = 10
_SHOWN_SHARE = 0.6
"""Of a text's features in each step. A text that was not labelled has only some of those that were learned."""
_NOISE_MARGIN = 5.0
"""A crawl drops a listed article only at a confidence of 0.98."""
# Keeps the logit of a confidence of 0 or 1 finite.
_EPSILON = 1e-4


@dataclass(frozen=True)
class _Text:
    features: Hashes
    logit: float
    """Of news, by the shipped models; for noise, raised by the margin that it must pass."""
    is_news: bool


def tune(train: Sequence[Row], dev: Sequence[Row], seed: int) -> Weights:
    """Fits the correction by logistic regression, with the shipped model's logit as an offset."""
    texts = list(map(_text, train))
    held_out = list(map(_text, dev))
    news_share = np.mean([text.is_news for text in texts])
    if news_share in {0, 1}:
        raise InputError("the noise model needs labels of both news and noise")
    features, counts = np.unique(np.concatenate([text.features for text in texts]), return_counts=True)
    vocabulary = features[counts > 1]
    random = np.random.default_rng(seed)
    table = np.zeros(len(vocabulary), np.float32)
    best_table = table.copy()
    best_loss = math.inf
    best_epoch = 0
    for epoch in range(1, _MAX_EPOCHS + 1):
        for place in random.permutation(len(texts)):
            text = texts[place]
            rows = known_rows(vocabulary, text.features)
            rows = rows[random.random(len(rows)) < _SHOWN_SHARE]
            weight = scale(len(text.features))
            error = float(text.is_news) - sigmoid(text.logit + table[rows].sum() * weight)
            # Each class counts for half, however many labels it has.
            class_share = news_share if text.is_news else 1 - news_share
            table[rows] += error * weight * 0.5 / class_share
        loss = float(np.mean([_loss(text, vocabulary, table) for text in held_out]))
        log.info("epoch %d: loss on held-out pages %.3f", epoch, loss)
        if loss < best_loss:
            best_loss, best_epoch, best_table = loss, epoch, table.copy()
        if epoch - best_epoch >= _PATIENCE:
            break
    return {**Models().noise, "own_vocabulary": vocabulary, "own_features": best_table}


def _loss(text: _Text, vocabulary: Hashes, table: Floats) -> float:
    logit = text.logit + table[known_rows(vocabulary, text.features)].sum() * scale(len(text.features))
    return float(np.logaddexp(0, -logit if text.is_news else logit))


def _text(row: Row) -> _Text:
    if "text" in row.labels:
        body, title = row.labels["text"], row.labels.get("title")
        verdict = classify_text(body, title, Models())
        kind, confidence = verdict.kind, verdict.confidence
    else:
        article = read_article(Page.parse(row.html(), row.url), Models())
        body, title = article.body, article.title
        kind, confidence = article.kind, article.evidence["kind"].confidence
    log_odds = math.log((confidence + _EPSILON) / (1 - confidence + _EPSILON))
    is_news = row.labels["class"] == "news"
    logit = log_odds if kind is Kind.NEWS else -abs(log_odds)
    if not is_news:
        logit += _NOISE_MARGIN
    return _Text(text_features(body, title), logit, is_news)

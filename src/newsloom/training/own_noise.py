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

_EPOCHS, _PATIENCE = 60, 10
_SHOWN_SHARE = 0.6
"""Of a text's features in each step. A text that was not labelled has only some of those that were learned."""
_NOISE_MARGIN = 5.0
"""A crawl drops a listed story only at a confidence of 0.98."""
_STEP = 1.0


@dataclass(frozen=True)
class _Text:
    features: Hashes
    logit: float
    """Of news, by the shipped models; for noise, raised by the margin that it must pass."""
    is_news: bool


def tune(train: Sequence[Row], dev: Sequence[Row], seed: int) -> Weights:
    texts, held = list(map(_text, train)), list(map(_text, dev))
    news_share = np.mean([text.is_news for text in texts])
    if news_share in {0, 1}:
        raise InputError("the noise model needs labels of both news and noise")
    features, counts = np.unique(np.concatenate([text.features for text in texts]), return_counts=True)
    vocabulary, random = features[counts > 1], np.random.default_rng(seed)
    table, best = np.zeros(len(vocabulary), np.float32), (math.inf, 0, np.zeros(len(vocabulary), np.float32))
    for epoch in range(1, _EPOCHS + 1):
        for text in (texts[place] for place in random.permutation(len(texts))):
            rows = known_rows(vocabulary, text.features)
            rows, weight = rows[random.random(len(rows)) < _SHOWN_SHARE], scale(len(text.features))
            error = text.is_news - sigmoid(text.logit + table[rows].sum() * weight)
            table[rows] += _STEP * error * weight * 0.5 / (news_share if text.is_news else 1 - news_share)
        loss = float(np.mean([_loss(text, vocabulary, table) for text in held]))
        log.info("epoch %d: loss on held-out pages %.3f", epoch, loss)
        best = (loss, epoch, table.copy()) if loss < best[0] else best
        if epoch - best[1] >= _PATIENCE:
            break
    return {**Models().noise, "own_vocabulary": vocabulary, "own_features": best[2]}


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
        body, title, kind, confidence = article.body, article.title, article.kind, article.evidence["kind"].confidence
    sureness = math.log((confidence + 1e-4) / (1 - confidence + 1e-4))
    is_news = row.labels["class"] == "news"
    logit = sureness if kind is Kind.NEWS else -abs(sureness)
    return _Text(text_features(body, title), logit + _NOISE_MARGIN * (not is_news), is_news)

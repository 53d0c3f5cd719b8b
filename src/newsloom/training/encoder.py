"""Fine-tunes a pretrained text encoder as a noise classifier, measures it beside the small model, and distils it."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from newsloom.models.network import Weights
from newsloom.models.noise import ENCODER_FOLDER, ENCODER_KEY, KINDS, kind_probabilities
from newsloom.page.arrays import Floats
from newsloom.reader.encoder import BATCH_SIZE, Encoder
from newsloom.records import Kind
from newsloom.training import markup
from newsloom.training.noise import Text, draw, excerpt, fit_noise, labelled_texts

log = logging.getLogger(__name__)

# Sized for two cores and a quarter of an hour.
_TUNED_LAYERS = 3
_MAX_TEXTS = 5000
_MAX_TAUGHT = 2500

# Losing news is worse than keeping noise, so models are compared where they keep nearly all of it.
_NEWS_KEPT = 0.99


def _tune(encoder: Encoder, texts: Sequence[Text], random: Random) -> None:
    """Trains the head and the top layers. The others stay frozen."""
    layers = encoder.model.config.num_hidden_layers
    top = [f".{layer}." for layer in range(max(0, layers - _TUNED_LAYERS), layers)]
    for name, parameter in encoder.model.named_parameters():
        parameter.requires_grad = any(layer in name for layer in top)
    tuned = [parameter for parameter in encoder.model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW([{"params": tuned, "lr": 1e-4}, {"params": encoder.head.parameters(), "lr": 3e-3}])
    drawn = draw(texts, min(_MAX_TEXTS, 3 * len(texts)), random)
    decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(drawn) // BATCH_SIZE + 1)
    for start in range(0, len(drawn), BATCH_SIZE):
        batch = drawn[start : start + BATCH_SIZE]
        logits = encoder.logits([excerpt(text, random) for text in batch])
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(logits, torch.tensor([t.target for t in batch])))
        optimiser.step()
        decay.step()
        if start % (50 * BATCH_SIZE) == 0:
            log.info("tuning the encoder: %d of %d texts", start, len(drawn))


def _probabilities(encoder: Encoder, texts: Sequence[Text]) -> Floats:
    return encoder.probabilities([(text.text, text.title) for text in texts])


def _measure(name: str, probabilities: Floats, texts: Sequence[Text]) -> float:
    """The share of noise dropped at the threshold that keeps 99% of the news, which lets models be compared."""
    news = probabilities[:, KINDS.index(Kind.NEWS)]
    is_news = np.array([text.kind is Kind.NEWS for text in texts])
    dropped = float((news[~is_news] < np.quantile(news[is_news], 1 - _NEWS_KEPT)).mean())
    recalls = (news[is_news] >= 0.5).mean(), (news[~is_news] < 0.5).mean()
    log.info("%s: keeps %.3f of news and drops %.3f of noise; keeping 0.99, it drops %.3f", name, *recalls, dropped)
    return dropped


def train(corpus: Path, seed: int, encoder_name: str, out: Path) -> Weights:
    """Compares on dev, whose sources train lacks. Gives the small model, taught by the encoder if that did better.

    The encoder itself is saved in the models folder `out`, where it judges the doubtful pages of a crawl.
    """
    torch.manual_seed(seed)
    random = Random(seed)
    encoder = Encoder(encoder_name)
    texts = labelled_texts(corpus, ["train"])
    held_out = labelled_texts(corpus, ["dev"])
    _tune(encoder, texts, random)
    _measure("the encoder", _probabilities(encoder, held_out), held_out)
    asked = draw(texts, min(_MAX_TAUGHT, len(texts)), random)
    taught = [
        replace(text, source=f"taught {text.source}", taught=tuple(probabilities))
        for text, probabilities in zip(asked, _probabilities(encoder, asked).tolist(), strict=True)
    ]

    def measured(name: str, extra: list[Text]) -> float:
        weights = fit_noise(texts + extra, seed)
        return _measure(
            name, np.array([kind_probabilities(weights, text.text, text.title) for text in held_out]), held_out
        )

    helps = measured("the small model", []) < measured("the small model, distilled", taught)
    log.info("fitting the small model on train and dev, %s the encoder's teaching", "with" if helps else "without")
    weights = fit_noise(texts + held_out + (taught if helps else []), seed)
    encoder.save(out / ENCODER_FOLDER)
    return {**weights, **markup.train(corpus), ENCODER_KEY: np.array(True)}

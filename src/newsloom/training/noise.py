"""Trains the noise classifier."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row, read_index, read_sets
from newsloom.extraction.by_network import read_article
from newsloom.models import Models
from newsloom.models.network import Weights
from newsloom.models.noise import KINDS, READ_CHARS, known_rows, scale, text_features
from newsloom.page import Page
from newsloom.page.words import Hashes
from newsloom.records import Kind
from newsloom.training import markup
from newsloom.training.written import notices, page_titles

LEAN = 0.9
"""Added to the logit of news, since losing news is worse than keeping noise. It keeps 99% of unseen sources."""
_PRIOR = 2.0
"""The logit of news before any evidence, which outweighs the four other kinds together."""
# Rarer features only memorise their texts, and they would make most of the file's size.
_MIN_OCCURRENCES = 5
_EPOCHS = 16
_BATCH_SIZE = 64
# A text from a new source has only some of the features that were learned.
_FEATURE_DROPOUT = 0.3
# News comes from more sources than any kind of noise, and would else be drawn most.
_NEWS_DRAW_WEIGHT = 0.7
# From a brief to all that is read, in Chinese characters. Other scripts take twice as many.
_EXCERPT_CHARS = (60, 120, 250, 500, 1000, READ_CHARS)
# The classifier is shown the start of a page, so most excerpts begin there, and the others not far from it.
_FROM_START_SHARE = 0.6
_MAX_EXCERPT_END = 4000
_WITH_TITLE_SHARE = 0.5
# The sources title a text with its company or job, where a site's own page says "About us" or "Careers".
_PAGE_TITLE_SHARE = 0.15
_NOT_NEWSROOMS = {"wcxb_dev", "readability", "magic_html"}
"""These sets' articles are largely company blogs and guides, which read like adverts and texts about a site."""
_SELLING_PAGES = {"service", "product"}
# A written passage stands for many pages, and its words must occur often enough to enter the vocabulary.
_WRITTEN_COPIES = 6
_MAX_FEATURES = 150_000
"""Only the strongest features are shipped, since the file is loaded at every start."""


@dataclass(frozen=True)
class Text:
    text: str
    title: str | None
    kind: Kind
    source: str
    language: str | None
    taught: tuple[float, ...] | None = None
    """A teacher's probability for each of `KINDS`, which then stands in for `kind`."""

    @property
    def target(self) -> Sequence[float]:
        return self.taught or [float(kind is self.kind) for kind in KINDS]


def labelled_texts(corpus: Path, splits: Sequence[str]) -> list[Text]:
    """The noise set's texts and, for breadth in train, written passages and the pages that the set does not have."""
    rows = read_sets(corpus, ["noise"], splits)
    texts = [_text(row, "text", row.labels["class"]) for row in rows]
    if "train" not in splits:
        return texts
    texts += [Text(text, title, Kind.OTHER, "notices", None) for title, text in notices()]
    texts += written_texts()
    known = {row.id.removesuffix("-text") for row in rows}
    for row in _pages(corpus):
        if row.id not in known:
            texts += _texts_of_page(row)
    return texts


def _pages(corpus: Path) -> list[Row]:
    rows = []
    if (corpus / "articles").exists():
        rows += read_sets(corpus, ["articles", "sites", "others"], ["train"])
    unlabelled = corpus / "unlabelled" / "stories"
    if unlabelled.exists():
        # The Chinese ones are nearly all on one subject, which the classifier would learn.
        rows += [replace(row, source="unlabelled") for row in read_index(unlabelled) if row.language != "zh"]
    return rows


def _texts_of_page(row: Row) -> list[Text]:
    has_body = bool(row.labels.get("body"))
    if row.kind in _SELLING_PAGES and has_body:
        return [_text(row, "body", "advert")]
    if row.kind != "article" or row.source in _NOT_NEWSROOMS:
        return []
    return [_text(row, "body", "news")] if has_body else _extracted_news(row)


def written_texts() -> list[Text]:
    """The model-written passages, each alone and followed by others of its kind and language."""
    written = tomllib.loads((files(__package__) / "written_texts.toml").read_text("utf-8"))
    random = Random(0)
    texts = []
    for kind, languages in written.items():
        for language, lines in languages.items():
            passages = [line.split(" | ") for line in lines.strip().splitlines()]
            for title, text in passages:
                for copy in range(_WRITTEN_COPIES):
                    following = random.sample(passages, min(copy // 2, len(passages)))
                    joined = "\n".join([text, *(other for _, other in following if other != text)])
                    texts.append(Text(joined, title, Kind(kind), f"written {language}", language))
    return texts


def _extracted_news(row: Row) -> list[Text]:
    """The text of an article whose body has no label, as the shipped network reads it; none if it cannot."""
    try:
        article = read_article(Page.parse(row.html(), row.url), Models())
    except InputError:
        return []
    return [Text(article.body, article.title, Kind.NEWS, row.source or "", row.language)] if article.body else []


def _text(row: Row, key: str, label: str) -> Text:
    kind = Kind.OTHER if label == "other_noise" else Kind(label)
    return Text(row.labels[key], row.labels.get("title"), kind, row.source or "", row.language)


def draw(texts: Sequence[Text], count: int, random: Random) -> list[Text]:
    """Large sources count for less than their size, so that no house style rules its class."""
    sizes = Counter((text.source, text.kind) for text in texts)

    def weight(text: Text) -> float:
        kind_weight = _NEWS_DRAW_WEIGHT if text.kind is Kind.NEWS else 1.0
        return float(sizes[text.source, text.kind] ** -0.5 * kind_weight)

    return random.choices(texts, list(map(weight, texts)), k=count)


def excerpt(text: Text, random: Random) -> tuple[str, str | None]:
    """Sources differ in length and in having titles, and neither may give the class away."""
    length = random.choice(_EXCERPT_CHARS)
    if text.language != "zh":
        length *= 2
    start = 0
    if random.random() >= _FROM_START_SHARE:
        last_start = min(len(text.text), _MAX_EXCERPT_END) - length
        start = random.randrange(max(1, last_start))
    title = text.title if random.random() < _WITH_TITLE_SHARE else None
    usual_titles = page_titles(text.kind, text.language)
    if random.random() < _PAGE_TITLE_SHARE and usual_titles:
        title = random.choice(usual_titles)
    return text.text[start : start + length], title


def _vocabulary(texts: Sequence[Text], random: Random) -> Hashes:
    seen = [text_features(text.text, text.title) for text in texts]
    features, counts = np.unique(
        np.concatenate([*seen, *(text_features(*excerpt(t, random)) for t in texts)]), return_counts=True
    )
    return features[counts >= _MIN_OCCURRENCES]


def fit_noise(texts: Sequence[Text], seed: int) -> Weights:
    """Fits a linear model over the hashed features of random excerpts."""
    torch.set_num_threads(1)
    random = Random(seed)
    dropout = np.random.default_rng(seed)
    vocabulary = _vocabulary(texts, random)
    is_news = np.array([kind is Kind.NEWS for kind in KINDS], np.float32)
    table = torch.zeros(len(vocabulary), len(KINDS), requires_grad=True)
    optimiser = torch.optim.Adagrad([table], lr=0.3, initial_accumulator_value=1e-5)
    drawn = draw(texts, _EPOCHS * len(texts), random)
    for start in range(0, len(drawn), _BATCH_SIZE):
        batch = drawn[start : start + _BATCH_SIZE]
        features = [text_features(*excerpt(text, random)) for text in batch]
        features = [each[dropout.random(len(each)) > _FEATURE_DROPOUT] for each in features]
        rows = [known_rows(vocabulary, each) for each in features]
        counts = torch.tensor([len(each) for each in rows])
        sums = functional.embedding_bag(
            torch.from_numpy(np.concatenate(rows)), table, counts.cumsum(0) - counts, mode="sum", sparse=True
        )
        logits = sums * torch.tensor([[scale(len(each))] for each in features]) + torch.from_numpy(_PRIOR * is_news)
        optimiser.zero_grad()
        torch.autograd.backward(functional.cross_entropy(logits, torch.tensor([text.target for text in batch])))
        with torch.sparse.check_sparse_tensor_invariants(enable=False):  # type: ignore[no-untyped-call]
            optimiser.step()
    fitted = table.detach().numpy()
    strongest = np.sort(np.argsort(-np.ptp(fitted, axis=1), kind="stable")[:_MAX_FEATURES])
    return {"vocabulary": vocabulary[strongest], "features": fitted[strongest], "lean": (_PRIOR + LEAN) * is_news}


def train(corpus: Path, seed: int) -> Weights:
    """Trains the classifier anew on a corpus. The sources are few, so dev is used too."""
    return {**fit_noise(labelled_texts(corpus, ["train", "dev"]), seed), **markup.train(corpus)}

"""Trains the noise classifier's second half: what a page's markup says of whether it is an article."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from newsloom.errors import InputError
from newsloom.evaluation.corpus import read_sets
from newsloom.models.network import Weights
from newsloom.models.noise import markup_rows, scale
from newsloom.page import Page
from newsloom.page.arrays import Ints
from newsloom.training.fitting import vocabulary_of

_MAX_PAGES_PER_SITE = 8
"""A few sites have hundreds of pages, and would otherwise teach their own class names."""
_SHRINKAGE = 1e-5


def train(corpus: Path) -> Weights:
    """A logistic regression on which tokens a page has. Without pages in the corpus, it says nothing of any."""
    sites: dict[str, list[tuple[Ints, bool]]] = {}
    for row in read_sets(corpus, ["noise", "articles", "sites", "others", "listings", "paging"], ["train"]):
        pages = sites.setdefault(row.site or row.id, [])
        if "text" not in row.labels and len(pages) < _MAX_PAGES_PER_SITE:
            try:
                pages.append((np.unique(Page.parse(row.html(), row.url).features.tokens), row.kind == "article"))
            except InputError:
                continue
    vocabulary = vocabulary_of((site, tokens) for site, pages in sites.items() for tokens, _ in pages)
    weights = torch.zeros(int(vocabulary.max()) + 1, 1, requires_grad=True)
    examples = [
        (markup_rows(vocabulary, tokens), is_article) for pages in sites.values() for tokens, is_article in pages
    ]
    if examples:
        _fit(weights, examples)
    return {"markup_vocabulary": vocabulary, "markup": weights.detach().numpy()[:, 0]}


def _fit(weights: torch.Tensor, examples: list[tuple[Ints, bool]]) -> None:
    torch.set_num_threads(1)
    rows = torch.from_numpy(np.concatenate([rows for rows, _ in examples]))
    counts = torch.tensor([len(rows) for rows, _ in examples])
    scales = torch.tensor([scale(count) for count in counts.tolist()])
    truth = torch.tensor([float(is_article) for _, is_article in examples])
    optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = functional.embedding_bag(rows, weights, counts.cumsum(0) - counts, mode="sum")[:, 0] * scales
        total = functional.binary_cross_entropy_with_logits(logits, truth) + _SHRINKAGE * weights.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]

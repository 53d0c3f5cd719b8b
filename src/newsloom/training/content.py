"""Trains the content network."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row, read_sets
from newsloom.models import Models, content
from newsloom.models.content import CHOICES, Head, NodePositions, content_inputs
from newsloom.models.network import Inputs, Weights
from newsloom.page import Page
from newsloom.page.arrays import Floats
from newsloom.training import fitting
from newsloom.training.augment import Alteration, boilerplate_of, in_unknown_script
from newsloom.training.content_labels import UNKNOWN, label_nodes
from newsloom.training.fitting import Schedule, TorchBackend, compact, fit, page_choice_loss
from newsloom.urls import site_of

log = logging.getLogger(__name__)

SCHEDULE = Schedule(
    epochs=42,
    pages_a_batch=8,
    learning_rate=0.005,
    weight_decay=0.1,
    token_decay=1,
    dropout=0.08,
    token_dropout=0.35,
    number_dropout=0.05,
)
_VARIANTS = 4
_PAGES_A_SITE = 24
_MAX_NODES = 3000
_ROWS_A_TASK = 100
_LOSS_WEIGHTS = torch.tensor([12, 0.7, 0.7, 1, 0.7, 0.15, 0.3, 0.5])


@dataclass(frozen=True)
class Example:
    inputs: Inputs
    site: str
    layout: NodePositions
    targets: Floats
    body_weights: Floats
    is_article: bool
    share: float
    """How often the page is drawn in an epoch."""


def training_rows(corpus: Path) -> list[Row]:
    seen: Counter[str | None] = Counter()
    rows = []
    for row in read_sets(corpus, ["articles", "saved", "sites", "others", "listings", "paging"], ["train"]):
        seen[row.site] += 1
        if row.site is None or seen[row.site] <= _PAGES_A_SITE or not (row.source or "").startswith("sites"):
            # A forum's labelled text is its comments, which is just what a story must leave out.
            rows.append(row if row.kind == "article" else replace(row, labels={}))
    return rows


def make_examples(rows: Sequence[Row], seed: int) -> list[list[Example]]:
    """For each usable row: its page as it is, then its altered copies."""
    order = Random(seed).sample(list(rows), len(rows))
    tasks = [order[start : start + _ROWS_A_TASK] for start in range(0, len(order), _ROWS_A_TASK)]
    with ProcessPoolExecutor(2) as pool:
        return [variants for done in pool.map(partial(_examples_of, seed=seed), tasks) for variants in done]


def _examples_of(rows: Sequence[Row], seed: int) -> list[list[Example]]:
    boilerplate: dict[str | None, list[str]] = {}
    found = []
    for row in rows:
        random = Random(f"{seed} {row.id}")
        try:
            page = Page.parse(html := row.html(), row.url)
        except InputError as error:
            log.warning("%s is left out: %s", row.id, error)
            continue
        if len(page.graph) > _MAX_NODES:
            continue
        targets = label_nodes(page, row)
        variants, own_boilerplate = [_example(page, row, targets)], boilerplate_of(page, targets)
        for _ in range(_VARIANTS):
            alteration = Alteration(Page.parse(html, row.url), row, targets, boilerplate.get(row.language, []), random)
            copy, copy_row = alteration.apply()
            copy_targets = label_nodes(copy, copy_row)
            if row.language != "zh" and random.random() < 0.07:
                copy = in_unknown_script(copy)
            variants.append(_example(copy, copy_row, copy_targets))
        boilerplate.setdefault(row.language, []).extend(own_boilerplate)
        found.append(variants)
    return found


def _example(page: Page, row: Row, targets: Floats) -> Example:
    inputs, layout = content_inputs(page)
    targets = targets[layout.nodes]
    weights = (page.features.length[layout.nodes] + 1) ** 0.7 * (targets[:, Head.BODY] != UNKNOWN)
    # As in F1, a wrong line costs by its share of the story. Pages with only snippets labelled count for less.
    weights /= (
        max(weights[targets[:, Head.BODY] == 1].sum(), 40 if row.labels.get("body") else 200) + 0.1 * weights.sum()
    )
    return Example(
        compact(inputs),
        row.site or (site_of(row.url) if row.url else row.id),
        layout,
        targets.astype(np.float16),
        weights,
        row.kind == "article",
        _share(row),
    )


def _share(row: Row) -> float:
    """Chinese is a seventh of the stories and a first-class language. Other pages teach only the kind of page."""
    return 0.4 if row.kind != "article" else 1.0 if row.language == "zh" else 0.7


def _loss(
    backend: TorchBackend, weights: Weights, inputs: Inputs, batch: Sequence[Example], progress: float
) -> torch.Tensor:
    draft, logits = content.forward(backend, weights, inputs, [example.layout for example in batch])
    targets = backend.tensor(np.vstack([example.targets for example in batch]))
    sizes = torch.tensor([len(example.targets) for example in batch])
    page, right, known = torch.repeat_interleave(sizes), (targets == 1).float(), targets != UNKNOWN
    body_weights = backend.tensor(np.concatenate([example.body_weights for example in batch]))

    def by_page(values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(len(batch), *values.shape[1:]).index_add(0, page, values)

    def mistakes(scores: torch.Tensor, head: Head) -> torch.Tensor:
        return binary_cross_entropy_with_logits(scores[:, head], right[:, head], reduction="none") * known[:, head]

    is_article = torch.tensor([0.99 if example.is_article else 0.02 for example in batch])
    choices, is_root = list(map(int, CHOICES)), torch.diff(page, prepend=torch.tensor([-1]))[:, None] > 0
    losses = torch.column_stack(
        [
            by_page(mistakes(logits, Head.BODY) * body_weights),
            page_choice_loss(
                logits[:, choices].masked_fill(is_root, 0).masked_fill(~known[:, choices], -40), right[:, choices], page
            ),
            by_page(mistakes(logits, Head.COAUTHOR)),
            by_page(mistakes(logits, Head.PICTURE)),
            binary_cross_entropy_with_logits(by_page(logits[:, Head.ARTICLE]) / sizes, is_article, reduction="none"),
        ]
    )
    drafted = 6 * by_page(mistakes(draft, Head.BODY) * body_weights) + page_choice_loss(
        draft[:, Head.TITLE], right[:, Head.TITLE], page
    )
    # Once the network knows its job, a page that it gets badly wrong is most often labelled wrongly: the
    # logarithm fades such a page out, head by head.
    softness = 4 if progress > 0.5 else 100
    total = torch.column_stack([losses * _LOSS_WEIGHTS, drafted * 0.3])
    return (softness * torch.log1p(total / softness)).sum(dim=1).mean()


def fit_content(pages: Sequence[Sequence[Example]], schedule: Schedule, seed: int) -> Weights:
    def draw(random: np.random.Generator) -> list[Example]:
        taken = (variants for variants in pages if random.random() < variants[0].share)
        return [variants[0 if random.random() < 0.35 else int(random.integers(len(variants)))] for variants in taken]

    originals = [variants[0] for variants in pages]
    return fit(content.shapes(originals[0].inputs), originals, draw, _loss, schedule, seed)


def train(corpus: Path, seed: int) -> Weights:
    rows = training_rows(corpus)
    log.info("labelling the nodes of %d pages", len(rows))
    return fit_content(make_examples(rows, seed), SCHEDULE, seed)


def tune(rows: Sequence[Row], held_out: Sequence[Row], seed: int) -> Weights:
    originals = [variants[0] for variants in make_examples(held_out, seed)]
    return fitting.tune(Models().content, make_examples(rows, seed), originals, _loss, seed)

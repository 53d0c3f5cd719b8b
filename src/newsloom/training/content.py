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
from newsloom.training.model_labels import has_model_labels, is_written, with_bodies_by_roles, with_model_labels
from newsloom.urls import site_of

log = logging.getLogger(__name__)

SCHEDULE = Schedule(
    epochs=45,
    pages_a_batch=8,
    learning_rate=0.005,
    weight_decay=0.1,
    token_decay=1,
    dropout=0.03,
    token_dropout=0.35,
    number_dropout=0.05,
)
# Altered copies of each page. All are held in memory, which bounds their number.
_ALTERED_COPIES = 4
# The `sites` set has up to a hundred pages in one layout, which must not outweigh the sites that have one page.
_MAX_PAGES_PER_SITE = 24
# A larger page takes the time and memory of many ordinary ones.
_MAX_NODES = 3000
# Pages borrow boilerplate from earlier pages of their task, so a task must hold many.
_ROWS_PER_TASK = 100

# How often a page is drawn in an epoch. Chinese is a first-class language, and each written page stands for a layout.
# Pages that are no article teach only the kind of page.
_SCARCE_SHARE = 1.0
_ARTICLE_SHARE = 0.7
_OTHER_PAGE_SHARE = 0.4
# Of the draws, those that take the page as it is, besides its turn among the copies. Real pages are what is served.
_UNALTERED_SHARE = 0.35
# Of the copies, those whose words are all unknown, as they are in a language that the corpus lacks.
_UNKNOWN_SCRIPT_SHARE = 0.07

# Below 1, so that a short line counts for more than its few words.
_LENGTH_EXPONENT = 0.7
# The least that a body is taken to weigh, so that one line of a brief does not rule its batch. Pages with only
# snippets labelled count for less.
_MIN_BODY_WEIGHT = 40
_MIN_SNIPPETS_WEIGHT = 200

# The body, each of CHOICES, the co-authors, the images and the kind of page. The body's loss is a share of its page,
# and so far smaller than the others.
_LOSS_WEIGHTS = torch.tensor([12, 0.7, 0.7, 1, 0.7, 0.15, 0.3, 0.5])
# The draft only guides the final pass, so its mistakes count for less.
_DRAFT_LOSS_WEIGHT = 0.3
_DRAFT_BODY_WEIGHT = 6
# Short of 1 and 0, since some pages are labelled with the wrong kind.
_ARTICLE_TARGET = 0.99
_OTHER_PAGE_TARGET = 0.02
# So low that a node with no label takes no part in a softmax.
_MASKED_LOGIT = -40
# A loss beyond this grows only by its logarithm. Once the network knows its job, in the second half of training, a
# page that it gets badly wrong is most often labelled wrongly.
_EARLY_SOFT_CAP = 100
_LATE_SOFT_CAP = 4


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
    """The train split of every set that has pages, and the unlabelled pages for which the project has labels."""
    seen: Counter[str | None] = Counter()
    rows = []
    given = read_sets(corpus, ["articles", "saved", "sites", "others", "listings", "paging"], ["train"])
    if has_model_labels(corpus):
        given = with_bodies_by_roles(corpus, with_model_labels(corpus, given))
    for row in given:
        seen[row.site] += 1
        is_of_whole_site = row.site is not None and (row.source or "").startswith("sites")
        if is_of_whole_site and seen[row.site] > _MAX_PAGES_PER_SITE:
            continue
        # A forum's labelled text is its comments, which is just what an article must leave out.
        rows.append(row if row.kind == "article" else replace(row, labels={}))
    return rows


def make_examples(rows: Sequence[Row], seed: int) -> list[list[Example]]:
    """For each usable row: its page as it is, then its altered copies."""
    order = Random(seed).sample(list(rows), len(rows))
    tasks = [order[start : start + _ROWS_PER_TASK] for start in range(0, len(order), _ROWS_PER_TASK)]
    with ProcessPoolExecutor(2) as pool:
        return [variants for done in pool.map(partial(_examples_of, seed=seed), tasks) for variants in done]


def _examples_of(rows: Sequence[Row], seed: int) -> list[list[Example]]:
    boilerplate: dict[str | None, list[str]] = {}
    found = []
    for row in rows:
        random = Random(f"{seed} {row.id}")
        try:
            html = row.html()
            page = Page.parse(html, row.url)
        except InputError as error:
            log.warning("%s is left out: %s", row.id, error)
            continue
        if len(page.graph) > _MAX_NODES:
            continue
        targets = label_nodes(page, row)
        variants = [_example(page, row, targets)]
        own_boilerplate = boilerplate_of(page, targets)
        for _ in range(_ALTERED_COPIES):
            alteration = Alteration(Page.parse(html, row.url), row, targets, boilerplate.get(row.language, []), random)
            copy, copy_row = alteration.apply()
            copy_targets = label_nodes(copy, copy_row)
            if row.language != "zh" and random.random() < _UNKNOWN_SCRIPT_SHARE:
                copy = in_unknown_script(copy)
            variants.append(_example(copy, copy_row, copy_targets))
        boilerplate.setdefault(row.language, []).extend(own_boilerplate)
        found.append(variants)
    return found


def _example(page: Page, row: Row, targets: Floats) -> Example:
    inputs, layout = content_inputs(page)
    targets = targets[layout.nodes]
    weights = (page.features.length[layout.nodes] + 1) ** _LENGTH_EXPONENT * (targets[:, Head.BODY] != UNKNOWN)
    # As in F1, a wrong line costs by its share of the body. A tenth of the page bounds the cost where the body is tiny.
    body_weight = weights[targets[:, Head.BODY] == 1].sum()
    min_weight = _MIN_BODY_WEIGHT if row.labels.get("body") else _MIN_SNIPPETS_WEIGHT
    weights /= max(body_weight, min_weight) + 0.1 * weights.sum()
    return Example(
        compact(inputs),
        site_key(row),
        layout,
        targets.astype(np.float16),
        weights,
        row.kind == "article",
        _share(row),
    )


def site_key(row: Row) -> str:
    """What the pages of one site have in common. A page of an unknown site stands alone."""
    return row.site or (site_of(row.url) if row.url else row.id)


def _share(row: Row) -> float:
    if row.kind != "article":
        return _OTHER_PAGE_SHARE
    is_scarce = row.language == "zh" or is_written(row)
    return _SCARCE_SHARE if is_scarce else _ARTICLE_SHARE


def _loss(
    backend: TorchBackend, weights: Weights, inputs: Inputs, batch: Sequence[Example], progress: float
) -> torch.Tensor:
    draft, logits = content.forward(backend, weights, inputs, [example.layout for example in batch])
    targets = backend.tensor(np.vstack([example.targets for example in batch]))
    sizes = torch.tensor([len(example.targets) for example in batch])
    page = torch.repeat_interleave(sizes)
    right = (targets == 1).float()
    known = targets != UNKNOWN
    body_weights = backend.tensor(np.concatenate([example.body_weights for example in batch]))

    def by_page(values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(len(batch), *values.shape[1:]).index_add(0, page, values)

    def mistakes(scores: torch.Tensor, head: Head) -> torch.Tensor:
        return binary_cross_entropy_with_logits(scores[:, head], right[:, head], reduction="none") * known[:, head]

    is_article = torch.tensor([_ARTICLE_TARGET if example.is_article else _OTHER_PAGE_TARGET for example in batch])
    choices = list(map(int, CHOICES))
    is_root = torch.diff(page, prepend=torch.tensor([-1]))[:, None] > 0
    choice_logits = logits[:, choices].masked_fill(is_root, 0).masked_fill(~known[:, choices], _MASKED_LOGIT)
    losses = torch.column_stack(
        [
            by_page(mistakes(logits, Head.BODY) * body_weights),
            page_choice_loss(choice_logits, right[:, choices], page),
            by_page(mistakes(logits, Head.COAUTHOR)),
            by_page(mistakes(logits, Head.PICTURE)),
            binary_cross_entropy_with_logits(by_page(logits[:, Head.ARTICLE]) / sizes, is_article, reduction="none"),
        ]
    )
    draft_body_loss = by_page(mistakes(draft, Head.BODY) * body_weights)
    draft_title_loss = page_choice_loss(draft[:, Head.TITLE], right[:, Head.TITLE], page)
    draft_loss = _DRAFT_BODY_WEIGHT * draft_body_loss + draft_title_loss
    total = torch.column_stack([losses * _LOSS_WEIGHTS, draft_loss * _DRAFT_LOSS_WEIGHT])
    soft_cap = _LATE_SOFT_CAP if progress > 0.5 else _EARLY_SOFT_CAP
    return (soft_cap * torch.log1p(total / soft_cap)).sum(dim=1).mean()


def fit_content(pages: Sequence[Sequence[Example]], schedule: Schedule, seed: int) -> Weights:
    """Fits a new network on the examples of `make_examples`."""

    def draw(random: np.random.Generator) -> list[Example]:
        drawn = []
        for variants in pages:
            if random.random() >= variants[0].share:
                continue
            if random.random() < _UNALTERED_SHARE:
                drawn.append(variants[0])
            else:
                drawn.append(variants[int(random.integers(len(variants)))])
        return drawn

    originals = [variants[0] for variants in pages]
    return fit(content.shapes(originals[0].inputs), originals, draw, _loss, schedule, seed)


def train(corpus: Path, seed: int) -> Weights:
    """Trains the network anew on a corpus."""
    rows = training_rows(corpus)
    log.info("labelling the nodes of %d pages", len(rows))
    return fit_content(make_examples(rows, seed), SCHEDULE, seed)


def tune(rows: Sequence[Row], held_out: Sequence[Row], seed: int) -> Weights:
    """Fine-tunes the shipped network, until the loss on `held_out` stops falling."""
    originals = [variants[0] for variants in make_examples(held_out, seed)]
    return fitting.tune(Models().content, make_examples(rows, seed), originals, _loss, seed)
